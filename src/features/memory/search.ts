import { setImmediate } from "node:timers/promises";
import { formatAddress } from "../../../channels/address.ts";
import { UserError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { Indexer } from "./indexer.ts";
import type { Memory } from "./memory.ts";
import { say } from "./messages.ts";
import type { Passage } from "./passages.ts";
import { rankByTerms, scanForText } from "./ranking.ts";
import type { Recall } from "./recall/recall.ts";
import type { Recollection } from "./recall/recaller.ts";
import { excerpt, fold, termsOf } from "./terms.ts";

const LONGEST_QUERY = 2000;
const CANDIDATES = 100;
const HIT_CHARS = 600;
const CONTEXT_CHARS = 240;
/** Hits that score less than this share of the best are noise. */
const WEAKEST_SHARE = 0.3;
/** Of reciprocal rank fusion: the lower, the more a first place in one ranking counts against agreement of both. */
const FUSION_OFFSET = 10;
const KIND_WEIGHTS: Partial<Record<Passage["kind"], number>> = { result: 0.7, memory: 1.1, archive: 1.1 };

export interface Query {
  text: string;
  audience: Audience;
  signal: AbortSignal;
  limit?: number;
  /** The session that asks. Its turn in progress, which holds the question, is left out. */
  sessionId?: string;
  /** How long to wait for history that is not indexed yet. By default, until it is. */
  indexTimeoutMs?: number;
}

export interface Hit {
  /** `recalled` comes from mem0 or Honcho. */
  kind: Passage["kind"] | "recalled";
  text: string;
  atMs: number | null;
  /** A chat's address, or the name of a file, document or service. */
  source: string | null;
  sessionId: string | null;
  title: string | null;
  before?: { kind: string; text: string };
  after?: { kind: string; text: string };
  outside: boolean;
}

/** Finds things in one audience's history, memory and archive: by their words, and by meaning where that is set up. */
export class Search {
  readonly indexer: Indexer;

  constructor(
    private readonly store: Store,
    private readonly memory: Memory,
    private readonly recall: Recall,
  ) {
    this.indexer = new Indexer(store);
  }

  /** `complete` is false while some history is still to be indexed. */
  async find(query: Query): Promise<{ hits: Hit[]; complete: boolean }> {
    const { audience, signal, limit = 8 } = query;
    const text = query.text.trim();
    if (text.length > LONGEST_QUERY) throw new UserError(say.queryTooLong({ most: LONGEST_QUERY }));
    if (!text) return { hits: [], complete: true };
    this.memory.noticeEdits([audience]);
    const complete = await this.indexer.catchUp(signal, query.indexTimeoutMs);
    const terms = termsOf(text);
    const rankings = await Promise.all([
      this.byWords(text, terms, audience),
      this.recall.search(text, audience, signal),
    ]);
    signal.throwIfAborted();
    const turnStart = this.turnStart(query.sessionId);
    const isPast = ({ passage }: Recollection): boolean =>
      !passage || passage.sessionId !== query.sessionId || (passage.logId ?? 0) < turnStart;
    const best = fuse(rankings.map((ranking) => ranking.filter(isPast))).slice(0, limit);
    const hits: Hit[] = [];
    for (const found of best) {
      // Finding the place in a very long message takes a while, and other chats wait.
      await setImmediate();
      hits.push(this.toHit(found, terms));
    }
    return { hits, complete };
  }

  private async byWords(text: string, terms: string[], audience: Audience): Promise<Recollection[]> {
    const { db } = this.store;
    const ranked = terms.length > 0 ? await rankByTerms(db, terms, audience) : scanForText(db, text, audience);
    const floor = (ranked[0]?.score ?? 0) * WEAKEST_SHARE;
    const candidates = ranked.slice(0, CANDIDATES).filter(({ score }) => score >= floor);
    const scores = new Map(candidates.map(({ id, score }) => [id, score]));
    const literal = fold(text);
    const weigh = ({ id, kind, text }: Passage): number =>
      ((scores.get(id) ?? 0) * (KIND_WEIGHTS[kind] ?? 1) * (fold(text.slice(0, 4000)).includes(literal) ? 1.5 : 1)) /
      // A long text holds many words by chance.
      Math.log10(1000 + Math.max(text.length, 300));
    return this.memory.passages
      .get([...scores.keys()], audience)
      .map((passage) => ({ passage, text: passage.text, weight: weigh(passage) }))
      .sort((a, b) => b.weight - a.weight || b.passage.atMs - a.passage.atMs);
  }

  private turnStart(sessionId?: string): number {
    const sql = "SELECT id FROM log WHERE sessionId = ? AND type = 'user' ORDER BY id DESC LIMIT 1";
    return this.store.db.get<{ id: number }>(sql, sessionId)?.id ?? Infinity;
  }

  private toHit({ text, passage }: Recollection, terms: string[]): Hit {
    const session = this.store.sessions.get(passage?.sessionId ?? null);
    const neighbours = passage?.logId ? this.memory.passages.around(passage) : [];
    const [before, after] = neighbours.map((one) => one && { kind: one.kind, text: shorten(one.text, CONTEXT_CHARS) });
    return {
      kind: passage?.kind ?? "recalled",
      text: excerpt(text, terms, HIT_CHARS),
      atMs: passage?.atMs ?? null,
      source: passage?.source ?? (session ? formatAddress(session.origin) : null),
      sessionId: session?.id ?? null,
      title: session?.title ?? null,
      before,
      after,
      outside: passage?.outside === 1,
    };
  }
}

/** Merges rankings. A text that was said many times counts once, in its best place. */
function fuse(rankings: Recollection[][]): Recollection[] {
  const merged = new Map<string, { found: Recollection; score: number }>();
  for (const ranking of rankings) {
    const seen = new Set<string>();
    for (const found of ranking) {
      if (seen.has(found.text)) continue;
      const entry = merged.get(found.text) ?? { found, score: 0 };
      entry.score += 1 / (FUSION_OFFSET + seen.add(found.text).size);
      merged.set(found.text, entry);
    }
  }
  return [...merged.values()].sort((a, b) => b.score - a.score).map(({ found }) => found);
}

export function formatHit(hit: Hit, timeZone: string): string {
  const heading = [
    hit.atMs !== null && formatTime(hit.atMs, timeZone),
    hit.source,
    hit.sessionId && `session ${hit.sessionId}`,
    hit.title && shorten(hit.title, 80),
  ].filter(Boolean);
  const lines = [hit.before, hit, hit.after].flatMap((part) =>
    part ? `${part === hit ? ">" : " "} ${part.kind}: ${part.text}` : [],
  );
  return [...(heading.length > 0 ? [`[${heading.join(" · ")}]`] : []), ...lines].join("\n");
}
