import { may } from "../../access/policy.ts";
import { RightsLost, whileAllowed } from "../../access/revocation.ts";
import { Halt } from "../../agent/run.ts";
import { pause, withDeadline } from "../../base/abort.ts";
import { ExplainedError } from "../../base/errors.ts";
import { asDuration, asProse } from "../../base/messages.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { explainFailure, failureText } from "../../store/database.ts";
import { say } from "./messages.ts";
import { type Ending, isHalted, type Task, type TaskContext, type TaskKind } from "./task.ts";
import type { Tasks } from "./tasks.ts";

const CRASHES_AT_MOST = 3;
const STORE_RETRY_MS = 5000;

class Overdue extends ExplainedError {}

/** Makes what runs in this gateway match the store: new tasks begin, cut-off ones go on, and ended ones are aborted. */
export class Worker {
  private readonly active = new Map<number, { controller: AbortController; settled: Promise<void> }>();

  constructor(
    private readonly tasks: Tasks,
    private readonly gateway: Gateway,
  ) {
    const { signal, queue } = gateway;
    // Once the transaction that made the change is over.
    const follow = (): void => queueMicrotask(() => this.follow());
    const wake = (lane: string): void => {
      // A lane of a channel that is off waits, as its messages do.
      if (gateway.channels.has(lane.slice(0, lane.indexOf(":")))) queue.wake(lane);
    };
    tasks.on("changed", follow).on("woke", wake);
    signal.addEventListener("abort", () => {
      tasks.off("changed", follow).off("woke", wake);
      for (const { controller } of this.active.values()) controller.abort(signal.reason);
    });
  }

  follow(): void {
    const { signal, channels, chatOnly } = this.gateway;
    if (signal.aborted) return;
    const running = this.tasks.table.running();
    for (const [id, { controller }] of this.active)
      if (!running.some((task) => task.id === id)) controller.abort(new Halt("stopped", say.stopped()));
    for (const task of running) {
      const isForRealGateway = chatOnly && !channels.has(task.origin.channel) && !task.start.job;
      if (this.active.has(task.id) || isForRealGateway) continue;
      const controller = new AbortController();
      const settled = this.seeThrough(task, controller.signal).finally(() => this.active.delete(task.id));
      this.active.set(task.id, { controller, settled });
    }
  }

  async settled(): Promise<void> {
    await Promise.all([...this.active.values()].map(({ settled }) => settled));
  }

  /** A task that can go on after a shutdown is left for the next start. */
  private async seeThrough(task: Task, signal: AbortSignal): Promise<void> {
    const { tasks, gateway } = this;
    const kind = tasks.kindOf(task);
    const { id } = task;
    try {
      const ending = await this.attempt(task, kind, signal);
      await this.record(() => tasks.end(id, ending));
    } catch (error) {
      await this.record(() => {
        if (error instanceof RightsLost) tasks.revoke(id);
        else if (gateway.signal.aborted && kind?.resumes) tasks.table.countAttempt(id, -1);
        else tasks.end(id, this.endingOf(error));
      });
    }
    if (!gateway.signal.aborted) await this.record(() => this.stopTurnsOf(id));
  }

  private async attempt(task: Task, kind: TaskKind | undefined, parent: AbortSignal): Promise<Ending> {
    const { tasks } = this;
    const { settings } = this.gateway.core;
    const { id, attempts, startedMs, deadlineMs } = task;
    if (!kind || (attempts > 0 && !kind.resumes)) return { status: "cut-off", how: say.restarted() };
    if (attempts >= CRASHES_AT_MOST) return { status: "cut-off", how: say.crashed({ times: CRASHES_AT_MOST }) };
    const overdue = (): Error => new Overdue(say.overdue({ time: asDuration(deadlineMs - startedMs) }));
    if (Date.now() >= deadlineMs) throw overdue();
    // On the disk before anything is done, so that nothing runs twice.
    tasks.table.countAttempt(id, 1);
    const isAllowed = (): boolean => tasks.isAllowed(task);
    return whileAllowed(settings, isAllowed, parent, (allowed) =>
      withDeadline(allowed, deadlineMs - Math.max(startedMs, Date.now()), overdue, async (signal) => {
        const context = { signal, purse: tasks.purseOf(id), approve: this.approverOf(task) };
        return kind.run(task, context).finally(() => signal.throwIfAborted());
      }),
    );
  }

  private endingOf(error: unknown): Ending {
    if (this.gateway.signal.aborted) return { status: "cut-off", how: say.restarted() };
    if (error instanceof Overdue) return { status: "cut-off", how: error.text };
    if (!(error instanceof ExplainedError)) this.gateway.core.log.error({ err: error }, "A task failed");
    return { status: "failed", how: say.failed({ problem: failureText(error) }) };
  }

  private approverOf(task: Task): TaskContext["approve"] {
    const { tasks, gateway } = this;
    const { headless, job, sessionId = "" } = task.start;
    if (!may.approve(task.origin) || headless || job) return undefined;
    return (request, key, signal) => {
      // Its chat may have moved.
      const { origin } = tasks.table.get(task.id) ?? task;
      const reason = say.asks({ label: tasks.labelOf(task), reason: asProse(request.reason) });
      return gateway.approvals.ask({ origin, sessionId }, { ...request, reason }, key, signal);
    };
  }

  private stopTurnsOf(id: number): void {
    const task = this.tasks.table.get(id);
    if (!task || !isHalted(task)) return;
    for (const { item, stop } of this.gateway.queue.running())
      if (item.message.wake?.taskId === id) stop().catch(() => undefined);
  }

  /** An end that the disk refuses is tried again, since nothing else remembers it. */
  private async record(write: () => void): Promise<void> {
    const { signal, core } = this.gateway;
    do {
      try {
        return write();
      } catch (error) {
        core.log.error({ err: error }, `The end of a task has to wait: ${explainFailure(error)}`);
        await pause(STORE_RETRY_MS, signal);
      }
    } while (!signal.aborted);
  }
}
