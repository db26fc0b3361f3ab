import { isOwner } from "../../access/policy.ts";
import { Conversation } from "../../agent/conversation.ts";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import type { Gateway } from "../gateway.ts";
import { BECOMES_TURN, type ChatCommand, type CommandCall } from "./command.ts";
import { say } from "./messages.ts";

const QUOTE_CHARS = 60;

/** Commands that change what the model sees of a chat. */
export function historyCommands({ core, chats, turns }: Gateway): ChatCommand[] {
  const { store, agent, people } = core;

  function conversationOf({ sessionId }: CommandCall, ifEmpty: Message): Conversation {
    const conversation = sessionId ? new Conversation(store.sessions, sessionId) : undefined;
    if (!conversation?.spoken.length) throw new UserError(ifEmpty);
    return conversation;
  }

  const shared = { queued: true, guests: "own-session" } as const;
  return [
    {
      name: "new",
      description: say.new(),
      ...shared,
      run({ lane }) {
        chats.end(lane, "new");
        return say.started();
      },
    },
    {
      name: "retry",
      description: say.retry(),
      ...shared,
      run(call) {
        const conversation = conversationOf(call, say.nothingToRetry());
        const last = conversation.spoken.findLast((entry) => entry.type === "user");
        if (!last) throw new UserError(say.retrySummarised());
        if (last.byGuest && isOwner(call.origin)) throw new UserError(say.retryGuests());
        conversation.append({ type: "rewind", from: last.id + 1 });
        store.inbox.markLogged(call.item.id, conversation.id);
        return BECOMES_TURN;
      },
    },
    {
      name: "undo",
      description: say.undo(),
      ...shared,
      run(call) {
        const conversation = conversationOf(call, say.nothingToUndo());
        const last = conversation.spoken.findLast((entry) => entry.type === "user" && !entry.steers);
        if (last?.type !== "user") throw new UserError(say.undoSummarised());
        conversation.append({ type: "rewind", from: last.id });
        const quote = last.said
          .replace(/[\s`]+/g, " ")
          .slice(0, QUOTE_CHARS)
          .toWellFormed()
          .trim();
        return quote ? say.undidQuoted({ quote }) : say.undid();
      },
    },
    {
      name: "compact",
      description: say.compact(),
      ...shared,
      async run(call) {
        const { id: sessionId } = conversationOf(call, say.nothingToCompact());
        const { origin, signal, item } = call;
        const { persona } = people.chatSettings(origin.channel, item.message);
        const choice = { model: chats.modelOf(item) };
        const spec = { kind: "chat", origin, signal, sessionId, persona, choice } as const;
        const { end, text, notice = text } = await turns.slots.with(sessionId, signal, () => agent.compact(spec));
        return end === "failed" ? say.notCompacted({ problem: notice }) : notice;
      },
    },
  ];
}
