import { placeIn } from "../channels.ts";
import { at, type Fields, jsonOf, textAt, wordsIn } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldConversation, OldMessage } from "../old-home.ts";
import type { Source } from "../source.ts";
import { dated, timeOf } from "../times.ts";

const BACKGROUND = ["cron", "subagent", "tool", "webhook"];
const LOCAL = ["cli", "tui", "desktop", "acp", "api_server", "local"];
const AS_JSON = "\0json:";

export function readConversations(source: Source): OldConversation[] {
  const db = source.database("state.db");
  const sessions = db.rows(
    `SELECT * FROM sessions
     JOIN (SELECT session_id, max(id) AS last_message FROM messages GROUP BY 1) ON session_id = id ORDER BY last_message`,
  );
  const chats = sessions.filter((session) => !BACKGROUND.includes(String(session.source)));
  if (chats.length < sessions.length)
    source.leave(say.backgroundRuns({ count: sessions.length - chats.length }), say.onlyConversations());
  if (db.rows("SELECT 1 FROM state_meta WHERE key LIKE 'heartbeat:%'").length > 0)
    source.leave(say.chatHeartbeats(), say.oneHeartbeat());
  // Before the table had columns for it, only this file said which chat a session was in.
  const index = Object.values(Object(source.json("sessions/sessions.json")));
  const origins = new Map(index.map((entry) => [textAt(entry, "session_id"), at(entry, "origin")]));

  return chats.map((session) => {
    const id = String(session.id);
    const field = (key: string): string | undefined => textAt(session, key) ?? textAt(origins.get(id), key);
    const [channel, sender, type] = [String(session.source), field("user_id"), field("chat_type")];
    const chat = field("chat_id") ?? sender;
    const isLocal = LOCAL.includes(channel);
    return {
      id,
      version: String(session.last_message),
      title: textAt(session, "title"),
      place:
        isLocal || !chat
          ? undefined
          : {
              ...placeIn("hermes", { channel, chat, thread: field("thread_id") }),
              sender,
              direct: (type ?? "dm") === "dm",
            },
      isMixed: !isLocal && !type,
      read: () =>
        toMessages(
          db.allRows("SELECT * FROM messages WHERE session_id = ? ORDER BY id", id),
          timeOf(session.started_at) ?? db.changedMs,
        ),
    };
  });
}

function toMessages(rows: Fields[], startedMs: number): OldMessage[] {
  const compacted = new Set<string>();
  const toolNames = new Map<string, string>();
  return dated(rows, (row) => timeOf(row.timestamp), startedMs).flatMap(([row, atMs]): OldMessage[] => {
    const content = String(row.content ?? "");
    const text = wordsIn(content.startsWith(AS_JSON) ? jsonOf(content.slice(AS_JSON.length)) : content);
    // Compaction writes the messages that it keeps a second time. Other inactive ones were taken back.
    const identity = JSON.stringify([row.role, text, row.tool_calls, row.tool_call_id]);
    if (compacted.has(identity) || (row.active === 0 && !row.compacted)) return [];
    if (row.compacted) compacted.add(identity);

    const calls = [jsonOf(row.tool_calls) ?? []].flat().map((call) => ({
      id: textAt(call, "id") ?? "",
      name: textAt(call, "function.name", "name") ?? "tool",
      arguments: textAt(call, "function.arguments", "arguments") ?? "{}",
    }));
    for (const { id, name } of calls) toolNames.set(id, name);
    const callId = textAt(row, "tool_call_id") ?? "";
    if (row.role === "tool")
      return [
        { type: "result", callId, name: textAt(row, "tool_name") ?? toolNames.get(callId) ?? "tool", text, atMs },
      ];
    if (row.role === "assistant" && (text || calls.length > 0)) return [{ type: "assistant", text, calls, atMs }];
    return row.role === "user" && text ? [{ type: "user", text, said: text, atMs }] : [];
  });
}
