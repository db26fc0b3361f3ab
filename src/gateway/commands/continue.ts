import { UserError } from "../../base/errors.ts";
import { literal } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import type { Session } from "../../store/sessions.ts";
import type { ChatCommand, CommandCall } from "./command.ts";
import type { CommandParts } from "./parts.ts";

const LISTED = 10;

/** Commands that let a conversation follow its person from one platform to another. */
export function continueCommands({ store, people, settings, chats, pairing }: CommandParts): ChatCommand[] {
  const describe = ({ id, title, origin, updatedMs }: Session): string =>
    `\`${id}\`${title ? `, "${literal(title)}"` : ""}, begun on ${origin.channel}, last used ${formatTime(updatedMs, settings.config.timezone)}`;

  function carryOn({ args, origin, item, sessionId }: CommandCall): string {
    if (!origin.direct) throw new UserError("A conversation can only be continued in a direct chat.");
    const accounts = people.accountsOf(origin.channel, origin.sender);
    const id = args && args !== "list" ? args.replaceAll("`", "") : undefined;
    const own = store.sessions
      .directChatsOf(accounts, origin.audience, id, LISTED + 1)
      .filter((each) => id || each.id !== sessionId);
    const [chosen] = own;
    if (!chosen)
      throw new UserError(
        `You have no ${id ? "such" : "other"} conversation. Those on your other accounts count once the accounts are linked.`,
      );
    if (args === "list")
      return ["Choose one with `/continue ID`:", ...own.slice(0, LISTED).map((each) => `- ${describe(each)}`)].join(
        "\n",
      );
    chats.adopt(item, chosen);
    return `Continuing ${describe(chosen)}.`;
  }

  return [
    {
      name: "continue",
      description: "Pick up your latest conversation here; list shows others",
      queued: true,
      guests: "anywhere",
      run: carryOn,
    },
    {
      name: "link",
      description: "Get a code that links another of your accounts",
      run({ origin }) {
        if (!origin.direct) throw new UserError("Ask for a code in a direct chat.");
        const { code } = pairing.invite("owner", `${origin.channel}:${origin.sender}`);
        return `Send \`${code}\` to me from your other account within 15 minutes. That account becomes an owner.`;
      },
    },
  ];
}
