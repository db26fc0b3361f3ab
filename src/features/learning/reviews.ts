import { isOwner } from "../../access/policy.ts";
import { withoutOutsideText } from "../../access/reach.ts";
import { Conversation } from "../../agent/conversation.ts";
import { clip } from "../../agent/room.ts";
import type { CallRecord, Outcome } from "../../agent/run.ts";
import { HOUR_MS } from "../../base/duration.ts";
import { fromStored, type Message, toStored } from "../../base/messages.ts";
import { isRecent } from "../../base/time.ts";
import type { Origin } from "../../store/origin.ts";
import { SKILL } from "../skills/versions.ts";
import { type LearningContext, runReview, TASK_SUMMARY } from "./context.ts";
import { removeCopies, savedEntries } from "./copies.ts";
import { digestOf, type Rereads, turnStarts } from "./digest.ts";
import { say } from "./messages.ts";
import { passwordMask } from "./passwords.ts";
import consolidatePrompt from "./prompts/consolidate.md";
import ownWordsPrompt from "./prompts/own-words.md";
import reviewPrompt from "./prompts/review.md";
import savingPrompt from "./prompts/saving.md";
import { reasonToReview, shapeOf, type TurnFacts } from "./triggers.ts";

const STARTS = "reviews.started";
const LAST_HELD = "reviews.held";
const ENTRY_TOKENS = 600;
const TRANSCRIPT_TOKENS = 12_000;
const TASK_SUMMARY_TOKENS = 150;
const EVICTED_TOKENS = 3000;
const BEST_POOR_RATING = 2;
const FORGET_CALLS = "UPDATE tasks SET unreviewedCalls = 0 WHERE sessionId = ?";
const REREADS = new Map<Message["key"], Rereads>([
  [say.askedToRemember().key, "turn"],
  [say.corrected().key, "turn"],
  [say.ratedPoorly({ score: 1 }).key, "all"],
]);

export const isSkillSaved = ({ name, status }: CallRecord): boolean => name === "skill_manage" && status === "ok";

export interface EndedTurn {
  outcome: Outcome;
  origin: Origin;
  said: string;
  /** The chat's own model, if it has one. */
  model?: string;
}

interface DueReview {
  id: number;
  sessionId: string;
  reason: string;
  origin: string;
  model: string | null;
}

/** Looks back on owners' conversations for what is worth keeping. */
export class Reviews {
  constructor(private readonly app: LearningContext) {}

  /** Counts the turn, and marks its session as due if it sets off a trigger. */
  consider({ outcome, origin, said, model }: EndedTurn): void {
    const { store, settings } = this.app;
    const { db } = store;
    const { sessionId, calls } = outcome;
    const shape = shapeOf(calls);
    const count = (sql: string, value: unknown): number => db.get<{ n: number | null }>(sql, value)?.n ?? 0;
    const facts: TurnFacts = {
      said,
      calls,
      answered: outcome.end === "answered",
      unreviewedCalls:
        calls.length + count("SELECT sum(unreviewedCalls) AS n FROM tasks WHERE sessionId = ?", sessionId),
      timesSeen: count("SELECT count(*) AS n FROM tasks WHERE shape = ?", shape),
      namesOwnSkill: () =>
        store.journey
          .list({ kind: SKILL, sessionId })
          .some(
            ({ subject, status }) => (status === "applied" || status === "pending") && outcome.text.includes(subject),
          ),
      before: () => this.whatCameBefore(sessionId),
    };
    const reason = reasonToReview(facts, settings.config.skills.creation_nudge_interval);
    if (!reason && calls.length === 0) return;
    db.withoutSync(() => {
      if (calls.length > 0) db.run("INSERT INTO tasks VALUES (NULL, ?, ?, ?)", sessionId, shape, calls.length);
      if (reason) this.markDue(sessionId, reason, origin, model);
      if (calls.some(isSkillSaved)) this.countAsReviewed(sessionId);
    });
  }

