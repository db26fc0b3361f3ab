import { Halt } from "../../agent/run.ts";
import { DAY_MS } from "../../base/duration.ts";
import { asDuration, asTime, type Message } from "../../base/messages.ts";
import { explainFailure, failureText } from "../../store/database.ts";
import { readChecks, restsUntilMs, syncHeartbeat } from "./heartbeat.ts";
import { HEARTBEAT, type Job, type JobContext, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import { JobRunner } from "./runner.ts";
import { type JobRun, LATE_AFTER_MS } from "./runs.ts";
import { nextSlot } from "./schedule.ts";
import { planToReturnTo, replanned } from "./set-back.ts";

const STALLED_AFTER_MS = 150_000;
const RETRY_STORE_MS = 60_000;
/** Slots claimed in one tick, so that a backlog does not block chats. */
const BATCH = 25;

interface Active {
  controller: AbortController;
  /** A plain reminder, which takes none of the `jobs.parallel` places. */
  isLight: boolean;
  done: Promise<void>;
}

/** Claims slots and starts runs. All its state is in the store. Only the process that holds the home's lock has one. */
export class Scheduler {
  private readonly runner: JobRunner;
  private readonly active = new Map<number, Active>();
  /** Undefined while it is stopped. */
  private upSinceMs?: number;
  private onRequestOnly = false;
  /** The oldest slot that was seen to be overdue, and since when. */
  private overdue?: { slotMs: number; seenMs: number };
  /** Why the last look at the store failed. */
  private problem?: Message;
  private waking?: Promise<void>;

  constructor(
    private readonly jobs: Jobs,
    private readonly app: JobContext,
  ) {
    this.runner = new JobRunner(jobs, app);
    jobs.on("changed", this.wakeSoon);
  }

  /** Whether slots are claimed in this process. */
  get keepsTime(): boolean {
    return this.upSinceMs !== undefined && !this.onRequestOnly;
  }

  /** With `onRequestOnly` it runs the jobs that someone asks for, and leaves the slots to a real gateway. */
  start({ onRequestOnly = false } = {}): void {
    const { clock, store, settings } = this.app;
    this.upSinceMs = clock.now();
    this.onRequestOnly = onRequestOnly;
    const followSettings = (): void => {
      if (this.upSinceMs === undefined) return;
      store.db.withoutSync(() => syncHeartbeat(this.jobs));
      this.wakeSoon();
    };
    settings.onChange(followSettings);
    followSettings();
  }

  /** Looks at the store again, once the present transaction is over. */
  readonly wakeSoon = (): void => {
    if (this.upSinceMs === undefined) return;
    this.waking ??= new Promise(setImmediate).then(() => {
      this.waking = undefined;
      if (this.upSinceMs !== undefined) this.wake();
    });
  };

  /** Why jobs do not start, if they do not. A slot gets time to be claimed: the machine may just have woken. */
  stall(): Message[] {
    if (this.problem) return [say.cannotStart({ problem: this.problem })];
    const nowMs = this.app.clock.now();
    const slotMs = this.keepsTime ? this.jobs.table.earliestSlotMs() : null;
    if (slotMs === null || slotMs > nowMs) return [];
    if (this.overdue?.slotMs !== slotMs) this.overdue = { slotMs, seenMs: nowMs };
    return nowMs - this.overdue.seenMs > STALLED_AFTER_MS ? [say.stalled({ late: asDuration(nowMs - slotMs) })] : [];
  }

  /** Resolves when nothing runs and nothing is about to. */
  async idle(): Promise<void> {
    while (this.pending.length > 0) await Promise.all(this.pending);
  }

  /** Resolves when this run has ended, or the scheduler has stopped. */
  async ended(runId: number): Promise<void> {
    this.wakeSoon();
    while (this.pending.length > 0 && this.jobs.runs.get(runId)?.endedMs === null) await Promise.race(this.pending);
  }

  async stop(): Promise<void> {
    const wasBusy = this.active.size > 0;
    this.upSinceMs = undefined;
    this.app.clock.setAlarm(null, this.wakeSoon);
    for (const { controller } of this.active.values()) controller.abort(new Halt("shutdown", say.stopping()));
    await this.idle();
    if (wasBusy) this.app.store.db.transaction(() => this.recover());
  }

  private get pending(): Promise<void>[] {
    return [...(this.waking ? [this.waking] : []), ...[...this.active.values()].map(({ done }) => done)];
  }

  private wake(): void {
    const { clock, store, log } = this.app;
    try {
      const started = store.db.transaction(() => {
        this.recover();
        if (this.keepsTime) this.keepTime(clock.now());
        return this.startQueued();
      });
      for (const { run, isLight } of started) this.launch(run, isLight);
      const slotMs = this.keepsTime ? this.jobs.table.earliestSlotMs() : null;
      if (slotMs !== null && slotMs <= clock.now()) this.wakeSoon();
      // With no slot in sight, a clock that is put right may still bring one back.
      clock.setAlarm(this.keepsTime ? (slotMs ?? clock.now() + DAY_MS) : null, this.wakeSoon);
      this.problem = undefined;
    } catch (error) {
      this.problem = failureText(error);
      log.error({ err: error }, `Jobs cannot be started: ${explainFailure(error)}`);
      clock.setAlarm(clock.now() + RETRY_STORE_MS, this.wakeSoon);
    }
  }

  /** Makes the store and this process agree on what is running. */
  private recover(): void {
    const running = this.jobs.runs.running();
    for (const run of running) if (!this.active.has(run.id)) this.runner.recover(run);
    for (const [id, { controller }] of this.active)
      if (!running.some((run) => run.id === id)) controller.abort(new Halt("stopped", say.changedWhileRunning()));
  }

  private keepTime(nowMs: number): void {
    const { table, runs } = this.jobs;
    const ahead = table.plannedAfter(nowMs + LATE_AFTER_MS, BATCH);
    for (const job of ahead) table.put(replanned(job, runs, nowMs));
    if (ahead.length === BATCH) this.wakeSoon();
    for (const job of table.due(nowMs, BATCH)) {
      const plan = planToReturnTo(job, nowMs);
      job.state.formerPlan = undefined;
      if (plan) table.put({ ...job, ...plan });
      else this.claim(job, nowMs);
    }
  }

  /** One run takes all the slots that have passed. */
  private claim(job: Job & { nextRunMs: number }, nowMs: number): void {
    const { table, runs } = this.jobs;
    const { name, missed, timezone } = job.spec;
    const schedule = scheduleOf(job);
    const restMs = name === HEARTBEAT ? restsUntilMs(this.app.settings.config, nowMs) : undefined;
    table.put({ ...job, nextRunMs: restMs ?? nextSlot(schedule, nowMs), plannedMs: nowMs });
    if (name === HEARTBEAT && (restMs !== undefined || !this.hasChecks())) return;

    const id = runs.add({ job: name, cause: "slot", slotMs: job.nextRunMs, claimedMs: nowMs });
    const recentSlotMs = nextSlot(schedule, nowMs - LATE_AFTER_MS) ?? job.nextRunMs;
    if (missed !== "skip" || (recentSlotMs <= nowMs && nowMs - recentSlotMs <= LATE_AFTER_MS)) return;
    const problem = say.skipped({ time: asTime(job.nextRunMs, timezone) });
    runs.end({ id, job: name }, { status: "skipped", problem }, nowMs);
    if (schedule.kind === "once") this.app.outbox.notifyOwner(say.alertMissed({ name, problem }));
  }

  private hasChecks(): boolean {
    try {
      return readChecks(this.app.settings.home) !== undefined;
    } catch {
      // The run meets the same error, and tells the owner.
      return true;
    }
  }

  private startQueued(): { run: JobRun; isLight: boolean }[] {
    const { runs } = this.jobs;
    const { clock, settings } = this.app;
    const busy = [...this.active.values()].filter(({ isLight }) => !isLight).length;
    const isLate = ({ slotMs }: JobRun): boolean =>
      slotMs !== null && (clock.now() - slotMs > LATE_AFTER_MS || slotMs < (this.upSinceMs ?? 0));
    return [true, false].flatMap((isLight) =>
      runs
        .startable(isLight, this.onRequestOnly, isLight ? BATCH : Math.max(0, settings.config.jobs.parallel - busy))
        .map((run) => ({ run: runs.start(run, clock.now(), isLate(run)), isLight })),
    );
  }

  private launch(run: JobRun, isLight: boolean): void {
    const controller = new AbortController();
    const done = this.runner
      .run(run, controller.signal)
      .catch((error) => this.app.log.error({ err: error }, `Job ${run.job} was not recorded: ${explainFailure(error)}`))
      .finally(() => {
        this.active.delete(run.id);
        this.wakeSoon();
      });
    this.active.set(run.id, { controller, isLight, done });
  }
}
