// Takes a started run to its end: the work, the report, the record and the word to the owner.

import { isOwner, may } from "../../access/policy.ts";
import { whileAllowed } from "../../access/revocation.ts";
import { Halt } from "../../agent/run.ts";
import { toMs } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { literal, literalAroundCode } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import type { Audience } from "../../store/origin.ts";
import { addressesOf, audienceOf } from "./destinations.ts";
import { type Destination, HEARTBEAT, type Job, type JobContext } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { JobRun, Posted, RunStatus } from "./runs.ts";
import { nextSlot, parseSchedule } from "./schedule.ts";
import { type Result, Work } from "./work.ts";

const PAUSE_AT_FAILURES = 3;
/** Under a day, so that a daily job tells of each failure. */
const TELL_AGAIN_MS = toMs("20h");
const NO_PROBLEM: RunStatus[] = ["ok", "silent", "unchanged"];

type Target = ({ to: string } & Destination) | { to: string; error: string };

export class Runner {
  constructor(
    private readonly jobs: Jobs,
    private readonly app: JobContext,
  ) {}

  /** Rejects only if the store fails. A run that shutdown stops is left running, for `recover`. */
  async run(run: JobRun, signal: AbortSignal): Promise<void> {
    const job = this.jobs.table.get(run.job);
    if (!job) return;
    const targets = this.targetsOf(job);
    const result = await this.attempt(job, run, targets, signal).catch((error: unknown): Result | undefined => {
      if (signal.aborted || (error instanceof Halt && error.reason === "shutdown")) return undefined;
      if (!(error instanceof UserError)) this.app.log.error({ err: error }, `Job ${run.job} failed`);
      return { status: "failed", problem: messageOf(error) };
    });
    if (result && !(signal.aborted && result.status === "failed"))
      this.app.store.db.transaction(() => this.settle(run, result, targets));
  }

  /** Ends a run that was cut off. It is tried once more only if it had done nothing yet. */
  recover(run: JobRun): void {
    const { runs } = this.jobs;
    const isRetried = !run.acted && run.cause !== "retry";
    const problem = isRetried
      ? "Limpet stopped before the run had done anything, so it was queued again."
      : "Limpet stopped in the middle of the run. It was not repeated, since part of it may have been done.";
    runs.end(run, { status: "interrupted", problem }, this.app.clock.now());
    if (isRetried) runs.add({ ...run, cause: "retry" });
    else
      this.app.outbox.notifyOwner(
        literalAroundCode(`Job "${run.job}" was cut off. ${problem} To run it again: /cron run ${run.job}`),
      );
  }

  private targetsOf(job: Job): Target[] {
    return addressesOf(job, this.app).map((to) => {
      try {
        return { to, ...this.app.people.resolve(to, job.origin) };
      } catch (error) {
        return { to, error: messageOf(error) };
      }
    });
  }

  private async attempt(job: Job, run: JobRun, targets: Target[], signal: AbortSignal): Promise<Result> {
    if (!this.app.people.hasRole(job.origin)) {
      const problem = `${job.origin.person}, who made it, is no longer ${isOwner(job.origin) ? "an owner" : "a guest"}`;
      this.jobs.table.put({ ...job, paused: problem });
      return { status: "refused", problem: `${problem}, so the job is paused.` };
    }
    const destinations = targets.filter((target) => "address" in target);
    if (!destinations[0]) throw new UserError(`It ${unreached(targets)}`);
    const audience = audienceOf(job.spec.name, destinations);
    const context = {
      origin: { ...job.origin, thread: undefined, ...destinations[0].address, audience },
      isManual: run.slotMs === null,
      payload: run.payload,
      beforeActing: () => this.jobs.runs.markActed(run.id),
    };
    const work = (signal: AbortSignal): Promise<Result> => new Work(this.app, job, { ...context, signal }).result();
    return whileAllowed(this.app.settings, () => this.isStillAllowed(job, audience), signal, work);
  }

