import { digestOf } from "../../access/audiences.ts";
import { pause } from "../../base/abort.ts";
import type { Store } from "../../store/store.ts";
import type { Passage } from "./passages.ts";
import { toIndexed } from "./terms.ts";

const BATCH_ROWS = 250;
const BATCH_CHARS = 200_000;
/** Lets chats run, and other processes write, between batches. */
const REST_MS = 3;
const RESULT_CHARS = 2000;
const ATTACHMENT_ROWS = 2000;
/** How gateway/attachments.ts tells the model of a file. That note is no part of what was said. */
const ATTACHED = /^\[Attached: [^\s,]+(?=, \d+ bytes)/gm;

/** What an owner's tools returned, or a job was told, was never shown to a guest or a group, so they cannot search it. */
const COLLECT = `INSERT INTO passages (audience, kind, sessionId, logId, atMs)
  SELECT s.audience, log.type, s.id, log.id, log.atMs FROM log CROSS JOIN sessions s ON s.id = log.sessionId
  WHERE log.id > ? AND log.id <= ? AND s.kind IN ('chat', 'job', 'import') AND CASE log.type
    WHEN 'user' THEN s.audience = 'private' OR s.kind != 'job'
    WHEN 'assistant' THEN log.body ->> 'text' NOT IN ('', 'HEARTBEAT_OK', '[SILENT]', 'NO_REPLY')
    WHEN 'result' THEN s.audience = 'private'
      AND log.body ->> 'name' NOT IN ('session_search', 'memory', 'skill_view', 'tool_search')
  END ORDER BY log.id`;

/**
 * Follows the log by three cursors: entries become passages, passages are indexed, and messages gain the names of their
 * attachments. A turn never waits for it.
 */
export class Indexer {
  /** Shared, so that the rests stay however many callers are catching up. */
  private restUntilMs = 0;

  constructor(private readonly store: Store) {}

  /** Resolves to false if it was aborted, or `withinMs` had passed, before all was indexed. */
  async catchUp(signal: AbortSignal, withinMs = Infinity): Promise<boolean> {
    const untilMs = Date.now() + withinMs;
    while (!signal.aborted) {
      if (performance.now() >= this.restUntilMs && this.isBehind()) {
        this.store.db.withoutSync(() => {
          this.indexBatch();
          this.nameAttachments();
        });
        this.restUntilMs = performance.now() + REST_MS;
      }
      if (!this.isBehind()) return true;
      if (Date.now() > untilMs) break;
      await pause(REST_MS, signal);
    }
    return false;
  }

  private isBehind(): boolean {
    const done = Math.min(this.cursor("passages"), this.cursor("attachments"));
    return this.cursor("log") < this.lastId("log") || done < this.lastId("passages");
  }

  private indexBatch(): void {
    const { db, state } = this.store;
    const from = this.cursor("log");
    if (from < this.lastId("log") && this.lastId("passages") - this.cursor("passages") < BATCH_ROWS) {
      const upTo = Math.min(from + BATCH_ROWS, this.lastId("log"));
      db.run(COLLECT, from, upTo);
      state.set("search.log", String(upTo));
    }
    let chars = 0;
    for (let rows = 0, id = this.cursor("passages"); ; rows++) {
      const next = db.get<Passage>("SELECT * FROM passage_texts WHERE id > ? ORDER BY id LIMIT 1", id);
      if (!next || rows === BATCH_ROWS || chars > BATCH_CHARS) return void state.set("search.passages", String(id));
      chars += this.index(next, next.kind === "result" ? next.text.slice(0, RESULT_CHARS) : next.text);
      id = next.id;
    }
  }

  private nameAttachments(): void {
    const { db, state } = this.store;
    const from = this.cursor("attachments");
    const upTo = Math.min(from + ATTACHMENT_ROWS, this.cursor("passages"));
    const sql = `SELECT p.id, p.audience, body ->> 'said' AS said, body ->> 'text' AS text
      FROM passages p CROSS JOIN log ON log.id = p.logId
      WHERE p.id > ? AND p.id <= ? AND p.kind = 'user' AND instr(body, '[Attached: ')`;
    type Row = Pick<Passage, "id" | "audience" | "text"> & { said: string | null };
    for (const message of db.all<Row>(sql, from, upTo)) {
      const labels = (message.text.match(ATTACHED) ?? []).map((label) => `${label}]`);
      const text = [...labels, message.said ?? message.text].join("\n").trim();
      db.run("UPDATE passages SET text = ? WHERE id = ?", text, message.id);
      db.run("DELETE FROM passage_index WHERE rowid = ?", BigInt(message.id));
      this.index(message, text);
    }
    state.set("search.attachments", String(upTo));
  }

  /** Returns how many characters that took. */
  private index({ id, audience }: Pick<Passage, "id" | "audience">, text: string): number {
    const words = toIndexed(text);
    const sql = "INSERT INTO passage_index (rowid, words, audience) VALUES (?, ?, ?)";
    this.store.db.run(sql, BigInt(id), words, audienceWord(audience));
    return words.length;
  }

  private cursor(name: "log" | "passages" | "attachments"): number {
    return Number(this.store.state.get(`search.${name}`) ?? 0);
  }

  private lastId(table: "log" | "passages"): number {
    return this.store.db.get<{ id: number | null }>(`SELECT max(id) AS id FROM ${table}`)?.id ?? 0;
  }
}

/** It ends in a digit, which the stemmer leaves alone. */
export const audienceWord = (audience: Passage["audience"]): string => `${digestOf(audience)}0`;
