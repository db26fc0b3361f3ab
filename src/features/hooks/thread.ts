import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import type { HookPoint } from "../../agent/hook-points.ts";
import { builtFile } from "../../base/build.ts";
import type { Message } from "../../base/messages.ts";
import { proxiesInUse } from "../../base/proxy.ts";
import { say } from "./messages.ts";

export interface Call {
  id: number;
  point: HookPoint;
  event: unknown;
}

export interface Answer {
  /** The call's id, or 0 for the loading of the module. */
  id: number;
  exports?: string[];
  block?: string;
  /** What the handler threw. */
  threw?: string;
  failure?: Message;
}

/** One hook module in a thread of its own, so that one which hangs can be ended without harm to the others. */
export class HookThread {
  readonly loaded: Promise<Answer>;
  /** Why it is gone, once it is. */
  ending?: Message;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private lastId = 0;

  constructor(
    path: string,
    private readonly timeoutMs: () => number,
    log: Logger,
    onCrash: (failure: Message) => void,
  ) {
    const script = builtFile("hook-worker.js");
    this.worker = new Worker(script, { workerData: { path, proxies: proxiesInUse() }, stdout: true, stderr: true });
    // What a hook prints must not mix with a reply in the terminal.
    for (const output of [this.worker.stdout, this.worker.stderr])
      output.on("data", (text) => log.info(String(text).trimEnd()));
    const crash = (failure: Message): void => {
      // A caller that is waiting reports it. This is for a timer or promise that a handler left behind.
      if (!this.ending && this.waiting.size === 0) onCrash(failure);
      this.end(failure);
    };
    this.worker.on("message", ({ threw, ...answer }: Answer) =>
      this.waiting.get(answer.id)?.({
        ...answer,
        failure: threw === undefined ? undefined : say.threw({ error: threw }),
      }),
    );
    this.worker.on("error", (error) => crash(say.threw({ error: String(error) })));
    this.worker.on("exit", (status) => crash(say.exited({ status })));
    this.loaded = this.answerTo(0);
  }

  async call(point: HookPoint, event: unknown): Promise<Answer> {
    const id = ++this.lastId;
    if (this.ending) return { id, failure: this.ending };
    this.worker.postMessage({ id, point, event } satisfies Call);
    return this.answerTo(id);
  }

  end(failure: Message): void {
    this.ending ??= failure;
    for (const [id, settle] of this.waiting) settle({ id, failure });
    void this.worker.terminate();
  }

  private answerTo(id: number): Promise<Answer> {
    const timeoutMs = this.timeoutMs();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.end(say.timedOut({ seconds: timeoutMs / 1000 })), timeoutMs);
      this.waiting.set(id, (answer) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        resolve(answer);
      });
    });
  }
}
