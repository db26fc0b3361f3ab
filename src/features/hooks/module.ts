import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import type { HookPoint } from "../../agent/hook-points.ts";
import { toTimerMs } from "../../base/duration.ts";
import type { Settings } from "../../config/settings.ts";
import { exportsProblem, isPoint } from "./check.ts";
import { HookThread } from "./thread.ts";

/** How long a module that would not load is left alone, unless it is edited. */
const RELOAD_AFTER_MS = 60_000;

export interface HookStatus {
  name: string;
  points: HookPoint[];
  problem?: string;
}

/** One version of a file in `hooks/`. Its thread is started again after a crash. */
export class HookModule {
  private thread?: HookThread;
  private failedToLoadAtMs = 0;
  private readonly reported = new Set<string>();
  private readonly calls = new Set<Promise<unknown>>();

  constructor(
    readonly name: string,
    readonly version: string,
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly report: (problem: string) => void,
  ) {}

  /** Resolves to the reason why the hook blocks, or why it failed. */
  run(point: HookPoint, event: unknown): Promise<string | undefined> {
    const call = this.call(point, event).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  async status(thread = this.start()): Promise<HookStatus> {
    const { exports, failure } = await thread.loaded;
    if (exports) return { name: this.name, points: exports.filter(isPoint), problem: exportsProblem(exports) };
    this.failedToLoadAtMs ||= Date.now();
    // A guard that is broken must not wave calls through, and only its text can tell that it is one.
    const source = await readFile(this.path, "utf8").catch(() => "");
    const points: HookPoint[] = source.includes("before_tool_call") ? ["before_tool_call"] : [];
    return { name: this.name, points, problem: this.settings.secrets.mask(`could not be loaded: it ${failure}`) };
  }

  /** Settles when the calls under way have. */
  drained(): Promise<unknown> {
    return Promise.all(this.calls);
  }

  end(): void {
    this.thread?.end("was stopped");
  }

  private get path(): string {
    return join(this.settings.home.hooks, this.name);
  }

  private start(): HookThread {
    if (this.thread && (!this.thread.ending || Date.now() - this.failedToLoadAtMs < RELOAD_AFTER_MS))
      return this.thread;
    this.failedToLoadAtMs = 0;
    const timeoutMs = (): number => toTimerMs(this.settings.config.hooks.timeout);
    this.thread = new HookThread(this.path, timeoutMs, this.log, (failure) => this.complain(failure));
    return this.thread;
  }

  private async call(point: HookPoint, event: unknown): Promise<string | undefined> {
    const thread = this.start();
    const { points, problem } = await this.status(thread);
    if (problem) this.complain(problem);
    if (!points.includes(point)) return undefined;
    const { block, failure } = await thread.call(point, event);
    if (failure) return this.complain(this.failedToLoadAtMs && problem ? problem : `${failure}, at ${point}`);
    return block && `${block} (${this.name})`;
  }

  /** The owner hears of each kind of problem once, though its details may differ from call to call. */
  private complain(problem: string): string {
    const sentence = this.settings.secrets.mask(`The hook ${this.name} ${problem}`);
    const kind = problem.replace(/:.*/s, "");
    this.log.warn(sentence);
    if (!this.reported.has(kind)) this.report(sentence);
    this.reported.add(kind);
    return sentence;
  }
}
