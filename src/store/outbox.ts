import type { Address } from "../../channels/address.ts";
import type { Button, MessageKind, OutgoingFile } from "../../channels/contract.ts";
import type { Database } from "./database.ts";

export type Enclosure = Omit<OutgoingFile, "key">;

export interface Post {
  to: Address;
  kind: MessageKind;
  markdown: string;
  replyTo?: string;
  buttons?: Button[];
  files?: Enclosure[];
  /** The session that wrote it. */
  sessionId?: string;
  /** It may hold outside text, and marks the sessions that it joins. */
  outside?: boolean;
}

export interface OutboxRow {
  id: number;
  channel: string;
  chat: string;
  thread: string | null;
  kind: MessageKind;
  markdown: string;
  buttons: string | null;
  replyTo: string | null;
  sessionId: string | null;
  outside: number;
  draftOf: number | null;
  version: number;
  shownVersion: number;
  attempts: number;
  notBeforeMs: number;
  error: string | null;
  failed: number;
  createdMs: number;
}

export interface Receipt {
  position: number;
  messageId: string;
  digest: string;
}

const DUE = "shownVersion < version AND NOT failed";
const REPORT = "kind IN ('report', 'message')";
const LOCAL = "channel IN ('terminal', 'dashboard')";
/** The dashboard's own messages, and those to the terminal that answer nothing said there. */
const FOR_DASHBOARD = `${LOCAL} AND (channel = 'dashboard' OR kind IN ('report', 'message', 'alert'))`;

/** What chats should show, and what they are known to show. */
export class OutboxTable {
  constructor(private readonly db: Database) {}

  add({ to, kind, markdown, replyTo, buttons, files = [], sessionId, outside }: Post, draftOf?: number): number {
    return this.db.transaction(() => {
      const id = this.db.insert(
        `INSERT INTO outbox (channel, chat, thread, kind, markdown, buttons, replyTo, sessionId, outside, draftOf, createdMs)
         VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(?, (SELECT sessionId FROM inbox WHERE id = ?)), ?, ?, ?)`,
        ...[to.channel, to.chat, to.thread, kind, markdown, buttons && JSON.stringify(buttons)],
        ...[replyTo, sessionId, draftOf, outside ? 1 : 0, draftOf, Date.now()],
      );
      for (const { name, kind, data } of files)
        this.db.run("INSERT INTO unsent_files (outboxId, name, kind, data) VALUES (?, ?, ?, ?)", id, name, kind, data);
      return id;
    });
  }

  get(id: number): OutboxRow | undefined {
    return this.db.get("SELECT * FROM outbox WHERE id = ?", id);
  }

  draft(inboxId: number, kind: MessageKind): OutboxRow | undefined {
    return this.db.get("SELECT * FROM outbox WHERE draftOf = ? AND kind = ?", inboxId, kind);
  }

  /** Gives a row new text and no buttons. It stays a draft only if `draftOf` is given. */
  rewrite(id: number, markdown: string, draftOf?: number): void {
    const sql =
      "UPDATE outbox SET markdown = ?, draftOf = ?, buttons = NULL, version = version + 1, failed = 0 WHERE id = ?";
    this.db.run(sql, markdown, draftOf, id);
  }

  /** The next row to deliver in a chat. Finished messages go before drafts. */
  nextDue({ channel, chat }: Address): OutboxRow | undefined {
    const sql = `SELECT * FROM outbox WHERE channel = ? AND chat = ? AND ${DUE} ORDER BY draftOf IS NOT NULL, id LIMIT 1`;
    return this.db.get(sql, channel, chat);
  }

  /** A wait that the platform asked for holds for the whole chat. */
  blockedUntilMs({ channel, chat }: Address): number {
    const sql = `SELECT max(notBeforeMs) AS untilMs FROM outbox WHERE channel = ? AND chat = ? AND ${DUE}`;
    return this.db.get<{ untilMs: number | null }>(sql, channel, chat)?.untilMs ?? 0;
  }

  dueChats(): (Address & { waiting: number })[] {
    return this.db.all(`SELECT channel, chat, count(*) AS waiting FROM outbox WHERE ${DUE} GROUP BY channel, chat`);
  }

