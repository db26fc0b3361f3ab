import { setImmediate } from "node:timers/promises";
import { formatAddress } from "../../../channels/address.ts";
import { UserError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { fromWall, toWall, zoneNamed } from "../../base/zones.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { datesIn, type Span } from "./dates.ts";
import { CONTEXT_CHARS, HIT_CHARS } from "./digest.ts";
import { Indexer } from "./indexer.ts";
import { matchDates, matchTerms, matchText } from "./matching.ts";
import type { Memory } from "./memory.ts";
import { say } from "./messages.ts";
import type { Passage } from "./passages.ts";
import { type Found, rank } from "./ranking.ts";
import type { Recall } from "./recall/recall.ts";
import type { Recollection } from "./recall/recaller.ts";
import { excerpt, termsOf } from "./terms.ts";

const LONGEST_QUERY = 2000;

export interface Query {
  text: string;
  audience: Audience;
  signal: AbortSignal;
  limit?: number;
  /** In which its dates are meant. By default, that of the settings. */
  timezone?: string;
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
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly memory: Memory,
    private readonly recall: Recall,
  ) {
    this.indexer = new Indexer(store);
  }

  /** What matches by itself, each with the messages beside it. `complete` is false while history is still to be indexed. */
  async find(query: Query): Promise<{ hits: Hit[]; complete: boolean }> {
    const { found, terms, complete } = await this.rank(query);
    const hits: Hit[] = [];
    for (const each of found.filter(({ isMatch }) => isMatch).slice(0, query.limit ?? 8)) {
      // Finding the place in a very long message takes a while, and other chats wait.
      await setImmediate();
      hits.push(this.toHit(each, terms));
    }
    return { hits, complete };
  }

  /** All that bears on the query, the best first. */
  async rank(query: Query): Promise<{ found: Found[]; terms: string[]; complete: boolean }> {
    const { audience, signal } = query;
    const { db } = this.store;
    const { passages } = this.memory;
    const text = query.text.trim();
    if (text.length > LONGEST_QUERY) throw new UserError(say.queryTooLong({ most: LONGEST_QUERY }));
    if (!text) return { found: [], terms: [], complete: true };
    this.memory.noticeEdits([audience]);
    const complete = await this.indexer.catchUp(signal, query.indexTimeoutMs);
    const { spans, words: undated } = readDates(text, query.timezone ?? this.settings.config.timezone);
    const dates = matchDates(db, spans, audience);
    const terms = termsOf(dates.length > 0 ? undated : text);
    const [words, recalled] = await Promise.all([
      terms.length > 0 ? matchTerms(db, terms, dates, audience) : [matchText(db, text, audience)],
      this.recall.search(text, audience, signal),
    ]);
    signal.throwIfAborted();
    const leftOut = passages.ofLastTurn(query.sessionId);
    return {
      found: rank({ text, words, dates, recalled, leftOut, limit: query.limit }, passages, audience),
      terms,
      complete,
    };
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

function readDates(text: string, timezone: string): { spans: Span[]; words: string } {
  const zone = zoneNamed(timezone);
  const { spans, words } = datesIn(text, toWall(Date.now(), zone));
  return { spans: spans.map(([from, to]) => [fromWall(from, zone), fromWall(to, zone)]), words };
}
