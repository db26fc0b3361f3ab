// FTS5's own bm25() reads every row that holds a term, which for a common word in a long history takes seconds.
// This reads a bounded number of rows for each term, and ranks by the same measure: how rare the matched terms are.
import { setImmediate } from "node:timers/promises";
import type { Database } from "../../store/database.ts";
import type { Audience } from "../../store/origin.ts";
import { audienceWord } from "./indexer.ts";
import { toPhrase } from "./terms.ts";

const ROWS_PER_TERM = 500;
/** So few that narrowing them down further is not worth another pass. */
const FEW_ROWS = 8;
const ROWS_SCANNED = 5000;

interface Term {
  phrase: string;
  ids: Set<number>;
  /** More rows hold it than were read. */
  common: boolean;
  share: number;
  rarity: number;
}

export interface Scored {
  id: number;
  score: number;
}

/** The audience's passages that hold any of the terms: the best first, and of equals the newest. */
export async function rankByTerms(db: Database, words: string[], audience: Audience): Promise<Scored[]> {
  const newest = async (expression: string, limit: number, expectedRows = Infinity): Promise<number[]> => {
    await setImmediate();
    // FTS5 reads forwards twice as fast, so it goes backwards only where it can stop early. The plus makes SQLite sort.
    const order = expectedRows > 2 * limit ? "rowid" : "+rowid";
    const sql = `SELECT rowid AS id FROM passage_index WHERE passage_index MATCH ? ORDER BY ${order} DESC LIMIT ?`;
    const match = `words : (${expression}) AND audience : "${audienceWord(audience)}"`;
    return db.all<{ id: number }>(sql, match, limit).map(({ id }) => id);
  };
  const total = db.get<{ id: number | null }>("SELECT max(id) AS id FROM passages")?.id ?? 0;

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

  const scores = new Map<number, number>();
  for (const { ids, rarity } of terms) for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + rarity);
  return [...scores].map(([id, score]) => ({ id, score })).sort((a, b) => b.score - a.score || b.id - a.id);
}

/** Punctuation and emoji are not indexed, so a query of nothing else is looked for in the latest passages alone. */
export function scanForText(db: Database, text: string, audience: Audience): Scored[] {
  const sql = `SELECT id, 1 AS score FROM passage_texts
    WHERE id > (SELECT max(id) FROM passages) - ? AND audience = ? AND kind != 'result' AND instr(text, ?) ORDER BY id DESC`;
  return db.all(sql, ROWS_SCANNED, audience, text);
}
