import { isPrivate } from "../../../access/policy.ts";
import { pause } from "../../../base/abort.ts";
import { type Origin, TERMINAL_ORIGIN } from "../../../store/origin.ts";
import { keyOf } from "../keys.ts";
import { jsonOf, numberAt, textAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldConversation, OldHome, OldMessage } from "../old-home.ts";
import { rolesOf } from "./channels.ts";
import type { Plan, Progress } from "./plan.ts";

const BATCH_MESSAGES = 200;
/** Lets a running gateway write between batches. SQLite's waiting writers poll, at first every few milliseconds. */
const REST_MS = 5;
const LONGEST_RESULT_CHARS = 20_000;
const REPORT_EVERY_MS = 2000;
/** Their results are no outside text, as those of Limpet's own commands and file tools are not. */
const LOCAL_TOOL = /^(exec|process|terminal|read|write|edit|patch|memory|cron|todo|skill)/;

export function planConversations(plan: Plan, old: OldHome): void {
  const { state } = plan.app.store;
  const fresh = old.conversations.filter(
    ({ id, version }) => textAt(jsonOf(state.get(keyOf(plan.title, id))), "version") !== version,
  );
  if (fresh.length === 0) return;
  plan.add({
    what: say.conversations({ count: fresh.length }),
    detail: say.searchable(),
    async apply(progress) {
      let [messages, reportedMs] = [0, Date.now()];
      for (const [index, conversation] of fresh.entries()) {
        messages += await importConversation(plan, conversation, originOf(plan, old, conversation), progress);
        if (Date.now() - reportedMs < REPORT_EVERY_MS) continue;
        progress.report(say.progress({ done: index + 1, count: fresh.length }));
        reportedMs = Date.now();
      }
      progress.report(say.messages({ count: messages }));
    },
  });
}

/** Each batch is committed with how far it got, so that a later run adds only the rest. Returns how many it added. */
async function importConversation(plan: Plan, conversation: OldConversation, origin: Origin, { signal }: Progress) {
  const { db, state, sessions } = plan.app.store;
  const { mask } = plan.app.settings.secrets;
  const key = keyOf(plan.title, conversation.id);
  const id = key.slice(-12);
  const done = numberAt(jsonOf(state.get(key)), "count") ?? 0;
  const messages = plan.source.attempt(say.conversation({ id: conversation.id }), conversation.read);
  if (!messages) return 0;
  // One that has been deleted in Limpet stays deleted.
  const start = done > 0 && !sessions.get(id) ? messages.length : done;
  const isOutside =
    conversation.isMixed ||
    !isPrivate(origin.audience) ||
    !origin.direct ||
    messages.some((message) => message.type === "result" && !LOCAL_TOOL.test(message.name));

  for (let from = start; from < messages.length; from += BATCH_MESSAGES) {
    const batch = messages.slice(from, from + BATCH_MESSAGES).map((message) => masked(message, mask));
    db.withoutSync(() => {
      if (from === 0) sessions.create("import", origin, id, batch[0]?.atMs);
      if (isOutside) sessions.noteRead(id, "outside");
      for (const { atMs, ...entry } of batch) sessions.append(id, entry, atMs);
      sessions.end(id, batch.at(-1)?.atMs);
      if (from === 0 && conversation.title)
        db.run("UPDATE sessions SET title = ? WHERE id = ?", mask(conversation.title), id);
      state.set(key, JSON.stringify({ count: from + batch.length }));
    });
    await pause(REST_MS, signal);
  }
  const mark = { version: conversation.version, count: Math.max(done, messages.length) };
  db.withoutSync(() => state.set(key, JSON.stringify(mark)));
  return Math.max(0, messages.length - start);
}

function masked(message: OldMessage, mask: (text: string) => string): OldMessage {
  const text = mask(message.text).toWellFormed();
  if (message.type === "user") return { ...message, text, said: text };
  if (message.type === "result") return { ...message, text: text.slice(0, LONGEST_RESULT_CHARS).toWellFormed() };
  return { ...message, text, calls: message.calls.map((call) => ({ ...call, arguments: mask(call.arguments) })) };
}

/** The audience that such a chat has in Limpet. A stranger's is the one they would get as a guest. */
function originOf({ app: { people } }: Plan, old: OldHome, { place }: OldConversation): Origin {
  if (!place) return TERMINAL_ORIGIN;
  const { channel, chat, thread, direct, sender = chat } = place;
  const oldChannel = old.channels.find(({ name }) => name === channel);
  // A channel that was left behind has no owners in Limpet.
  const role = people.roleOf(channel, sender) ?? (oldChannel && rolesOf(oldChannel).owners.includes(sender) && "owner");
  const own = role === "owner" ? "private" : (`guest:${people.accountsOf(channel, sender)[0]}` as const);
  const audience = direct ? own : people.audienceOfGroup(channel, chat);
  return {
    channel,
    chat,
    thread,
    sender,
    person: people.personOf(channel, sender),
    role: role || "guest",
    audience,
    direct,
  };
}