  /** Messages that are being retried or were given up, newest first. */
  undelivered(limit: number): OutboxRow[] {
    return this.db.all(
      `SELECT * FROM outbox WHERE failed AND draftOf IS NULL AND kind != 'progress'
       UNION ALL SELECT * FROM outbox INDEXED BY outbox_due WHERE ${DUE} AND error IS NOT NULL ORDER BY id DESC LIMIT ?`,
      limit,
    );
  }

  markShown({ id, version }: OutboxRow): void {
    this.db.run("UPDATE outbox SET shownVersion = ?, attempts = 0, error = NULL WHERE id = ?", version, id);
  }

  postpone(id: number, error: string, untilMs: number): void {
    this.db.run(
      "UPDATE outbox SET attempts = attempts + 1, error = ?, notBeforeMs = ? WHERE id = ?",
      error,
      untilMs,
      id,
    );
  }

  unblock({ channel, chat }: Address): void {
    this.db.run(`UPDATE outbox SET notBeforeMs = 0 WHERE channel = ? AND chat = ? AND ${DUE}`, channel, chat);
  }

  giveUp({ id, version }: OutboxRow, error: string): void {
    this.db.run("UPDATE outbox SET failed = 1, error = ? WHERE id = ? AND version = ?", error, id, version);
  }

  redirect({ channel, chat }: Address, newChat: string): void {
    this.db.run(`UPDATE outbox SET chat = ? WHERE channel = ? AND chat = ? AND ${DUE}`, newChat, channel, chat);
  }

  receipts(id: number): Receipt[] {
    return this.db.all("SELECT position, messageId, digest FROM receipts WHERE outboxId = ? ORDER BY position", id);
  }

  saveReceipt(id: number, { position, messageId, digest }: Receipt): void {
    this.db.run("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)", id, position, messageId, digest);
  }

  dropReceipt(id: number, position: number): void {
    this.db.run("DELETE FROM receipts WHERE outboxId = ? AND position = ?", id, position);
  }

  nextFile(id: number): (Enclosure & { id: number }) | undefined {
    return this.db.get("SELECT id, name, kind, data FROM unsent_files WHERE outboxId = ? ORDER BY id LIMIT 1", id);
  }

  dropFile(fileId: number): void {
    this.db.run("DELETE FROM unsent_files WHERE id = ?", fileId);
  }

  /** The latest reports sent to this thread or to its chat at large, oldest first. */
  reports({ channel, chat, thread }: Address, afterId: number, sinceMs: number, limit: number): OutboxRow[] {
    const sql = `SELECT * FROM outbox WHERE channel = ? AND chat = ? AND ${REPORT} AND id > ? AND createdMs > ?
      AND (thread IS NULL OR thread = ?) AND NOT failed ORDER BY id DESC LIMIT ?`;
    return this.db.all<OutboxRow>(sql, channel, chat, afterId, sinceMs, thread, limit).reverse();
  }

  /** The report that a platform message is a part of. */
  reportShownAs({ channel, chat }: Address, messageId: string): OutboxRow | undefined {
    const sql = `SELECT outbox.* FROM receipts CROSS JOIN outbox ON id = outboxId
      WHERE messageId = ? AND channel = ? AND chat = ? AND ${REPORT}`;
    return this.db.get(sql, messageId, channel, chat);
  }

  /** What the dashboard's chat shows, newest first. */
  dashboardPage(beforeId: number | undefined, limit: number): OutboxRow[] {
    const sql = `SELECT * FROM outbox WHERE ${FOR_DASHBOARD} AND id < ? ORDER BY id DESC LIMIT ?`;
    return this.db.all(sql, beforeId ?? Number.MAX_SAFE_INTEGER, limit);
  }

  /** Makes due in the dashboard what it may show and nobody has seen, even if that had been given up. */
  handToDashboard(): void {
    this.db.run(
      `UPDATE outbox SET channel = 'dashboard', notBeforeMs = 0, failed = 0 WHERE ${FOR_DASHBOARD} AND shownVersion = 0`,
    );
  }

  prune(beforeMs: number): void {
    this.db.run(`DELETE FROM outbox WHERE createdMs < ? AND NOT (${DUE})`, beforeMs);
  }
}
