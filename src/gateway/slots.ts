/** Lets a limited number of turns run at once, and only one in any session, in the order in which they asked. */
export class Slots {
  private readonly busy = new Set<string>();
  private readonly waiting = new Set<{ key: string; start(): void }>();

  constructor(private readonly limit: () => number) {}

  /** If `signal` aborts first, `work` is called without a slot, so that it can record its own end. */
  async with<Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    if (!(await this.acquire(key, signal))) return work();
    try {
      return await work();
    } finally {
      this.busy.delete(key);
      this.admit();
    }
  }

  private acquire(key: string, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (acquired: boolean): void => {
        this.waiting.delete(waiter);
        signal.removeEventListener("abort", giveUp);
        resolve(acquired);
      };
      const giveUp = (): void => settle(false);
      const waiter = { key, start: () => settle(true) };
      if (signal.aborted) return giveUp();
      signal.addEventListener("abort", giveUp);
      this.waiting.add(waiter);
      this.admit();
    });
  }

  private admit(): void {
    for (const { key, start } of this.waiting) {
      if (this.busy.size >= this.limit()) return;
      if (this.busy.has(key)) continue;
      this.busy.add(key);
      start();
    }
  }
}
