import { UserError } from "../../base/errors.ts";
import { asTime, bulleted, joined, type Message } from "../../base/messages.ts";
import type { Session } from "../../store/sessions.ts";
import type { Gateway } from "../gateway.ts";
import type { ChatCommand, CommandCall } from "./command.ts";
import { say } from "./messages.ts";

const LISTED = 10;

/** Commands that let a conversation follow its person from one platform to another. */
export function continueCommands({ core, chats }: Gateway): ChatCommand[] {
  const { store, people, settings, pairing } = core;

  function describe({ id, title, origin, updatedMs }: Session): Message {
    const facts = { id, channel: origin.channel, time: asTime(updatedMs, settings.config.timezone) };
    return title ? say.titledSession({ ...facts, title }) : say.session(facts);
  }

  function resume({ args, origin, item, sessionId }: CommandCall): Message {
    if (!origin.direct) throw new UserError(say.continueInDirect());
    const accounts = people.accountsOf(origin.channel, origin.sender);
    const id = args && args !== "list" ? args.replaceAll("`", "") : undefined;
    const own = store.sessions
      .directChatsOf(accounts, origin.audience, id, LISTED + 1)
      .filter((each) => id || each.id !== sessionId);
    const [chosen] = own;
    if (!chosen) throw new UserError(id ? say.noSuchSession() : say.noOtherSession());
    if (args === "list") return joined([say.chooseSession(), bulleted(own.slice(0, LISTED).map(describe))]);
    chats.adopt(item, chosen);
    return say.continuing({ session: describe(chosen) });
  }

  return [
    { name: "continue", description: say.continue(), queued: true, guests: "anywhere", run: resume },
    {
      name: "link",
      description: say.link(),
      run({ origin }) {
        if (!origin.direct) throw new UserError(say.linkInDirect());
        const { code } = pairing.invite("owner", `${origin.channel}:${origin.sender}`);
        return say.linkCode({ code });
      },
    },
  ];
}