  private isStillAllowed(job: Job, began: Audience): boolean {
    const readers = this.targetsOf(job).filter((target) => "address" in target);
    return this.app.people.hasRole(job.origin) && may.see(audienceOf(job.spec.name, readers), began);
  }

  private settle(run: JobRun, result: Result, targets: Target[]): void {
    const { table, runs } = this.jobs;
    const { clock, settings } = this.app;
    // Read again: it may have been changed or removed meanwhile.
    const job = table.get(run.job);
    if (!job || runs.get(run.id)?.status !== "running") return;
    const [report, problem] = [result.report, result.problem].map((text) => text && settings.secrets.mask(text));
    const markdown = report && lateNote(run, job) + (job.spec.reminder ? literal(report) : report);
    const posts = markdown ? targets.map((target) => this.deliver(target, markdown, result)) : [];
    runs.end(run, { ...result, report, problem, posts }, clock.now());

    Object.assign(job.trail, result.trail);
    if (result.status === "capped") this.putOffOneOff(job, run);
    else if (result.status === "failed") this.countFailure(job, problem ?? "");
    else if (result.status !== "skipped") {
      job.trail.failures = 0;
      const undelivered = unreached(posts);
      if (undelivered) this.tell(job, "undelivered", undelivered);
      else if (NO_PROBLEM.includes(result.status)) job.trail.told = undefined;
      else if (result.status === "refused") this.tell(job, "refused", `was refused. ${problem}`);
      // A report carries its own caveat, but silence would pass for an all-clear.
      else if (!report) this.tell(job, "incomplete", `had nothing to report, but ${problem}`);
    }
    table.put(job);
  }

  private deliver(target: Target, markdown: string, { sessionId, outside, files }: Result): Posted {
    if ("error" in target) return target;
    return {
      to: target.to,
      outboxId: this.app.outbox.post({ to: target.address, kind: "report", markdown, files, sessionId, outside }),
    };
  }

  /** The budget has told the owner already. Other jobs have a next slot, but a one-off would be lost. */
  private putOffOneOff(job: Job, run: JobRun): void {
    if (job.nextRunMs !== null || run.slotMs === null) return;
    const nowMs = this.app.clock.now();
    job.nextRunMs = nextSlot(parseSchedule("0 0 * * *", this.app.settings.config.timezone, nowMs), nowMs);
  }

  private countFailure(job: Job, problem: string): void {
    const { name } = job.spec;
    const failures = (job.trail.failures ?? 0) + 1;
    job.trail.failures = failures;
    // The heartbeat comes back by itself once an outage is over.
    if (failures < PAUSE_AT_FAILURES || job.paused || job.nextRunMs === null || name === HEARTBEAT) {
      this.tell(job, "failed", `failed. ${problem}`);
      return;
    }
    job.paused = `failed ${failures} times in a row`;
    this.app.outbox.notifyOwner(
      literalAroundCode(`Job "${name}" ${job.paused} and is paused. ${problem} To go on: /cron resume ${name}`),
    );
  }

  /** One kind of problem is told once, until a run goes well or most of a day has passed. */
  private tell({ spec, trail }: Job, status: string, words: string): void {
    const atMs = this.app.clock.now();
    if (trail.told?.status === status && atMs - trail.told.atMs < TELL_AGAIN_MS) return;
    trail.told = { status, atMs };
    this.app.outbox.notifyOwner(literalAroundCode(`Job "${spec.name}" ${words}`));
  }
}

const unreached = (targets: (Target | Posted)[]): string =>
  targets.flatMap((target) => ("error" in target ? `cannot deliver to ${target.to}: ${target.error}` : [])).join(" ");

const lateNote = ({ late, slotMs }: JobRun, { spec }: Job): string =>
  late && slotMs !== null && spec.name !== HEARTBEAT
    ? `(Late: this was due ${formatTime(slotMs, spec.timezone)}.)\n\n`
    : "";
