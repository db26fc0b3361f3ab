import { LONGEST_TIMER_MS } from "../../base/duration.ts";

/** A command's time-out, which stands still while the command waits for a person. */
export class Countdown {
  private timer?: NodeJS.Timeout;
  private sinceMs = 0;
  private pauses = 0;

  constructor(
    private leftMs: number,
    private readonly onEnd: () => void,
  ) {
    this.resume();
  }

  async pausedFor<Result>(wait: Promise<Result>): Promise<Result> {
    if (this.pauses++ === 0) this.leftMs -= performance.now() - this.sinceMs;
    clearTimeout(this.timer);
    try {
      return await wait;
    } finally {
      if (--this.pauses === 0) this.resume();
    }
  }

  /** A pause that never ends. */
  cancel(): void {
    this.pauses++;
    clearTimeout(this.timer);
  }

  private resume(): void {
    this.sinceMs = performance.now();
    this.timer = setTimeout(this.onEnd, Math.min(this.leftMs, LONGEST_TIMER_MS));
  }
}
