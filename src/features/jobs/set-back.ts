// What becomes of a job whose slot was worked out at a time that the clock has since gone back from.

import { DAY_MS } from "../../base/duration.ts";
import { type Job, type Plan, scheduleOf } from "./job.ts";
import type { Runs } from "./runs.ts";
import { nextSlot } from "./schedule.ts";

/** A slot that has had its run gets no second one, unless that would keep the job quiet for longer than this. */
const NO_REPEAT_WITHIN_MS = 3 * DAY_MS;

/** Plans it again from now. It keeps the plan that it had, in case this is the time that is wrong. */
export function replanned(job: Job, runs: Runs, nowMs: number): Job {
  const { nextRunMs, anchorMs, plannedMs } = job;
  const moved = { ...job, anchorMs: anchorAt(job, nowMs), plannedMs: nowMs };
  const schedule = scheduleOf(moved);
  const hasRun = (slotMs: number): boolean =>
    slotMs - nowMs <= NO_REPEAT_WITHIN_MS && runs.wasOnTime(job.spec.name, slotMs);
  let slotMs = nextSlot(schedule, nowMs);
  while (slotMs !== null && hasRun(slotMs)) slotMs = nextSlot(schedule, slotMs);
  // A one-off that was set and fired by the same wrong clock came when it was meant to.
  const isSpent = nextRunMs === null && anchorMs > nowMs;
  if (slotMs === null || isSpent || slotMs >= (nextRunMs ?? Infinity)) return { ...job, plannedMs: nowMs };
  const formerPlan = job.state.formerPlan ?? { nextRunMs, anchorMs, plannedMs };
  return { ...moved, nextRunMs: slotMs, state: { ...job.state, formerPlan } };
}

/** The plan from before the clock went back, if it has come forward again and that plan has nothing due. */
export function planToReturnTo({ state: { formerPlan } }: Job, nowMs: number): Plan | undefined {
  const isBack = formerPlan && nowMs >= formerPlan.plannedMs;
  return isBack && nowMs < (formerPlan.nextRunMs ?? Infinity) ? formerPlan : undefined;
}

/** `in` starts again, and `every` keeps its beat. */
function anchorAt(job: Job, nowMs: number): number {
  const schedule = scheduleOf(job);
  if (job.anchorMs <= nowMs || schedule.kind !== "every") return Math.min(job.anchorMs, nowMs);
  return job.anchorMs - Math.ceil((job.anchorMs - nowMs) / schedule.everyMs) * schedule.everyMs;
}
