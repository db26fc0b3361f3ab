import type { Database } from "../../store/database.ts";
import type { Audience } from "../../store/origin.ts";

/** A piece of text that a search can find. */
export interface Passage {
  id: number;
  audience: Audience;
  /** `memory` is an entry in a memory file, `archive` one that has left it, and `document` any other archived text. */
  kind: "user" | "assistant" | "result" | "summary" | "memory" | "archive" | "document";
  source: string | null;
  sessionId: string | null;
  logId: number | null;
  text: string;
  /** 1 if it may hold text that no owner wrote. */
  outside: number;
  atMs: number;
}

export interface Document {
  audience: Audience;
  /** What it is, as search results name it: a file's name, or such as "task summary". */
  source: string;
  text: string;
  atMs?: number;
  /** The session that it is about, and with which it is deleted. */
  sessionId?: string;
  outside?: boolean;
}

/** The source of the documents that sum up a day. Each starts with its date. */
export const DAILY_SUMMARY = "daily summary";

type Kept = "memory" | "archive" | "document";
/** One audience's passages from one source. */
export type Collection = Pick<Document, "audience" | "source">;

const IS_MESSAGE = "kind IN ('user', 'assistant')";
const KEPT = "logId IS NULL AND audience = :audience AND kind = :kind";

/** Passages by id, and the writing of those that are not messages. */
export class Passages {
  constructor(private readonly db: Database) {}

  /** In the order of `ids`, without those that this audience may not see. */
  get(ids: number[], audience: Audience): Passage[] {
    const sql = `SELECT p.* FROM json_each(?) AS wanted CROSS JOIN passage_texts p ON p.id = wanted.value
      WHERE p.audience = ? ORDER BY wanted.key`;
    return this.db.all(sql, JSON.stringify(ids), audience);
  }

  /** The session of each, which costs far less than its text. */
  sessionsOf(ids: number[]): Map<number, string> {
    const sql = `SELECT p.id, p.sessionId FROM json_each(?) AS wanted CROSS JOIN passages p ON p.id = wanted.value
      WHERE p.sessionId IS NOT NULL`;
    const rows = this.db.all<{ id: number; sessionId: string }>(sql, JSON.stringify(ids));
    return new Map(rows.map(({ id, sessionId }) => [id, sessionId]));
  }

  /** For each that is a message, its id among those of the two messages on either side, in order. */
  stretchesAround(ids: number[]): number[][] {
    const side = (comparison: string, order: string): string =>
      `(SELECT json_group_array(id) FROM (SELECT id FROM passages
        WHERE sessionId = p.sessionId AND id ${comparison} p.id AND ${IS_MESSAGE} ORDER BY id ${order} LIMIT 2))`;
    const sql = `SELECT p.id, ${side("<", "DESC")} AS before, ${side(">", "ASC")} AS after
      FROM json_each(?) AS wanted CROSS JOIN passages p ON p.id = wanted.value WHERE ${IS_MESSAGE}`;
    return this.db
      .all<{ id: number; before: string; after: string }>(sql, JSON.stringify(ids))
      .map(({ id, before, after }): number[] =>
        [...JSON.parse(before), id, ...JSON.parse(after)].sort((a, b) => a - b),
      );
  }

  /** Those of a session's latest turn. */
  ofLastTurn(sessionId?: string): Set<number> {
    const sql = `SELECT id FROM passages WHERE sessionId = :sessionId
      AND logId >= (SELECT id FROM log WHERE sessionId = :sessionId AND type = 'user' ORDER BY id DESC LIMIT 1)`;
    return new Set(sessionId ? this.db.all<{ id: number }>(sql, { sessionId }).map(({ id }) => id) : []);
  }

  /** The messages just before and after one. */
  around({ id, sessionId }: Passage): [before?: Passage, after?: Passage] {
    const next = (side: string, order: string): Passage | undefined =>
      this.db.get(
        `SELECT * FROM passage_texts WHERE sessionId = ? AND id ${side} ? AND ${IS_MESSAGE}
         ORDER BY id ${order} LIMIT 1`,
        ...[sessionId, id],
      );
    return [next("<", "DESC"), next(">", "ASC")];
  }

  /** Oldest first. */
  list(kind: Kept, { audience, source }: Collection): Passage[] {
    const sql = `SELECT * FROM passage_texts WHERE ${KEPT} AND source = :source ORDER BY id`;
    return this.db.all(sql, { kind, audience, source });
  }

  has(kind: Kept, { audience, source }: Collection, text: string): boolean {
    const sql = `SELECT 1 FROM passages WHERE ${KEPT} AND source = :source AND text = :text COLLATE NOCASE`;
    return !!this.db.get(sql, { kind, audience, source, text });
  }

  /** Returns false if it is there already. */
  add(kind: Kept, { audience, source, text, atMs = Date.now(), sessionId, outside }: Document): boolean {
    if (this.has(kind, { audience, source }, text)) return false;
    this.db.run(
      "INSERT INTO passages (audience, kind, source, sessionId, text, outside, atMs) VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[audience, kind, source, sessionId, text, outside ? 1 : 0, atMs],
    );
    return true;
  }

  /** Returns whether it was there. */
  remove(kind: Kept, { audience, source }: Collection, text: string): boolean {
    const sql = `DELETE FROM passages WHERE ${KEPT} AND source = :source AND text = :text COLLATE NOCASE`;
    return this.db.run(sql, { kind, audience, source, text }) > 0;
  }

  /** A page of archived entries and documents, newest first. */
  archived(audience: Audience, beforeId = Number.MAX_SAFE_INTEGER, limit = 50): Passage[] {
    const sql = `SELECT id FROM passages INDEXED BY passages_kept
      WHERE logId IS NULL AND audience = ? AND kind IN ('archive', 'document') AND id < ? ORDER BY id DESC LIMIT ?`;
    const ids = this.db.all<{ id: number }>(sql, audience, beforeId, limit).map(({ id }) => id);
    return this.get(ids, audience);
  }
}
