// FTS5's own bm25() reads every row that holds a term, which for a common word in a long history takes seconds.
// This reads a bounded number of rows for each term, and gives the same measure to rank by: how rare the term is.
import { setImmediate } from "node:timers/promises";
import { DAY_MS } from "../../base/duration.ts";
import type { Database } from "../../store/database.ts";
import type { Audience } from "../../store/origin.ts";
import type { Span } from "./dates.ts";
import { audienceWord } from "./indexer.ts";
import { toPhrase } from "./terms.ts";

const ROWS_PER_TERM = 500;
/** So few that narrowing them down further is not worth another pass. */
const FEW_ROWS = 8;
const ROWS_SCANNED = 5000;
const ROWS_PER_DATE = 2000;

/** The passages that hold a word of a query, or fall on its date. */
export interface Match {
  ids: Set<number>;
  rarity: number;
}

interface Term extends Match {
  phrase: string;
  /** More rows hold it than were read. */
  common: boolean;
  share: number;
}

/** The audience's passages that hold each term. A common one is also looked for on the first of the `dates`. */
export async function matchTerms(db: Database, words: string[], dates: Match[], audience: Audience): Promise<Match[]> {
  const total = countPassages(db);
  const newest = async (
    expression: string,
    limit: number,
    expectedRows = Infinity,
    lastId = total,
  ): Promise<number[]> => {
    await setImmediate();
    // FTS5 reads forwards twice as fast, so it goes backwards only where it can stop early. The plus makes SQLite sort.
    const order = expectedRows > 2 * limit ? "rowid" : "+rowid";
    const sql = `SELECT rowid AS id FROM passage_index WHERE passage_index MATCH ? AND rowid <= ? ORDER BY ${order} DESC LIMIT ?`;
    const match = `words : (${expression}) AND audience : "${audienceWord(audience)}"`;
    return db.all<{ id: number }>(sql, match, BigInt(lastId), limit).map(({ id }) => id);
  };

  const terms: Term[] = [];
  for (const phrase of words.map(toPhrase)) {
    const ids = await newest(phrase, ROWS_PER_TERM);
    const common = ids.length === ROWS_PER_TERM;
    // A common term's share of all rows is judged by how far back its newest rows reach.
    const share = ids.length / (common ? total - (ids.at(-1) ?? 0) + 1 : total);
    if (ids.length > 0) terms.push({ phrase, ids: new Set(ids), common, share, rarity: Math.log(1 + 1 / share) });
  }
  terms.sort((a, b) => b.rarity - a.rarity);

  // Older rows matter where terms meet: a common one with any rare one, and the rarest common ones with each other.
  const common = terms.filter((term) => term.common);
  const anyRare = terms.flatMap((term) => (term.common ? [] : term.phrase)).join(" OR ");
  for (const { phrase, ids } of anyRare ? common : [])
    for (const id of await newest(`(${anyRare}) AND ${phrase}`, words.length * ROWS_PER_TERM, 0)) ids.add(id);
  for (let count = 2; count <= common.length; count++) {
    const together = common.slice(0, count);
    const expectedRows = together.reduce((rows, { share }) => rows * share, total);
    const ids = await newest(together.map(({ phrase }) => phrase).join(" AND "), ROWS_PER_TERM / 5, expectedRows);
    for (const term of together) for (const id of ids) term.ids.add(id);
    if (ids.length < FEW_ROWS) break;
  }

  for (const date of dates.slice(0, 1))
    for (const { phrase, ids } of common)
      for (const id of await newest(phrase, ROWS_PER_TERM, Infinity, Math.max(...date.ids))) ids.add(id);
  return terms;
}

/** Punctuation and emoji are not indexed, so a query of nothing else is looked for in the latest passages alone. */
export function matchText(db: Database, text: string, audience: Audience): Match {
  const sql = `SELECT id FROM passage_texts
    WHERE id > (SELECT max(id) FROM passages) - ? AND audience = ? AND kind != 'result' AND instr(text, ?)`;
  return { ids: new Set(db.all<{ id: number }>(sql, ROWS_SCANNED, audience, text).map(({ id }) => id)), rarity: 1 };
}

/** What was said within the spans, and what near them: people tell of a day on its eve, and in the week after. */
export function matchDates(db: Database, spans: Span[], audience: Audience): Match[] {
  const sql = "SELECT id FROM passages WHERE atMs >= ? AND atMs < ? AND audience = ? ORDER BY atMs DESC LIMIT ?";
  const within = (beforeMs: number, afterMs: number): Match => {
    const ids = new Set<number>();
    for (const [from, to] of spans) {
      const rows = db.all<{ id: number }>(sql, from - beforeMs, to + afterMs, audience, ROWS_PER_DATE - ids.size);
      for (const { id } of rows) ids.add(id);
    }
    return { ids, rarity: Math.log(1 + countPassages(db) / ids.size) };
  };
  return [within(0, 0), within(DAY_MS, 7 * DAY_MS)].filter(({ ids }) => ids.size > 0);
}

const countPassages = (db: Database): number =>
  db.get<{ id: number | null }>("SELECT max(id) AS id FROM passages")?.id ?? 0;
