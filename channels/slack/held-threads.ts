import type { ChannelError } from "../contract.ts";

/** Slack counts requests by the minute, so a longer wait is no ordinary rate limit. */
const LONGEST_WAIT_MS = 60_000;
const LONGEST_HOLD_MS = 300_000;

/** A chat's threads whose missed replies wait for the rate limit. A live reply in one must not pass them. */
export class HeldThreads {
  readonly #waiting = new Map<string, (() => void)[]>();
  #waitedMs = 0;

  /** Takes note of a pause before the `unread` threads are read. After any other failure, nothing is held. */
  pause(unread: Set<string>, waitMs: number, { retryAfterMs }: ChannelError): void {
    this.#waitedMs += waitMs;
    const holds = retryAfterMs && retryAfterMs <= LONGEST_WAIT_MS && this.#waitedMs <= LONGEST_HOLD_MS;
    for (const thread of unread) {
      if (holds) this.#waiting.set(thread, this.#waiting.get(thread) ?? []);
      else this.release(thread);
    }
  }

  /** Whether the thread is held. If so, `resume` is called when it is released. */
  defers(thread: string | undefined, resume: () => void): boolean {
    return this.#waiting.get(thread ?? "")?.push(resume) !== undefined;
  }

  release(thread: string): void {
    for (const resume of this.#waiting.get(thread) ?? []) resume();
    this.#waiting.delete(thread);
  }
}
