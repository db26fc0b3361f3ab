import { isOwner } from "../../access/policy.ts";
import { pause } from "../../base/abort.ts";
import { DAY_MS, toMs } from "../../base/duration.ts";
import { explainFailure } from "../../store/database.ts";
import type { Origin } from "../../store/origin.ts";
import type { LearningContext } from "./context.ts";
import { removeCopies } from "./copies.ts";
import { type EndedTurn, isSkillSaved, Reviews } from "./reviews.ts";
import { describeSession, summariseDays } from "./summaries.ts";
import { keepUpSkills } from "./upkeep.ts";

/** Long enough for `limpet chat -q` to exit, and not pay for a review that it would cut off. */
const SETTLE_MS = 500;
const FIRST_UPKEEP_MS = 600_000;
const UPKEEP_EVERY_MS = DAY_MS / 4;

/** All that Limpet does in the background to learn, one thing at a time. No failure of it reaches a chat. */
export class Learning {
  private readonly reviews: Reviews;
  private queue: Promise<void> = Promise.resolve();

  constructor(private readonly app: LearningContext) {
    this.reviews = new Reviews(app);
  }

  /** `sent` resolves once the reply has gone out, or has failed to. */
  turnEnded(turn: EndedTurn, sent: () => Promise<void>): void {
    const { settings, signal } = this.app;
    const learns = isOwner(turn.origin) && settings.config.skills.learn;
    const hasRemembered = learns && turn.outcome.calls.some(({ name }) => name === "memory");
    void this.logFailure(async () => {
      if (learns) this.reviews.consider(turn);
      if (learns && turn.outcome.calls.some(isSkillSaved)) removeCopies(this.app, turn.outcome.sessionId, turn.origin);
      if (!hasRemembered && !this.reviews.next() && this.reviews.withHeldMemory().length === 0) return;
      await sent();
      await pause(SETTLE_MS, signal);
      this.enqueue(() => this.reviews.runDue());
      if (hasRemembered) this.enqueue(() => this.reviews.consolidate(turn.origin));
    });
  }

  rated(sessionId: string, score: number, origin: Origin, sent: () => Promise<void>): void {
    void this.logFailure(async () => {
      if (!isOwner(origin) || !this.reviews.considerRating(sessionId, score, origin)) return;
      await pause(SETTLE_MS, this.app.signal);
      await sent();
      this.enqueue(() => this.reviews.runDue());
    });
  }

  sessionEnded(sessionId: string): void {
    void this.logFailure(() => {
      const improve = describeSession(this.app, sessionId);
      if (improve) this.enqueue(improve);
    });
  }

  /** Takes up reviews that a restart cut off, and runs the upkeep until shutdown. */
  async run(): Promise<void> {
    const { settings, signal } = this.app;
    this.enqueue(() => this.reviews.runDue());
    for (let waitMs = FIRST_UPKEEP_MS; !signal.aborted; waitMs = UPKEEP_EVERY_MS) {
      await pause(Math.min(waitMs, toMs(settings.config.skills.curate_every) || waitMs), signal);
      await this.keepUp(Date.now());
    }
  }

  /** Whichever of the daily and weekly tasks are due. */
  keepUp(nowMs: number): Promise<void> {
    if (this.app.settings.config.skills.learn) {
      this.enqueue(() => summariseDays(this.app, nowMs));
      this.enqueue(() => keepUpSkills(this.app, nowMs));
    }
    return this.queue;
  }

  private enqueue(work: () => Promise<void>): void {
    this.queue = this.queue.then(() => this.logFailure(work));
  }

  private async logFailure(work: () => void | Promise<void>): Promise<void> {
    const { signal, log } = this.app;
    try {
      if (!signal.aborted) await work();
    } catch (error) {
      if (!signal.aborted) log.warn(`Background learning failed: ${explainFailure(error)}`);
    }
  }
}
