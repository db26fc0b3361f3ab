import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import type { Answer } from "../approvals.ts";
import { type ChatCommand, type CommandCall, NO_REPLY } from "./command.ts";
import type { CommandParts } from "./parts.ts";

/** Commands that stop, allow and entrust. */
export function controlCommands({ settings, queue, approvals }: CommandParts): ChatCommand[] {
  function answer({ args, origin }: CommandCall, given: Answer): string {
    const named = /\d+/.exec(args)?.[0];
    if (named) return approvals.answer(Number(named), given);
    const inChat = approvals
      .pending()
      .filter(({ channel, chat }) => channel === origin.channel && chat === origin.chat);
    const inThread = inChat.filter(({ thread }) => thread === (origin.thread ?? null));
    const [only, ...others] = inThread.length > 0 ? inThread : inChat;
    if (!only) throw new UserError("Nothing is waiting for approval here.");
    if (others.length > 0)
      throw new UserError(`Several requests are waiting. Name one, as in \`/approve ${only.id}\`.`);
    return approvals.answer(only.id, given);
  }

  return [
    {
      name: "stop",
      description: "Stop what is running",
      guests: "anywhere",
      async run({ origin, lane, item }) {
        const stoppable = queue
          .running()
          .filter(
            (each) =>
              each.item.id < item.id &&
              each.item.origin.channel === origin.channel &&
              each.item.origin.chat === origin.chat,
          )
          .filter((each) => may.stopTurnOf(origin, each.item.origin));
        const here = stoppable.filter((each) => each.item.lane === lane);
        // Slack's slash commands do not know which thread they were typed in.
        const chosen = here.length > 0 || origin.thread ? here : stoppable;
        await Promise.all(chosen.map((each) => each.stop()));
        if (here.length > 0) return NO_REPLY;
        return chosen.length > 0 ? "Stopped." : "Nothing is running.";
      },
    },
    {
      name: "approve",
      description: "Allow a waiting action; add always to remember it",
      run: (call) => answer(call, /\balways\b/i.test(call.args) ? "always" : "once"),
    },
    { name: "deny", description: "Refuse a waiting action", run: (call) => answer(call, "no") },
    {
      name: "trust",
      description: "Make this group private to its owners; off undoes it",
      run({ args, origin, item }) {
        if (origin.direct) return "This is a direct chat, so it is private already. Use /trust in a group.";
        const path = ["channels", origin.channel, "trusted_chats"];
        const chat = item.message.parentChat ?? origin.chat;
        if (/^(off|no)$/i.test(args)) {
          settings.change([[path, [settings.written(path) ?? []].flat().filter((id) => String(id) !== chat)]]);
          return "This group is no longer trusted. It starts a new session, with a memory of its own.";
        }
        if (args && !/^(on|yes)$/i.test(args)) throw new UserError("Say `/trust` or `/trust off`.");
        settings.append(path, chat);
        return "This group is now trusted: everyone in it can read answers that draw on your private memory, and guests are not served here. `/trust off` undoes it.";
      },
    },
  ];
}
