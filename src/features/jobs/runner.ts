// Takes a started run to its end: the work, the report, the record and the alert to the owner.

import { may } from "../../access/policy.ts";
import { whileAllowed } from "../../access/revocation.ts";
import { Halt } from "../../agent/run.ts";
import { toMs } from "../../base/duration.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { asMarkdown, asTime, fromStored, joined, type Message, type Text, toStored } from "../../base/messages.ts";
import type { Audience } from "../../store/origin.ts";
import { addressesOf, audienceOf, type Destination, HEARTBEAT, type Job, type JobContext } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import type { JobRun, Posted, RunStatus } from "./runs.ts";
import { nextSlot, parseSchedule } from "./schedule.ts";
import { type Result, Work } from "./work.ts";

const PAUSE_AT_FAILURES = 3;
/** Under a day, so that a daily job tells of each failure. */
const TELL_AGAIN_MS = toMs("20h");
const NO_PROBLEM: RunStatus[] = ["ok", "silent", "unchanged"];

type Target = ({ to: string } & Destination) | { to: string; error: string };

export class JobRunner {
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
      return { status: "failed", problem: textOf(error) };
    });
    if (result && !(signal.aborted && result.status === "failed"))
      this.app.store.db.transaction(() => this.settle(run, result, targets));
  }

  /** Ends a run that was cut off. It is tried once more only if it had done nothing yet. */
  recover(run: JobRun): void {
    const { runs } = this.jobs;
    const isRetried = !run.acted && run.cause !== "retry";
    const problem = isRetried ? say.requeued() : say.interrupted();
    runs.end(run, { status: "interrupted", problem }, this.app.clock.now());
    if (isRetried) runs.add({ ...run, cause: "retry" });
    else this.app.outbox.notifyOwner(say.alertCutOff({ name: run.job, problem }));
  }

  private targetsOf(job: Job): Target[] {
    return addressesOf(job, this.app).map((to) => {
      try {
        return { to, ...this.app.people.resolve(to, job.origin) };
      } catch (error) {
        return { to, error: toStored(textOf(error)) };
      }
    });
  }

  private async attempt(job: Job, run: JobRun, targets: Target[], signal: AbortSignal): Promise<Result> {
    if (!this.app.people.hasRole(job.origin)) {
      const reason = say.lostRole({ person: job.origin.person, role: job.origin.role });
      this.jobs.table.put({ ...job, paused: toStored(reason) });
      return { status: "refused", problem: say.pausedFor({ reason }) };
    }
    const destinations = targets.filter((target) => "address" in target);
    if (!destinations[0]) throw new UserError(joined(unreached(targets).map(say.cannotDeliver), " "));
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
    const { name, reminder } = job.spec;
    const { report, caveat, problem = "" } = result;
    const markdown = report && joined([lateNote(run, job), reminder ? report : asMarkdown(report), caveat], "\n\n");
    const posts = markdown ? targets.map((target) => this.deliver(name, target, markdown, result)) : [];
    const ending = { ...result, report: report && String(joined([report, caveat], "\n\n")), posts };
    runs.end(run, ending, clock.now(), settings.secrets.mask);

    Object.assign(job.state, result.state);
    if (result.status === "capped") this.postponeOneOff(job, run);
    else if (result.status === "failed") this.countFailure(job, problem);
    else if (result.status !== "skipped") {
      job.state.failures = 0;
      const undelivered = unreached(posts).map((each) => say.alertUndelivered({ name, ...each }));
      if (undelivered.length > 0) this.alertOnce(job, "undelivered", joined(undelivered));
      else if (NO_PROBLEM.includes(result.status)) job.state.told = undefined;
      else if (result.status === "refused") this.alertOnce(job, "refused", say.alertRefused({ name, problem }));
      // A report carries its own caveat, but silence would pass for an all-clear.
      else if (!report) this.alertOnce(job, "incomplete", say.alertIncomplete({ name, problem }));
    }
    table.put(job);
  }

  private deliver(job: string, target: Target, markdown: Message, { sessionId, outside, files }: Result): Posted {
    if ("error" in target) return target;
    return {
      to: target.to,
      outboxId: this.app.outbox.post({ to: target.address, kind: "report", markdown, files, sessionId, outside, job }),
    };
  }

  /** A one-off that met the daily cap is tried again at midnight. The budget has alerted the owner. */
  private postponeOneOff(job: Job, run: JobRun): void {
    if (job.nextRunMs !== null || run.slotMs === null) return;
    const nowMs = this.app.clock.now();
    job.nextRunMs = nextSlot(parseSchedule("0 0 * * *", this.app.settings.config.timezone, nowMs), nowMs);
  }

  private countFailure(job: Job, problem: Text): void {
    const { name } = job.spec;
    const failures = (job.state.failures ?? 0) + 1;
    job.state.failures = failures;
    // The heartbeat comes back by itself once an outage is over.
    if (failures < PAUSE_AT_FAILURES || job.paused || job.nextRunMs === null || name === HEARTBEAT) {
      this.alertOnce(job, "failed", say.alertFailed({ name, problem }));
      return;
    }
    job.paused = toStored(say.failedInARow({ count: failures }));
    this.app.outbox.notifyOwner(say.alertPaused({ name, count: failures, problem }));
  }

  /** One kind of problem is told once, until a run goes well or most of a day has passed. */
  private alertOnce({ state }: Job, status: string, alert: Message): void {
    const atMs = this.app.clock.now();
    if (state.told?.status === status && Math.abs(atMs - state.told.atMs) < TELL_AGAIN_MS) return;
    state.told = { status, atMs };
    this.app.outbox.notifyOwner(alert);
  }
}

const unreached = (targets: (Target | Posted)[]): { to: string; cause: Message }[] =>
  targets.flatMap((target) => ("error" in target ? { to: target.to, cause: fromStored(target.error) } : []));

const lateNote = ({ late, slotMs }: JobRun, { spec }: Job): Message | undefined =>
  late && slotMs !== null && spec.name !== HEARTBEAT ? say.late({ time: asTime(slotMs, spec.timezone) }) : undefined;