  /** A turn that saves a skill has done what a review of the work so far would. One that the owner caused stays due. */
  private countAsReviewed(sessionId: string): void {
    const { db } = this.app.store;
    db.run(FORGET_CALLS, sessionId);
    const due = db.get<DueReview>("SELECT * FROM due_reviews WHERE sessionId = ?", sessionId);
    if (due && !REREADS.has(fromStored(due.reason).key)) db.run("DELETE FROM due_reviews WHERE id = ?", due.id);
  }

  /** Marks a poorly rated session as due if it had to do with a skill. Returns whether it did. */
  considerRating(sessionId: string, score: number, origin: Origin): boolean {
    if (score > BEST_POOR_RATING || this.app.skills.ratings.skillsOf(sessionId).length === 0) return false;
    this.markDue(sessionId, say.ratedPoorly({ score }), origin, this.modelOf(sessionId));
    return true;
  }

  private markDue(sessionId: string, reason: Message, origin: Origin, model: string | undefined): void {
    const sql = "INSERT OR REPLACE INTO due_reviews VALUES (NULL, ?, ?, ?, ?)";
    this.app.store.db.run(sql, sessionId, toStored(reason), JSON.stringify(origin), model);
  }

  /** The oldest review that is due. One whose session is in the middle of a turn waits for that to end. */
  next(): DueReview | undefined {
    return this.app.store.db.get(
      `SELECT * FROM due_reviews due WHERE NOT EXISTS (SELECT 1 FROM inbox INDEXED BY inbox_open
         WHERE content IS NOT NULL AND sessionId = due.sessionId) ORDER BY id LIMIT 1`,
    );
  }

  async runDue(): Promise<void> {
    const { store, signal } = this.app;
    for (let due = this.next(); due; due = this.next()) {
      if (this.isUnderHourlyLimit()) await this.review(due);
      if (signal.aborted) return;
      store.db.withoutSync(() => store.db.run("DELETE FROM due_reviews WHERE id = ?", due.id));
    }
    await this.reviewOwnWords();
  }

  /** The chats whose changes to memory have been held back since their owner's words were last read. */
  withHeldMemory(): { sessionId: string; changeId: number }[] {
    const { db, state } = this.app.store;
    return db.all(
      `SELECT chat.id AS sessionId, max(c.id) AS changeId FROM changes c INDEXED BY changes_pending
       JOIN sessions s ON s.id = c.sessionId JOIN sessions chat ON chat.id IN (s.id, s.parentId) AND chat.kind = 'chat'
       WHERE c.status = 'pending' AND c.kind = 'memory' AND c.id > ? GROUP BY chat.id ORDER BY changeId`,
      Number(state.get(LAST_HELD) ?? 0),
    );
  }

  /** What an owner said of themselves need not wait for a yes: a run that reads nothing else saves it clean. */
  private async reviewOwnWords(): Promise<void> {
    const { store, signal } = this.app;
    for (const { sessionId, changeId } of this.withHeldMemory()) {
      if (!this.isUnderHourlyLimit()) return;
      const origin = store.sessions.get(sessionId)?.origin;
      const words = this.ownWords(sessionId);
      if (origin && isOwner(origin) && words) {
        this.countStart();
        const spec = { origin, model: this.modelOf(sessionId), about: { reason: say.ownWords() } };
        const outcome = await runReview(this.app, `${ownWordsPrompt}\n${words}`, spec);
        // Its log holds the owner's messages, which must not outlive the conversation.
        store.db.run("DELETE FROM sessions WHERE id = ?", outcome.sessionId);
      }
      if (signal.aborted) return;
      store.state.set(LAST_HELD, String(changeId));
    }
  }

  /** Summarised messages too, but none that was taken back. */
  private ownWords(sessionId: string): string {
    let messages: { id: number; said: string }[] = [];
    for (const entry of this.app.store.sessions.entries(sessionId)) {
      if (entry.type === "rewind") messages = messages.filter(({ id }) => id < entry.from);
      else if (entry.type === "user" && entry.speaker && !entry.byGuest) messages.push(entry);
    }
    const mask = passwordMask(this.app.store.db, sessionId);
    const words = messages.map(({ said }) => mask(withoutOutsideText(said)).trim()).filter(Boolean);
    return clip(words.map((said) => `User: ${clip(said, ENTRY_TOKENS)}`).join("\n"), TRANSCRIPT_TOKENS);
  }

