import type { Address } from "../../channels/address.ts";
import type { Button, MessageKind, OutgoingFile, Quote } from "../../channels/contract.ts";
import { DAY_MS } from "../base/duration.ts";
import type { Database } from "./database.ts";

export type FileToSend = Omit<OutgoingFile, "key">;

export interface Post {
  to: Address;
  kind: MessageKind;
  markdown: string;
  replyTo?: string;
  buttons?: Button[];
  files?: FileToSend[];
  /** The session that wrote it. */
  sessionId?: string;
  /** The job whose report it is. */
  job?: string;
  /** It may hold outside text, and marks the sessions that it joins. */
  outside?: boolean;
  /** It has failed on its way to someone, and now looks for the owner. */
  passedOn?: boolean;
  /** Only owners read its chat when it was written. */
  isPrivate?: boolean;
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
  job: string | null;
  outside: number;
  draftOf: number | null;
  version: number;
  shownVersion: number;
  attempts: number;
  notBeforeMs: number;
  /** Later rows pass one that is `aside` until `notBeforeMs`, or `held` until it is released. */
  waits: "aside" | "held" | null;
  slowUploads: number;
  passedOn: number;
  isPrivate: number;
  /** From `toStored`. */
  error: string | null;
  /** 1 if it was given up, and `DISMISSED` if an owner has let it go. */
  failed: number;
  createdMs: number;
}

export interface Receipt {
  position: number;
  messageId: string;
  digest: string;
}

const DISMISSED = 2;
const DUE = "shownVersion < version AND NOT failed";
const DUE_HERE = `channel = :channel AND chat = :chat AND ${DUE}`;
/** No wait is longer than a day, so a later time was written by a clock that was wrong. */
const WAITING = `notBeforeMs > :nowMs AND notBeforeMs <= :nowMs + ${DAY_MS}`;
const UNSENT_FILES = "unsent_files WHERE messageId IS NULL AND outboxId =";
const REPORT = "kind IN ('report', 'message')";
const LOCAL = "channel IN ('terminal', 'dashboard')";
/** The dashboard's own messages, and those to the terminal that answer nothing said there. */
const FOR_DASHBOARD = `${LOCAL} AND (channel = 'dashboard' OR kind IN ('report', 'message', 'alert'))`;

/** What chats should show, and what they are known to show. */
export class OutboxTable {
  constructor(private readonly db: Database) {}

