import { createHash } from "node:crypto";
import type { Inbound, Quote } from "../../channels/contract.ts";
import type { Database } from "./database.ts";
import type { Origin } from "./origin.ts";
import type { Source } from "./sessions.ts";

/** Why Limpet takes a turn although nobody has spoken. */
export interface Wake {
  /** For the model. It counts as a tool's result, not as anyone's words. */
  note: string;
  /** What the note was made from. */
  sources: Source[];
  /** A stored message that tells the person the same, in case no model does. */
  account?: string;
  /** What a person had asked for, which passes to the tasks that this turn starts. */
  purpose?: string;
  /** A person asked for the work itself, so even a quiet turn answers them. */
  isAwaited?: boolean;
  /** The task that this turn is a part of, such as a goal. */
  taskId?: number;
}

export interface Received extends Inbound {
  /** Sent by a script: it gets a turn of its own, and nobody is there to approve anything. */
  headless?: boolean;
  /** It came from a task, and has no text. */
  wake?: Wake;
}

/** The platform's message that an answer goes under. */
export const replyTargetOf = ({ message }: InboxItem): string | undefined => (message.wake ? undefined : message.id);

export interface InboxItem {
  id: number;
  lane: string;
  message: Received;
  origin: Origin;
  /** Set once the message is in that session's log, so that its turn resumes instead of starting again. */
  sessionId: string | null;
  /** How often its turn has begun without ending. */
  attempts: number;
  receivedMs: number;
}

type Row = Omit<InboxItem, "message" | "origin"> & { content: string };

/** A file's `ref` is left out, as platforms renew it. */
const digestOf = ({ text, attachments = [] }: Inbound): string =>
  createHash("sha256")
    .update(JSON.stringify([text, attachments.map(({ name, bytes }) => [name, bytes])]))
    .digest("base64");

export function asQuote({ id, text, attachments, forwarded, sender }: Inbound): Quote {
  return { id, text, attachments, forwarded, senderId: sender.id, senderName: sender.name, fromBot: false };
}

/** Accepted messages, until each is answered. */
export class Inbox {
  constructor(private readonly db: Database) {}

  has(channel: string, { chat, id }: Inbound): boolean {
    return this.laneOf(channel, chat, id) !== undefined;
  }

  laneOf(channel: string, chat: string, id: string): string | undefined {
    const sql = "SELECT lane FROM inbox WHERE channel = ? AND chat = ? AND platformId = ?";
    return this.db.get<{ lane: string }>(sql, channel, chat, id)?.lane;
  }

  /** A message that still waits, or that its session's log has kept as quotable. */
  quote({ channel, chat }: Origin, id: string): Quote | undefined {
    const row = this.db.get<{ waiting: string | null; logged: string | null }>(
      `SELECT content -> '$.message' AS waiting, (
         SELECT kept.value FROM log, json_each(log.body, '$.quotable') AS kept
         WHERE log.sessionId = inbox.sessionId AND log.type = 'user' AND kept.value ->> 'id' = platformId
       ) AS logged FROM inbox WHERE channel = ? AND chat = ? AND platformId = ?`,
      ...[channel, chat, id],
    );
    if (row?.waiting) return asQuote(JSON.parse(row.waiting) as Received);
    return row?.logged ? (JSON.parse(row.logged) as Quote) : undefined;
  }

  /** Whether this is an edit that says nothing new. Telegram sends one when anybody reacts to a message. */
  isUnchanged(channel: string, edit: Inbound): boolean {
    if (!edit.editOf) return false;
    const last = this.db.get<{ digest: string; addressed: number; sentAtMs: number }>(
      "SELECT digest, addressed, sentAtMs FROM message_versions WHERE channel = ? AND chat = ? AND platformId = ?",
      ...[channel, edit.chat, edit.editOf],
    );
    // What was taken without a version cannot be compared, and must not run twice.
    if (!last) return this.has(channel, { ...edit, id: edit.editOf });
    const callsBotNow = edit.addressed && !last.addressed;
    return edit.sentAtMs < last.sentAtMs || (last.digest === digestOf(edit) && !callsBotNow);
  }

