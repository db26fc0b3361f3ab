import { isOwner } from "../../access/policy.ts";
import { Conversation } from "../../agent/conversation.ts";
import { UserError } from "../../base/errors.ts";
import { BECOMES_TURN, type ChatCommand, type CommandCall } from "./command.ts";
import type { CommandParts } from "./parts.ts";

const QUOTE_CHARS = 60;

/** Commands that change what the model sees of a chat. */
export function historyCommands({ store, agent, models, people, chats, turns }: CommandParts): ChatCommand[] {
  function conversationOf({ sessionId }: CommandCall, verb: string): Conversation {
    const conversation = sessionId ? new Conversation(store.sessions, sessionId) : undefined;
    if (!conversation?.spoken.length) throw new UserError(`There is nothing to ${verb} yet.`);
    return conversation;
  }

  const shared = { queued: true, guests: "own-session" } as const;
  return [
    {
      name: "new",
      description: "Start a new session",
      ...shared,
      run({ lane }) {
        chats.end(lane, "new");
        return "Started a new session.";
      },
    },
    {
      name: "retry",
      description: "Answer the last message again",
      ...shared,
      run(call) {
        const conversation = conversationOf(call, "retry");
        const last = conversation.spoken.findLast((entry) => entry.type === "user");
        if (!last) throw new UserError("The last message has been summarised, so it cannot be retried. Send it again.");
        if (last.byGuest && isOwner(call.origin))
          throw new UserError(
            "The last message is a guest's, and a retry would give it your rights. They can send it again.",
          );
        conversation.append({ type: "rewind", from: last.id + 1 });
        store.inbox.markLogged(call.item.id, conversation.id);
        return BECOMES_TURN;
      },
    },
    {
      name: "undo",
      description: "Take back the last exchange",
      ...shared,
      run(call) {
        const conversation = conversationOf(call, "undo");
        const last = conversation.spoken.findLast((entry) => entry.type === "user" && !entry.steers);
        if (last?.type !== "user")
          throw new UserError("The last exchange has been summarised, so it cannot be undone.");
        conversation.append({ type: "rewind", from: last.id });
        const quote = last.said
          .replace(/[\s`]+/g, " ")
          .slice(0, QUOTE_CHARS)
          .toWellFormed()
          .trim();
        return `Undid the last exchange${quote && ` (\`${quote}\`)`}. What its tools did is not undone.`;
      },
    },
    {
      name: "compact",
      description: "Summarise the conversation to free its context",
      ...shared,
      async run(call) {
        const { id: sessionId } = conversationOf(call, "compact");
        const { origin, signal, item } = call;
        const { persona } = people.chatSettings(origin.channel, item.message);
        const spec = {
          kind: "chat",
          origin,
          signal,
          sessionId,
          persona,
          choice: { model: chats.modelOf(item) },
        } as const;
        const outcome = await turns.slots.with(sessionId, signal, () => agent.compact(spec));
        return outcome.end === "failed" ? `The history is unchanged. ${outcome.text}` : outcome.text;
      },
    },
    {
      name: "model",
      description: "Show or change this chat's model; default undoes it",
      queued: true,
      run({ args, item }) {
        if (/\s/.test(args)) throw new UserError("Name one model, as in `/model ID` or `/model PROVIDER:ID`.");
        if (args) chats.setModel(item, /^(default|reset)$/.test(args) ? undefined : args);
        const current = `This chat uses \`${models.nameOf({ model: chats.modelOf(item) })}\`.`;
        return args ? current : `${current} Change it with \`/model ID\` or \`/model PROVIDER:ID\`.`;
      },
    },
  ];
}
