import { setTimeout } from "node:timers/promises";
import { LONGEST_TIMER_MS } from "./duration.ts";

/** Resolves after `ms`, or as soon as `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => undefined);

/** Stops waiting for `work` when `signal` aborts, even if the work itself ignores it. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

type Work<Result> = (signal: AbortSignal, abort: (reason: unknown) => void) => Promise<Result>;

/**
 * Runs `work` under a signal that follows `parent` only while the work lasts, so nothing piles up on a long-lived parent.
 * `AbortSignal.any` is no substitute: on Node 20 it leaks through such a parent, and can lose a timeout.
 */
export async function withOwnSignal<Result>(parent: AbortSignal, work: Work<Result>): Promise<Result> {
  parent.throwIfAborted();
  const controller = new AbortController();
  const follow = (): void => controller.abort(parent.reason);
  parent.addEventListener("abort", follow, { once: true });
  try {
    return await work(controller.signal, (reason) => controller.abort(reason));
  } finally {
    parent.removeEventListener("abort", follow);
  }
}

/** The same, with a signal that also aborts after `ms`, with `overdue()` as its reason. */
export function withDeadline<Result>(
  parent: AbortSignal,
  ms: number,
  overdue: () => Error,
  work: Work<Result>,
): Promise<Result> {
  return withOwnSignal(parent, async (signal, abort) => {
    const timer = globalThis.setTimeout(() => abort(overdue()), Math.min(ms, LONGEST_TIMER_MS));
    try {
      return await work(signal, abort);
    } finally {
      clearTimeout(timer);
    }
  });
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // The group is empty already.
  }
}
