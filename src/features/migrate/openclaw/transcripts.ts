import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { decompress } from "fzstd";
import { channelNamed } from "../channels.ts";
import { at, type Fields, jsonOf, listAt, textAt, textsAt, wordsIn } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldConversation, OldMessage } from "../old-home.ts";
import { dated, timeOf } from "../times.ts";
import type { Claw } from "./config.ts";

const BACKGROUND = /(^|:)(cron|hook|subagent):|:heartbeat$/;
const TRANSCRIPT = /^(?!.*\.(?:trajectory|checkpoint)\.)(.+?)(?:-topic-\d+)?\.jsonl(\.(reset|deleted)\..+)?$/;
/** What OpenClaw tells the model about a message, before the message. */
const ENVELOPE = /^(?:[^\n]*\(untrusted[^\n]*\):\n```json\n[\s\S]*?\n```\s*)+/;
const SILENT = /^(HEARTBEAT_OK|NO_REPLY)$/;

/** One of the places where a session's events lie. */
interface Part {
  id: string;
  key?: string;
  version: unknown;
  /** When its file was last written. */
  changedMs: number;
  /** Undefined stands for one that is damaged. */
  events(): unknown[];
}

const textIn = (data: unknown, isPacked: boolean): string =>
  Buffer.from(isPacked ? decompress(data as Uint8Array) : (data as Uint8Array)).toString();
const linesOf = (text: string): unknown[] =>
  text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => jsonOf(line.trim()));

/** `hasOthers`: not only owners could write to it. */
export function readConversations(claw: Claw, hasOthers: boolean): OldConversation[] {
  const windows = new Map(
    claw.agentDb.rows("SELECT * FROM session_windows").map((row) => [String(row.session_id), row]),
  );
  const sessions = new Map<string, Part[]>();
  for (const part of [...filesOf(claw), ...rowsOf(claw)])
    sessions.set(part.id, [...(sessions.get(part.id) ?? []), part]);
  const all = [...sessions].map(([id, parts]) => {
    const key = textAt(windows.get(id), "session_key") ?? parts.find((part) => part.key)?.key;
    return { id, parts, key };
  });
  const chats = all.filter(({ key }) => !BACKGROUND.test(key ?? ""));
  if (chats.length < all.length)
    claw.source.leave(say.backgroundRuns({ count: all.length - chats.length }), say.onlyConversations());
  return chats.map(({ id, parts, key }) => {
    const place = placeOf(key ?? "", windows.get(id));
    return {
      id,
      version: parts.map(({ version }) => version).join(),
      place,
      // A retired file no longer says which chat it was.
      isMixed: !place && (hasOthers || !key),
      read() {
        const events = parts.flatMap((part) => part.events());
        const damaged = events.filter((event) => event === undefined).length;
        if (damaged > 0) claw.source.leave(say.linesOf({ count: damaged, id }), say.damagedLines());
        return toMessages(events, Math.max(...parts.map(({ changedMs }) => changedMs)));
      },
    };
  });
}

/** Keys are such as `agent:main:telegram:group:-42:topic:7` and `agent:main:telegram:direct:42`. */
function placeOf(key: string, window: Fields | undefined): OldConversation["place"] {
  const [, named, kind, id, thread] =
    /^agent:[^:]+:(?:([^:]+):)?(?:[^:]+:)?(direct|dm|group|channel):(.+?)(?::(?:topic|thread):(.+))?$/.exec(key) ?? [];
  const channel = named ?? textAt(window, "channel");
  if (!channel || !id) return undefined;
  // OpenClaw writes its keys in lower case.
  return {
    channel: channelNamed("openclaw", channel),
    chat: channel === "slack" ? id.toUpperCase() : id,
    thread,
    direct: kind === "direct" || kind === "dm",
  };
}

