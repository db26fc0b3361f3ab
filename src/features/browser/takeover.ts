// The owner drives one tab from the dashboard. One that the model asked for is a task, whose end wakes it.

import { EventEmitter, once } from "node:events";
import type { Run } from "../../agent/tool.ts";
import { unlessAborted } from "../../base/abort.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration } from "../../base/messages.ts";
import type { Ending } from "../tasks/task.ts";
import type { Tasks } from "../tasks/tasks.ts";
import type { Browser } from "./browser.ts";
import { say } from "./messages.ts";
import type { Gesture, Picture, Question } from "./protocol.ts";

const LASTS_MS = 30 * 60_000;
/** Less than reverse proxies wait for an answer. */
const POLL_MS = 20_000;
/** Any other tab is named by its session. */
const OWNERS_TAB = "owner";

interface Handover {
  tab: string;
  reason?: string;
  picture?: Picture;
  question?: Question;
  /** Aborts with an `Ending`. */
  over: AbortController;
}

export class Takeover {
  /** Set by the dashboard, once it listens. */
  hasWindow = false;
  private current?: Handover;
  private version = Date.now();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly startTask;

  constructor(
    private readonly browser: Browser,
    tasks: Tasks,
  ) {
    browser.on("picture", (picture) => this.current && this.set({ ...this.current, picture }));
    browser.on("question", (question) => this.current && this.set({ ...this.current, question }));
    browser.on("ended", () => this.end({ status: "failed", how: say.ended({ complaint: "" }) }));
    this.startTask = tasks.register<{ tab: string }>({
      name: "takeover",
      label: say.label,
      run: async ({ state }, { signal }) => {
        const over = this.current?.tab === state.tab && this.current.over.signal;
        if (!over) throw new UserError(say.notTaken());
        await unlessAborted(once(over, "abort"), signal).finally(() => over.aborted || this.handBack());
        return over.reason;
      },
    });
  }

  holds(tab: string): boolean {
    return this.current?.tab === tab;
  }

  async request(reason: string, { host }: URL, run: Run): Promise<void> {
    if (!this.hasWindow) throw new UserError("A takeover needs the dashboard of a running gateway, and there is none.");
    await this.begin(run.sessionId, reason);
    try {
      this.startTask(run, { title: `${host}: ${reason}`, state: { tab: run.sessionId }, timeMs: LASTS_MS });
    } catch (error) {
      this.handBack();
      throw error;
    }
    run.announce(say.pleaseTakeOver({ host, reason, duration: asDuration(LASTS_MS) }));
  }

  /** Waits a while for something newer than version `seen`. */
  async view(seen?: number) {
    if (seen === this.version)
      await once(this.changes, "change", { signal: AbortSignal.timeout(POLL_MS) }).catch(() => {});
    const { current, version } = this;
    const { reason, picture, question } = current ?? {};
    return { version, isTaken: current !== undefined, reason, picture, question };
  }

  /** Opening an address begins a takeover, if there is none. */
  async drive(gestures: Gesture[]): Promise<void> {
    for (const gesture of gestures) {
      if (!this.current && gesture.type === "open") await this.beginUnasked();
      const { current, browser } = this;
      if (!current) throw new UserError(say.notTaken());
      const send = () => browser.order("gesture", current.tab, gesture);
      await (gesture.type === "open" ? browser.visiting(new URL(gesture.url), send) : send());
    }
  }

  handBack(): void {
    this.end({ status: "done", how: say.handedBack() });
  }

  private async beginUnasked(): Promise<void> {
    const over = await this.begin(OWNERS_TAB);
    const timer = setTimeout(() => this.handBack(), LASTS_MS).unref();
    over.addEventListener("abort", () => clearTimeout(timer));
  }

  private async begin(tab: string, reason?: string): Promise<AbortSignal> {
    if (this.current) throw new UserError(say.taken());
    const over = new AbortController();
    over.signal.addEventListener("abort", this.browser.hold());
    this.set({ tab, reason, over });
    await this.browser.order("lend", tab).catch((error) => {
      this.handBack();
      throw error;
    });
    return over.signal;
  }

  /** The driver keeps a tab's orders in line, so what was typed is hidden before the model's next look. */
  private end(ending: Ending): void {
    const { current, browser } = this;
    if (!current) return;
    if (browser.isRunning) browser.order("takeBack", current.tab, current.tab === OWNERS_TAB).catch(() => {});
    this.set(undefined);
    current.over.abort(ending);
  }

  private set(current: Handover | undefined): void {
    this.current = current;
    this.version++;
    this.changes.emit("change");
  }
}
