// Puts in order what a query matched. An answer seldom repeats the words of its question, so messages lend their words
// to those beside them. bench/recall measures what the weights do.
import type { Audience } from "../../store/origin.ts";
import type { Match } from "./matching.ts";
import type { Passage, Passages } from "./passages.ts";
import type { Recollection } from "./recall/recaller.ts";
import { fold } from "./terms.ts";

/** So many of the best matches count towards their sessions' scores, and so many of those are read. */
const MATCHES = 500;
const CANDIDATES = 30;
/** What has less than this share of the best match's words, lent ones included, is noise. */
const WEAKEST_SHARE = 0.2;
const LENT = { byQuestion: 0.7, byPrevious: 0.35, byOthers: 0.3 };
const LENT_MEANING = 0.5;
const SESSION_WEIGHT = 0.3;
const KIND_WEIGHTS: Partial<Record<Passage["kind"], number>> = { result: 0.7, memory: 1.1, archive: 1.1 };
/** Of reciprocal rank fusion: the lower, the more a first place in one ranking counts against agreement of both. */
const FUSION_OFFSET = 30;
/** So many sessions get a place before any gets a second, if they match equally. */
const LEADING_SESSIONS = 10;

interface Clues {
  text: string;
  words: Match[];
  dates: Match[];
  /** The nearest in meaning first. */
  recalled: Recollection[];
  leftOut: Set<number>;
  /** How many matches are wanted, if more than fill one result. */
  limit?: number;
}

export interface Found extends Recollection {
  /** False if it is only beside a match. */
  isMatch: boolean;
  /** The message before it. */
  previousId?: number;
}

type Scores = Map<number, number>;

/** The best first, and of equals the newest. */
export function rank(clues: Clues, passages: Passages, audience: Audience): Found[] {
  const own = scoreAlone(clues);
  const matches = bestFirst(own).slice(0, MATCHES);
  const sessions = passages.sessionsOf(matches);
  const most = own.get(matches[0] ?? 0);
  /** The first in each session of those that match as well as any. */
  const leaders = (ids: number[]): number[] =>
    firstOfEach(
      ids.filter((id) => own.get(id) === most),
      (id) => sessions.get(id) ?? id,
    ).slice(0, LEADING_SESSIONS);
  const meant = clues.recalled.flatMap(({ passage }) => (passage && !clues.leftOut.has(passage.id) ? passage.id : []));
  const candidates = [
    ...new Set([...leaders(matches), ...matches.slice(0, Math.max(CANDIDATES, clues.limit ?? 0)), ...meant]),
  ];
  const talk = new Talk(passages, audience, candidates, clues.leftOut);

  const byWords = bestFirst(scoreInContext(clues, talk, scoreSessions(clues.words, sessions)));
  const nearness = reciprocalRanks(meant);
  const byMeaning = bestFirst(
    talk.score(({ id }) => (nearness.get(id) ?? 0) + LENT_MEANING * talk.lentTo(id, (from) => nearness.get(from) ?? 0)),
  );
  const rankings = [[...new Set([...leaders(byWords), ...byWords])], byMeaning].map(reciprocalRanks);
  const fused = talk.score(({ id }) => sum(rankings, (ranking) => ranking.get(id) ?? 0));

  const fromService = clues.recalled
    .filter(({ passage }) => !passage)
    .map(({ text }, place) => ({ text, isMatch: true, score: reciprocal(place) }));
  const stored = [...talk.passages.values()].flatMap((passage) => {
    const { id, text } = passage;
    const [score, isMatch] = [fused.get(id), own.has(id) || nearness.has(id)];
    return score ? { text, passage, isMatch, previousId: talk.previous.get(id), score } : [];
  });
  return withRepeatsLast([...stored, ...fromService].sort((a, b) => b.score - a.score));
}

/** Some passages, with the messages around them. */
class Talk {
  readonly passages: Map<number, Passage>;
  readonly previous = new Map<number | undefined, number>();
  private readonly next = new Map<number | undefined, number>();

  constructor(passages: Passages, audience: Audience, ids: number[], leftOut: Set<number>) {
    const stretches = passages.stretchesAround(ids);
    for (const stretch of stretches)
      stretch.reduce((before, after) => {
        this.previous.set(after, before);
        this.next.set(before, after);
        return after;
      });
    const wanted = [...new Set([...ids, ...stretches.flat()])].filter((id) => !leftOut.has(id));
    this.passages = new Map(passages.get(wanted, audience).map((passage) => [passage.id, passage]));
  }