  /** Has a model tidy a memory that keeps overflowing. */
  async consolidate(origin: Origin): Promise<void> {
    const evicted = this.isUnderHourlyLimit() ? this.app.memory.takeNewlyArchived(origin.audience) : [];
    if (evicted.length === 0) return;
    this.countStart();
    const lines = evicted.map(({ source, text }) => `- (${source}) ${text}`).join("\n");
    await runReview(this.app, `${consolidatePrompt}\n${clip(lines, EVICTED_TOKENS)}`, {
      origin,
      about: { reason: say.consolidated() },
      outside: evicted.some(({ outside }) => outside),
    });
  }

  private async review({ sessionId, model, ...due }: DueReview): Promise<void> {
    const { store, memory } = this.app;
    const origin = JSON.parse(due.origin) as Origin;
    const reason = fromStored(due.reason);
    this.countStart();
    store.db.withoutSync(() => store.db.run(FORGET_CALLS, sessionId));
    const digest = digestOf(this.app, sessionId, origin.audience, REREADS.get(reason.key) ?? "nothing");
    const prompt = [reviewPrompt, savingPrompt, `Why now: ${reason}.\n`, digest.text].join("\n");
    const isWaiting = (): boolean => store.journey.list({ kind: SKILL, sessionId, limit: 1 })[0]?.status === "pending";
    const outcome = await runReview(this.app, prompt, {
      origin,
      model: model ?? undefined,
      about: { reason, sessionId },
      // Its log holds much of the conversation, and so is deleted with it.
      startedBy: sessionId,
      read: store.sessions.sources(sessionId),
      // What else the session put in memory may repeat the skill in other words, which only the model can tell.
      // While the skill waits, memory has the only copy.
      isDone: (calls) =>
        calls.some(isSkillSaved) &&
        calls.every(({ status }) => status === "ok") &&
        (isWaiting() ||
          savedEntries(this.app, sessionId).every((entry) => entry.copyOf || entry.sessionId !== sessionId)),
    });
    if (outcome.end === "answered")
      store.db.run("UPDATE sessions SET reviewedId = ? WHERE id = ?", digest.upToId, sessionId);
    if (outcome.calls.some(isSkillSaved)) removeCopies(this.app, sessionId, origin);
    const hasSaved = outcome.calls.some(({ name, status }) => status === "ok" && /^(skill_manage|memory)$/.test(name));
    if (outcome.end !== "answered" || hasSaved || /nothing to save\W*$|^\W*nothing to save/i.test(outcome.text)) return;
    if (!store.sessions.get(sessionId)) return;
    const text = clip(outcome.text, TASK_SUMMARY_TOKENS);
    memory.archive({ audience: origin.audience, source: TASK_SUMMARY, text, sessionId, outside: outcome.outside });
  }

  private modelOf(sessionId: string): string | undefined {
    return new Conversation(this.app.store.sessions, sessionId).prefix?.model;
  }

  private whatCameBefore(sessionId: string): ReturnType<TurnFacts["before"]> {
    const { spoken } = new Conversation(this.app.store.sessions, sessionId);
    const turns = turnStarts(spoken);
    if (turns.length < 2) return "nothing";
    const previous = spoken.slice(turns.at(-2), turns.at(-1));
    const isWork = previous.some((entry) =>
      entry.type === "user" ? entry.said.startsWith("/") : entry.type === "result",
    );
    return isWork ? "work" : "talk";
  }

  private recentStarts(): number[] {
    const starts = JSON.parse(this.app.store.state.get(STARTS) ?? "[]") as number[];
    return starts.filter((atMs) => isRecent(atMs, HOUR_MS));
  }

  private isUnderHourlyLimit(): boolean {
    const { learn, reviews_per_hour } = this.app.settings.config.skills;
    return learn && this.recentStarts().length < reviews_per_hour;
  }

  private countStart(): void {
    const { db, state } = this.app.store;
    db.withoutSync(() => state.set(STARTS, JSON.stringify([...this.recentStarts(), Date.now()])));
  }
}
