import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import type { HookPoint } from "../../agent/hook-points.ts";
import { toTimerMs } from "../../base/duration.ts";
import { fromStored, type Message, type Text, toStored } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import { exportsProblem, isPoint } from "./check.ts";
import { say } from "./messages.ts";
import { HookThread } from "./thread.ts";

/** How long a module that would not load is left alone, unless it is edited. */
const RELOAD_AFTER_MS = 60_000;

export interface HookStatus {
  name: string;
  points: HookPoint[];
  problem?: Message;
}

/** One version of a file in `hooks/`. Its thread is started again after a crash. */
export class HookModule {
  private thread?: HookThread;
  private failedToLoadAtMs = 0;
  private readonly reported = new Set<Message["key"]>();
  private readonly calls = new Set<Promise<unknown>>();

  constructor(
    readonly name: string,
    readonly version: string,
    private readonly settings: Settings,
    private readonly log: Logger,
    private readonly outbox?: Outbox,
  ) {}

  /** Resolves to the reason why the hook blocks, or why it failed. */
  run(point: HookPoint, event: unknown): Promise<Text | undefined> {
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
    const problem = say.notLoaded({ problem: failure ?? "" });
    return { name: this.name, points, problem: this.masked(problem) };
  }

  /** Settles when the calls under way have. */
  drained(): Promise<unknown> {
    return Promise.all(this.calls);
  }

  end(): void {
    this.thread?.end(say.stopped());
  }

  private get path(): string {
    return join(this.settings.home.hooks, this.name);
  }

  /** It keeps its key, since a job that it blocks stores it. */
  private masked(message: Message): Message {
    return fromStored(toStored(message, this.settings.secrets.mask));
  }

  private start(): HookThread {
    if (this.thread && (!this.thread.ending || Date.now() - this.failedToLoadAtMs < RELOAD_AFTER_MS))
      return this.thread;
    this.failedToLoadAtMs = 0;
    const timeoutMs = (): number => toTimerMs(this.settings.config.hooks.timeout);
    this.thread = new HookThread(this.path, timeoutMs, this.log, (failure) => this.report(failure));
    return this.thread;
  }

  private async call(point: HookPoint, event: unknown): Promise<Text | undefined> {
    const thread = this.start();
    const { points, problem } = await this.status(thread);
    if (problem) this.report(problem);
    if (!points.includes(point)) return undefined;
    const { block, failure } = await thread.call(point, event);
    if (failure)
      return this.failedToLoadAtMs && problem
        ? this.report(problem)
        : this.report(say.atPoint({ problem: failure, point }), failure.key);
    return block && `${block} (${this.name})`;
  }

  /** The owner hears of each kind of problem once, though its details may differ from call to call. */
  private report(problem: Message, kind = problem.key): Message {
    const alert = say.alert({ name: this.name, problem });
    const sentence = this.masked(alert);
    this.log.warn(String(sentence));
    if (!this.reported.has(kind)) this.outbox?.notifyOwner(alert);
    this.reported.add(kind);
    return sentence;
  }
}