  /** Without those that score nothing. */
  score(scoreOf: (passage: Passage) => number): Scores {
    const scores: Scores = new Map();
    for (const passage of this.passages.values()) {
      const score = passage.text && scoreOf(passage);
      if (score) scores.set(passage.id, score);
    }
    return scores;
  }

  /** A message's share of what its neighbours have. */
  lentTo(id: number, has: (id: number) => number): number {
    const [previous, next] = [this.previous.get(id), this.next.get(id)];
    const of = (other?: number): number => (other && this.passages.has(other) ? has(other) : 0);
    const isAnswer = of(previous) > 0 && /[?？]/.test(this.passages.get(previous ?? 0)?.text.slice(-300) ?? "");
    const others = of(next) + of(this.previous.get(previous)) + of(this.next.get(next));
    return (isAnswer ? LENT.byQuestion : LENT.byPrevious) * of(previous) + LENT.byOthers * others;
  }
}

function scoreAlone({ words, dates, leftOut }: Clues): Scores {
  const scores: Scores = new Map();
  for (const { ids, rarity } of [...words, ...dates])
    for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + rarity);
  for (const id of leftOut) scores.delete(id);
  return scores;
}

function scoreInContext({ text, words, dates }: Clues, talk: Talk, sessions: Map<string | null, number>): Scores {
  const literal = fold(text);
  const scores = talk.score(({ id }) => {
    const held = (ids: Set<number>): number => Number(ids.has(id)) + talk.lentTo(id, (from) => Number(ids.has(from)));
    return (
      sum(words, ({ ids, rarity }) => rarity * saturated(held(ids))) +
      sum(dates, ({ ids, rarity }) => (ids.has(id) ? rarity : 0))
    );
  });
  const [best, bestSession] = [Math.max(...scores.values()), Math.max(1e-9, ...sessions.values())];
  return talk.score(({ id, kind, text, sessionId }) => {
    const share = (scores.get(id) ?? 0) / best;
    if (!(share >= WEAKEST_SHARE)) return 0;
    // A note or a document is its own session.
    const context = sessionId ? (sessions.get(sessionId) ?? 0) / bestSession : share;
    const isLiteral = words.every(({ ids }) => ids.has(id)) && fold(text.slice(0, 4000)).includes(literal);
    const weight = (KIND_WEIGHTS[kind] ?? 1) * (isLiteral ? 1.5 : 1);
    // A long text holds many words by chance.
    return ((share + SESSION_WEIGHT * context) * weight) / Math.log10(1000 + Math.max(text.length, 300));
  });
}

/** BM25 without lengths, with a session as the document. */
function scoreSessions(words: Match[], sessions: Map<number, string>): Map<string | null, number> {
  const scores = new Map<string | null, number>();
  for (const { ids, rarity } of words) {
    const counts = new Map<string, number>();
    for (const [id, session] of sessions) if (ids.has(id)) counts.set(session, (counts.get(session) ?? 0) + 1);
    for (const [session, count] of counts) scores.set(session, (scores.get(session) ?? 0) + rarity * saturated(count));
  }
  return scores;
}

/** A text counts once in a session. One that is in very many, as a job's report may be, makes way for the rest. */
function withRepeatsLast(found: Found[]): Found[] {
  const sessionsByText = new Map<string, Set<unknown>>();
  const [first, last]: [Found[], Found[]] = [[], []];
  for (const each of found) {
    const sessions = sessionsByText.get(each.text) ?? new Set();
    const session = each.passage?.sessionId ?? null;
    if (sessions.has(session)) continue;
    sessionsByText.set(each.text, sessions.add(session));
    (sessions.size > LEADING_SESSIONS ? last : first).push(each);
  }
  return [...first, ...last];
}

function firstOfEach(ids: number[], groupOf: (id: number) => unknown): number[] {
  const seen = new Set<unknown>();
  return ids.filter((id) => !seen.has(groupOf(id)) && seen.add(groupOf(id)));
}

/** BM25's curve: 1 for one occurrence, and never over 2.2. */
const saturated = (count: number): number => (2.2 * count) / (count + 1.2);
const reciprocal = (place: number): number => 1 / (FUSION_OFFSET + place + 1);
const reciprocalRanks = (ids: number[]): Scores => new Map(ids.map((id, place) => [id, reciprocal(place)]));
const bestFirst = (scores: Scores): number[] =>
  [...scores].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([id]) => id);
const sum = <Item>(items: Item[], amountOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);
