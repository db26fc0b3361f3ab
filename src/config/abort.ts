import { setTimeout } from "node:timers/promises";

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

/**
 * Runs `work` under a signal that descends from `parent` and also aborts at the deadline, with `overdue()` as its reason.
 * `AbortSignal.any` is no substitute: on Node 20 it leaks through a long-lived parent, and can lose a timeout.
 */
export async function withDeadline<Result>(
  parent: AbortSignal,
  ms: number,
  overdue: () => Error,
  work: (signal: AbortSignal, abort: (reason: Error) => void) => Promise<Result>,
): Promise<Result> {
  parent.throwIfAborted();
  const controller = new AbortController();
  const follow = (): void => controller.abort(parent.reason);
  parent.addEventListener("abort", follow, { once: true });
  const timer = globalThis.setTimeout(() => controller.abort(overdue()), Math.min(ms, 2 ** 31 - 1));
  try {
    return await work(controller.signal, (reason) => controller.abort(reason));
  } finally {
    clearTimeout(timer);
    parent.removeEventListener("abort", follow);
  }
}