  noteVersion(channel: string, message: Inbound): void {
    const { chat, id, editOf = id, addressed, sentAtMs } = message;
    this.db.run(
      `INSERT INTO message_versions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET digest = excluded.digest, addressed = excluded.addressed, sentAtMs = excluded.sentAtMs
       WHERE excluded.sentAtMs >= sentAtMs`,
      ...[channel, chat, editOf, digestOf(message), Number(addressed), sentAtMs],
    );
  }

  add(lane: string, message: Received, origin: Origin): InboxItem {
    const receivedMs = Date.now();
    const id = this.db.insert(
      "INSERT INTO inbox (channel, chat, platformId, lane, content, receivedMs, isWake) VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[origin.channel, message.chat, message.id, lane, JSON.stringify({ message, origin }), receivedMs],
      message.wake ? 1 : 0,
    );
    return { id, lane, message, origin, sessionId: null, attempts: 0, receivedMs };
  }

  /** A lane's unanswered messages, oldest first. People go before a wake that has not begun. */
  open(lane: string, limit = 100): InboxItem[] {
    return this.db
      .all<Row>(
        `SELECT id, lane, content, sessionId, attempts, receivedMs FROM inbox
         WHERE lane = ? AND content IS NOT NULL ORDER BY isWake AND sessionId IS NULL, id LIMIT ?`,
        ...[lane, limit],
      )
      .map(({ content, ...row }) => ({ ...row, ...(JSON.parse(content) as Pick<InboxItem, "message" | "origin">) }));
  }

  /** Whether a turn that is a part of this task is waiting or under way. */
  hasTurnOf(taskId: number): boolean {
    const sql = `SELECT 1 FROM inbox INDEXED BY inbox_open
      WHERE content IS NOT NULL AND isWake AND content ->> '$.message.wake.taskId' = ?`;
    return !!this.db.get(sql, taskId);
  }

  /** Drops the turns that a task has asked for and that have not begun, unless they bring another task's result. */
  withdrawTurnsOf(taskId: number): void {
    const sql = `UPDATE inbox INDEXED BY inbox_open SET content = NULL WHERE content IS NOT NULL AND sessionId IS NULL
      AND content ->> '$.message.wake.taskId' = ? AND content ->> '$.message.wake.account' IS NULL`;
    this.db.run(sql, taskId);
  }

  /** When a person last wrote in this lane. */
  lastSpokenMs({ channel, chat }: Origin, lane: string): number {
    const sql = "SELECT receivedMs, max(id) FROM inbox WHERE channel = ? AND chat = ? AND lane = ? AND NOT isWake";
    return this.db.get<{ receivedMs: number | null }>(sql, channel, chat, lane)?.receivedMs ?? 0;
  }

  count(lane: string): number {
    const sql = "SELECT count(*) AS n FROM inbox WHERE lane = ? AND content IS NOT NULL";
    return this.db.get<{ n: number }>(sql, lane)?.n ?? 0;
  }

  busyLanes(): { lane: string; channel: string; waiting: number }[] {
    return this.db.all(
      "SELECT lane, channel, count(*) AS waiting FROM inbox INDEXED BY inbox_open WHERE content IS NOT NULL GROUP BY lane",
    );
  }

  countAttempt(id: number, change: 1 | -1): void {
    this.db.withoutSync(() => this.db.run("UPDATE inbox SET attempts = attempts + ? WHERE id = ?", change, id));
  }

  markLogged(id: number, sessionId: string): void {
    this.db.run("UPDATE inbox SET sessionId = ? WHERE id = ?", sessionId, id);
  }

  markAnswered(id: number): void {
    this.db.run("UPDATE inbox SET content = NULL WHERE id = ?", id);
  }

  /** Forgets answered messages that no platform would still redeliver. */
  prune(beforeMs: number): void {
    this.db.run("DELETE FROM inbox WHERE content IS NULL AND receivedMs < ?", beforeMs);
    this.db.run("DELETE FROM message_versions WHERE sentAtMs < ?", beforeMs);
  }
}