function filesOf({ source, agentId }: Claw): Part[] {
  const folder = `agents/${agentId}/sessions`;
  const index = Object.entries(Object(source.json(`${folder}/sessions.json`)));
  const keys = new Map(
    index.flatMap(([key, entry]) =>
      textsAt(entry, "sessionId", "sessionFile").map((name) => [basename(name), key] as const),
    ),
  );
  return source.list(folder).flatMap((name) => {
    const id = TRANSCRIPT.exec(name)?.[1];
    if (!id || /\.(migrated|bak)/.test(name)) return [];
    const path = source.path(folder, name);
    const events = () => linesOf(textIn(readFileSync(path), name.endsWith(".zst")));
    const stats = source.attempt(source.nameOf(path), () => statSync(path));
    const key = keys.get(id) ?? keys.get(name);
    return stats ? { id, key, version: stats.size, changedMs: Math.round(stats.mtimeMs), events } : [];
  });
}

function rowsOf({ source, agentDb, agentId }: Claw): Part[] {
  const partsIn = (table: string, order: string, read: (row: Fields) => unknown[]): Part[] =>
    agentDb.rows(`SELECT session_id AS id, count(*) AS version FROM ${table} GROUP BY 1`).map(({ id, version }) => ({
      id: String(id),
      version,
      changedMs: agentDb.changedMs,
      events: () => agentDb.allRows(`SELECT * FROM ${table} WHERE session_id = ? ORDER BY ${order}`, id).flatMap(read),
    }));
  const rows = agentDb.rows("SELECT session_id, session_key FROM session_transcript_archives");
  const keys = new Map(rows.map((row) => [row.session_id, textAt(row, "session_key")]));
  const retired = partsIn("session_transcript_archives", "1", (row) =>
    linesOf(textIn(row.archive_blob, row.encoding === "zstd")),
  ).map((part) => ({
    ...part,
    key: keys.get(part.id),
  }));
  const cold = partsIn("session_transcript_cold_archives", "1", ({ archive_blob, archive_name }) => {
    const packed =
      archive_blob ?? readFileSync(source.path(`agents/${agentId}/sessions/cold`, basename(String(archive_name))));
    return linesOf(textIn(packed, true)).flatMap(
      (line) => (at(line, "kind") === "event" && jsonOf(at(line, "row.event_json"))) || [],
    );
  });
  const live = partsIn("transcript_events", "seq", (row) => [jsonOf(row.event_json ?? textIn(row.event_zstd, true))]);
  return [...retired, ...cold, ...live];
}

/** In the order in which they were written, those of abandoned branches too: they were said, and may be looked for. */
function toMessages(events: unknown[], changedMs: number): OldMessage[] {
  const unique = new Map(events.map((event) => [textAt(event, "id") ?? event, event]));
  const messages: OldMessage[] = [];
  const ownTime = (event: unknown) => timeOf(at(event, "message.timestamp")) ?? timeOf(at(event, "timestamp"));
  for (const [event, atMs] of dated([...unique.values()], ownTime, changedMs)) {
    const message = at(event, "message");
    const [role, text] = [textAt(message, "role"), wordsIn(at(message, "content"))];
    const calls = listAt(message, "content")
      .filter((block) => at(block, "type") === "toolCall")
      .map((call) => ({
        id: textAt(call, "id") ?? "",
        name: textAt(call, "name") ?? "tool",
        arguments: JSON.stringify(at(call, "arguments") ?? {}),
      }));
    const said = text.replace(ENVELOPE, "");
    const isEcho = at(message, "model") === "delivery-mirror" && messages.at(-1)?.text === text;
    if (role === "user" && said) messages.push({ type: "user", text: said, said, atMs });
    else if (role === "toolResult")
      messages.push({
        type: "result",
        callId: textAt(message, "toolCallId") ?? "",
        name: textAt(message, "toolName") ?? "tool",
        text,
        atMs,
      });
    else if (role === "assistant" && !isEcho && (calls.length > 0 || (text && !SILENT.test(text))))
      messages.push({ type: "assistant", text, calls, atMs });
  }
  return messages;
}
