import type { Address } from "../../../channels/address.ts";
import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { bulleted, joined } from "../../base/messages.ts";
import type { Answer } from "../approvals.ts";
import { backgroundWorkOf } from "../core.ts";
import type { Gateway } from "../gateway.ts";
import { type ChatCommand, type CommandCall, type CommandReply, NO_REPLY } from "./command.ts";
import { say } from "./messages.ts";

type Chat = Pick<Address, "channel" | "chat">;

const isSameChat = (a: Chat, b: Chat): boolean => a.channel === b.channel && a.chat === b.chat;

/** Commands that stop a turn, answer an approval or trust a group. */
export function controlCommands({ core, queue, approvals, channels }: Gateway): ChatCommand[] {
  const { settings } = core;

  function waitingAt({ origin }: CommandCall): number[] {
    const inChat = approvals.pending().filter((each) => isSameChat(each, origin));
    const inThread = inChat.filter(({ thread }) => thread === (origin.thread ?? null));
    return (inThread.length > 0 ? inThread : inChat).map(({ id }) => id);
  }

  function answer(call: CommandCall, given: Answer): CommandReply {
    const { args, origin, item } = call;
    const [only, ...others] = args.match(/\d+/g)?.map(Number) ?? waitingAt(call);
    if (only === undefined) throw new UserError(say.nothingWaiting());
    if (others.length > 0) throw new UserError(say.severalWaiting({ id: only }));
    const { headless, needsReply } = item.message;
    const isInSight = !headless && !needsReply && approvals.shownAt(origin).some(({ id }) => id === only);
    const verdict = approvals.answer(only, given);
    // The question itself gets the verdict, where it can be edited.
    return isInSight && channels.canEdit(origin.channel) ? NO_REPLY : verdict;
  }

  return [
    {
      name: "stop",
      description: say.stop(),
      guests: "anywhere",
      async run({ origin, lane, item }) {
        const stoppable = queue
          .running()
          .filter(({ item: turn }) => turn.id < item.id && isSameChat(turn.origin, origin))
          .filter(({ item: turn }) => may.stopTurnOf(origin, turn.origin));
        const here = stoppable.filter((each) => each.item.lane === lane);
        // Slack's slash commands do not know which thread they were typed in.
        const chosen = here.length > 0 || origin.thread ? here : stoppable;
        await Promise.all(chosen.map((each) => each.stop()));
        if (here.length > 0) return NO_REPLY;
        if (chosen.length > 0) return say.stopped();
        const work = backgroundWorkOf(core, origin);
        return work.length > 0 ? joined([say.onlyTasksRunning(), bulleted(work)]) : say.nothingRunning();
      },
    },
    {
      name: "approve",
      description: say.approve(),
      run: (call) => answer(call, /\balways\b/i.test(call.args) ? "always" : "once"),
    },
    { name: "deny", description: say.deny(), run: (call) => answer(call, "no") },
    {
      name: "trust",
      description: say.trust(),
      run({ args, origin, item }) {
        if (origin.direct) return say.trustInGroup();
        const path = ["channels", origin.channel, "trusted_chats"];
        const chat = item.message.parentChat ?? origin.chat;
        if (/^(off|no)$/i.test(args)) {
          settings.change([[path, [settings.written(path) ?? []].flat().filter((id) => String(id) !== chat)]]);
          return say.untrusted();
        }
        if (args && !/^(on|yes)$/i.test(args)) throw new UserError(say.trustUsage());
        settings.append(path, chat);
        return say.trusted();
      },
    },
  ];
}