  add(post: Post, draftOf?: number): number {
    const { to, kind, markdown, replyTo, buttons, files = [], sessionId, outside, passedOn, isPrivate, job } = post;
    const flags = [outside, passedOn, isPrivate].map((flag) => (flag ? 1 : 0));
    return this.db.transaction(() => {
      const id = this.db.insert(
        `INSERT INTO outbox (channel, chat, thread, kind, markdown, buttons, replyTo, sessionId, outside, passedOn, isPrivate, draftOf, createdMs, job)
         VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(?, (SELECT sessionId FROM inbox WHERE id = ?)), ?, ?, ?, ?, ?, ?)`,
        ...[to.channel, to.chat, to.thread, kind, markdown, buttons && JSON.stringify(buttons)],
        ...[replyTo, sessionId, draftOf, ...flags, draftOf, Date.now(), job],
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

  /**
   * Gives a row new text and no buttons. It stays a draft only if `draftOf` is given, and else ends a draft's wait.
   * One that was given up is tried again, unless it had buttons: a question that is closed is no news.
   */
  rewrite(id: number, markdown: string, draftOf?: number): void {
    this.db.run(
      `UPDATE outbox SET markdown = :markdown, draftOf = :draftOf, buttons = NULL, version = version + 1,
       failed = iif(buttons IS NULL, 0, failed),
       notBeforeMs = iif(waits = 'aside' AND :draftOf IS NULL, 0, notBeforeMs) WHERE id = :id`,
      { id, markdown, draftOf: draftOf ?? null },
    );
  }

  /** For a row whose new text tells nothing private: it replaces a preview, or adds to what has been shown. */
  markHarmless(id: number): void {
    this.db.run("UPDATE outbox SET isPrivate = 0 WHERE id = ? AND (draftOf IS NOT NULL OR shownVersion > 0)", id);
  }

  /**
   * The next row to deliver in a chat, and how long it must still wait. Finished messages go in order and before
   * drafts, which take turns. A row that waits and is not aside holds the whole chat.
   */
  next({ channel, chat }: Address, withFiles: boolean): { row: OutboxRow; waitMs: number } | undefined {
    const here = { channel, chat, nowMs: Date.now() };
    const row = this.db.get<OutboxRow>(
      `SELECT * FROM outbox WHERE ${DUE_HERE} AND waits IS NOT 'held'
       ${withFiles ? "" : `AND NOT EXISTS (SELECT 1 FROM ${UNSENT_FILES} outbox.id)`}
       ORDER BY iif(${WAITING}, notBeforeMs, 0), draftOf IS NOT NULL, iif(draftOf IS NULL, 0, notBeforeMs), id LIMIT 1`,
      here,
    );
    if (!row) return undefined;
    const wait = this.db.get<{ ms: number | null }>(
      `SELECT max(notBeforeMs) - :nowMs AS ms FROM outbox WHERE ${DUE_HERE} AND ${WAITING} AND (waits IS NULL OR id = :id)`,
      { ...here, id: row.id },
    );
    return { row, waitMs: wait?.ms ?? 0 };
  }

  /** What could go in one message with `row`, in order and starting with it: plain text of which nothing was sent. */
  joinable({ id, channel, chat, thread, isPrivate }: OutboxRow, limit: number): OutboxRow[] {
    const rows = this.db.all<OutboxRow & { fits: number }>(
      `SELECT *, thread IS :thread AND isPrivate = :isPrivate AND markdown != '' AND buttons IS NULL AND draftOf IS NULL
         AND NOT EXISTS (SELECT 1 FROM receipts WHERE outboxId = outbox.id)
         AND NOT EXISTS (SELECT 1 FROM ${UNSENT_FILES} outbox.id) AS fits
       FROM outbox WHERE ${DUE_HERE} AND id >= :id AND waits IS NOT 'held' ORDER BY id LIMIT :limit`,
      { id, channel, chat, thread, isPrivate, limit },
    );
    const end = rows.findIndex(({ fits }) => !fits);
    return end < 0 ? rows : rows.slice(0, end);
  }

  due({ channel, chat }: Address): OutboxRow[] {
    return this.db.all(`SELECT * FROM outbox WHERE ${DUE_HERE} ORDER BY id`, { channel, chat });
  }

  dueChats(): (Address & { waiting: number })[] {
    return this.db.all(`SELECT channel, chat, count(*) AS waiting FROM outbox WHERE ${DUE} GROUP BY channel, chat`);
  }

  /** Messages that are being retried or were given up, newest first. */
  undelivered(limit: number): OutboxRow[] {
    return this.db.all(
      `SELECT * FROM outbox WHERE failed AND failed != ${DISMISSED} AND draftOf IS NULL AND kind != 'progress'
       UNION ALL SELECT * FROM outbox INDEXED BY outbox_due WHERE ${DUE} AND error IS NOT NULL ORDER BY id DESC LIMIT ?`,
      limit,
    );
  }

  /** Makes an undelivered message due now, with all its tries before it. Returns it, unless it has gone meanwhile. */
  retry(id: number): OutboxRow | undefined {
    const sql = `UPDATE outbox SET failed = 0, attempts = 0, slowUploads = 0, notBeforeMs = 0, waits = NULL
      WHERE id = ? AND shownVersion < version RETURNING *`;
    return this.db.get(sql, id);
  }

  /** Ends the tries at an undelivered message, and takes it off the list. */
  dismiss(id: number): OutboxRow | undefined {
    const sql = `UPDATE outbox SET failed = ${DISMISSED} WHERE id = ? AND shownVersion < version RETURNING *`;
    return this.db.get(sql, id);
  }

  /** The channels on which a message from before then is still being tried, each with what one last met. */
  stuckSince(beforeMs: number): { channel: string; error: string }[] {
    return this.db.all(
      `SELECT channel, error FROM outbox INDEXED BY outbox_due
       WHERE ${DUE} AND error IS NOT NULL AND attempts > 1 AND waits IS NOT 'held' AND createdMs < ? GROUP BY channel`,
      beforeMs,
    );
  }

  /** Tries are forgotten only for a draft: a platform may yet report that a finished message failed. */
  markShown({ id, version }: OutboxRow): void {
    this.db.run(
      `UPDATE outbox SET shownVersion = :version, error = iif(version = :version, NULL, error),
       attempts = iif(draftOf IS NULL, attempts, 0) WHERE id = :id`,
      { id, version },
    );
  }

  /** Lets later rows pass until then. A draft that has been finished meanwhile does not wait. */
  setAside({ id, draftOf }: OutboxRow, untilMs: number): void {
    const sql = "UPDATE outbox SET waits = 'aside', notBeforeMs = ? WHERE id = ? AND draftOf IS ?";
    this.db.run(sql, untilMs, id, draftOf);
  }

  postpone(row: OutboxRow, error: string, untilMs: number, isAside = false): void {
    const { id, slowUploads } = row;
    const sql = "UPDATE outbox SET attempts = attempts + 1, error = ?, slowUploads = ? WHERE id = ?";
    this.db.run(sql, error, slowUploads, id);
    if (isAside) this.setAside(row, untilMs);
    else this.db.run("UPDATE outbox SET waits = NULL, notBeforeMs = ? WHERE id = ?", untilMs, id);
  }

  hold(id: number, error: string): void {
    this.db.run("UPDATE outbox SET waits = 'held', attempts = attempts + 1, error = ? WHERE id = ?", error, id);
  }

  /** Their age starts again, since the hold was no try at sending them. */
  release({ channel, chat }: Address): void {
    const sql = `UPDATE outbox SET waits = NULL, createdMs = :nowMs WHERE ${DUE_HERE} AND waits = 'held'`;
    this.db.run(sql, { channel, chat, nowMs: Date.now() });
  }

  heldChats(channel: string): { chat: string; waiting: number }[] {
    const sql = `SELECT chat, count(*) AS waiting FROM outbox WHERE channel = ? AND ${DUE} AND waits = 'held' GROUP BY chat`;
    return this.db.all(sql, channel);
  }

  /** Makes the chunk or file that was sent as this message due again, and returns its row. */
  takeBack(channel: string, messageId: string): OutboxRow | undefined {
    const row = this.db.get<OutboxRow>(
      `UPDATE outbox SET version = version + 1 WHERE channel = :channel AND NOT failed AND id IN (
         SELECT outboxId FROM receipts WHERE messageId = :messageId
         UNION SELECT outboxId FROM unsent_files WHERE messageId = :messageId) RETURNING *`,
      { channel, messageId },
    );
    if (!row) return undefined;
    this.db.run("DELETE FROM receipts WHERE outboxId = ? AND messageId = ?", row.id, messageId);
    this.db.run("UPDATE unsent_files SET messageId = NULL WHERE outboxId = ? AND messageId = ?", row.id, messageId);
    return row;
  }

  /** Has a row sent anew. What the chat shows of it goes to an empty row, and so is taken down. */
  startOver(id: number): void {
    this.db.transaction(() => {
      const emptyId = this.db.insert(
        `INSERT INTO outbox (channel, chat, thread, kind, markdown, createdMs)
         SELECT channel, chat, thread, 'progress', '', createdMs FROM outbox WHERE id = ?`,
        id,
      );
      this.db.run("UPDATE receipts SET outboxId = ? WHERE outboxId = ?", emptyId, id);
      // The time is part of each idempotency key, and an old key would be answered with the old message.
      this.db.run("UPDATE outbox SET createdMs = createdMs + 1 WHERE id = ?", id);
    });
  }

  /** Moves to this chat, as notices, what was passed on as far as the terminal and has not been seen there. */
  bringPassedOn({ channel, chat, thread }: Address, replyTo: string): void {
    this.db.run(
      `UPDATE outbox INDEXED BY outbox_passed_on SET channel = ?, chat = ?, thread = ?, replyTo = ?, kind = 'notice',
       notBeforeMs = 0, attempts = 0, failed = 0, createdMs = ? WHERE passedOn AND shownVersion = 0 AND ${LOCAL}`,
      ...[channel, chat, thread, replyTo, Date.now()],
    );
  }

  unblock({ channel, chat }: Address): void {
    this.db.run(`UPDATE outbox SET notBeforeMs = 0 WHERE channel = ? AND chat = ? AND ${DUE}`, channel, chat);
  }

  giveUp({ id, version }: OutboxRow, error: string): void {
    const sql = "UPDATE outbox SET failed = max(failed, 1), error = ? WHERE id = ? AND version = ?";
    this.db.run(sql, error, id, version);
  }

  redirect({ channel, chat }: Address, newChat: string): void {
    this.db.run(`UPDATE outbox SET chat = ? WHERE channel = ? AND chat = ? AND ${DUE}`, newChat, channel, chat);
  }

  offering(command: string): OutboxRow[] {
    return this.db.all("SELECT * FROM outbox WHERE instr(buttons, ?)", JSON.stringify(command));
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

  nextFile(id: number): (FileToSend & { id: number }) | undefined {
    return this.db.get(`SELECT id, name, kind, data FROM ${UNSENT_FILES} ? ORDER BY id LIMIT 1`, id);
  }

  unsentFileNames(id: number): string[] {
    return this.db.all<{ name: string }>(`SELECT name FROM ${UNSENT_FILES} ? ORDER BY id`, id).map(({ name }) => name);
  }

  /** Keeps a file that was sent until the platform says how it fared. */
  keepSentFile(fileId: number, messageId: string): void {
    this.db.run("UPDATE unsent_files SET messageId = ? WHERE id = ?", messageId, fileId);
  }

  dropSentFile(channel: string, messageId: string): void {
    const sql = "DELETE FROM unsent_files WHERE messageId = ? AND ? = (SELECT channel FROM outbox WHERE id = outboxId)";
    this.db.run(sql, messageId, channel);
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

  /** What a platform message was made from: a row that it is a part of, or several that went as one. */
  quote({ channel, chat }: Address, id: string): Quote | undefined {
    // A phone number is the same chat with or without its plus.
    const rows = this.db.all<OutboxRow>(
      `SELECT outbox.* FROM receipts CROSS JOIN outbox ON id = outboxId
       WHERE messageId = ? AND channel = ? AND ltrim(chat, '+') = ltrim(?, '+') ORDER BY id`,
      ...[id, channel, chat],
    );
    const text = rows.map(({ markdown }) => markdown).join("\n\n");
    return text ? { id, text, fromBot: true, forwarded: rows.some(({ outside }) => outside) } : undefined;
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
