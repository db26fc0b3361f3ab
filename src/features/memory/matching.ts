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
const ALL_IDS: IdRange = [0, Number.MAX_SAFE_INTEGER];

type IdRange = [first: number, last: number];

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
  const index = new AudienceIndex(db, audience);
  const terms: Term[] = [];
  for (const phrase of words.map(toPhrase)) {
    const ids = await index.newest(phrase, { limit: ROWS_PER_TERM });
    const common = ids.length === ROWS_PER_TERM;
    // A common term's share of all rows is judged by how far back its newest rows reach.
    const share = ids.length / (common ? total - Math.min(...ids) + 1 : total);
    if (ids.length > 0) terms.push({ phrase, ids: new Set(ids), common, share, rarity: Math.log(1 + 1 / share) });
  }
  terms.sort((a, b) => b.rarity - a.rarity);

  // Older rows matter where terms meet: a common one with any rare one, and the rarest common ones with each other.
  const common = terms.filter((term) => term.common);
  const anyRare = terms.flatMap((term) => (term.common ? [] : term.phrase)).join(" OR ");
  const withRare = { limit: words.length * ROWS_PER_TERM, expectedRows: 0 };
  for (const { phrase, ids } of anyRare ? common : [])
    for (const id of await index.newestFew(`(${anyRare}) AND ${phrase}`, withRare)) ids.add(id);
  for (let count = 2; count <= common.length; count++) {
    const together = common.slice(0, count);
    const expectedRows = together.reduce((rows, { share }) => rows * share, total);
    const expression = together.map(({ phrase }) => phrase).join(" AND ");
    const ids = await index.newestFew(expression, { limit: ROWS_PER_TERM / 5, expectedRows });
    for (const term of together) for (const id of ids) term.ids.add(id);
    if (ids.length < FEW_ROWS) break;
  }

  for (const date of dates.slice(0, 1)) {
    const onDate: Reading = { limit: ROWS_PER_TERM, between: [Math.min(...date.ids), Math.max(...date.ids)] };
    for (const { phrase, ids } of common) for (const id of await index.newestFew(phrase, onDate)) ids.add(id);
  }
  return terms;
}

interface Reading {
  limit: number;
  expectedRows?: number;
  between?: IdRange;
}

/** The newest of one audience's passages that match an expression. */
class AudienceIndex {
  constructor(
    private readonly db: Database,
    private readonly audience: Audience,
  ) {}

  newest(expression: string, reading: Reading): Promise<number[]> {
    return this.read(`words : (${expression}) AND audience : "${audienceWord(this.audience)}"`, reading);
  }

  /**
   * For few rows, or rows close together. Asking the index for the audience triples its time, so each row's is looked
   * up, unless most turn out to be other audiences'.
   */
  async newestFew(expression: string, reading: Reading): Promise<number[]> {
    const all = await this.read(`words : (${expression})`, reading);
    const sql = "SELECT p.id FROM json_each(?) AS found CROSS JOIN passages p ON p.id = found.value WHERE audience = ?";
    const own = idsOf(this.db, sql, JSON.stringify(all), this.audience);
    return all.length < reading.limit || own.length > all.length / 2 ? own : this.newest(expression, reading);
  }

  private async read(match: string, { limit, expectedRows = Infinity, between = ALL_IDS }: Reading): Promise<number[]> {
    await setImmediate();
    // FTS5 reads forwards twice as fast, so it goes backwards only where it can stop early. The plus makes SQLite sort.
    const order = expectedRows > 2 * limit ? "rowid" : "+rowid";
    const sql = `SELECT rowid AS id FROM passage_index WHERE passage_index MATCH ? AND rowid BETWEEN ? AND ?
      ORDER BY ${order} DESC LIMIT ?`;
    return idsOf(this.db, sql, match, ...between.map(BigInt), limit);
  }
}

/** Punctuation and emoji are not indexed, so a query of nothing else is looked for in the latest passages alone. */
export function matchText(db: Database, text: string, audience: Audience): Match {
  const sql = `SELECT id FROM passage_texts
    WHERE id > (SELECT max(id) FROM passages) - ? AND audience = ? AND kind != 'result' AND instr(text, ?)`;
  return { ids: new Set(idsOf(db, sql, ROWS_SCANNED, audience, text)), rarity: 1 };
}

/** What was said within the spans, and what near them: people tell of a day on its eve, and in the week after. */
export function matchDates(db: Database, spans: Span[], audience: Audience): Match[] {
  const sql = "SELECT id FROM passages WHERE atMs >= ? AND atMs < ? AND audience = ? ORDER BY atMs DESC LIMIT ?";
  const within = (beforeMs: number, afterMs: number): Match => {
    const ids = new Set<number>();
    for (const [from, to] of spans)
      for (const id of idsOf(db, sql, from - beforeMs, to + afterMs, audience, ROWS_PER_DATE - ids.size)) ids.add(id);
    return { ids, rarity: Math.log(1 + countPassages(db) / ids.size) };
  };
  return [within(0, 0), within(DAY_MS, 7 * DAY_MS)].filter(({ ids }) => ids.size > 0);
}

const countPassages = (db: Database): number =>
  db.get<{ id: number | null }>("SELECT max(id) AS id FROM passages")?.id ?? 0;

/** In no fixed order. One array is far quicker to fetch than a row for each. */
const idsOf = (db: Database, sql: string, ...values: unknown[]): number[] =>
  JSON.parse(db.get<{ ids: string }>(`SELECT json_group_array(id) AS ids FROM (${sql})`, ...values)?.ids ?? "[]");
