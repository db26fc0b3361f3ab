// The owners' one browser, which starts with its first order and ends when idle.

import { EventEmitter } from "node:events";
import type { App } from "../../app/feature.ts";
import { toTimerMs } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import type { Orders } from "./driver/browser-worker.ts";
import type { Answer, Driver } from "./driver.ts";
import type { PageKeeper } from "./keeper.ts";
import { Logins } from "./logins.ts";
import { say } from "./messages.ts";
import type { Picture, Question } from "./protocol.ts";

interface Running {
  driver: Driver;
  keeper: PageKeeper;
}

export class Browser extends EventEmitter<{ picture: [Picture]; question: [Question | undefined]; ended: [] }> {
  readonly logins: Logins;
  private running?: Promise<Running>;
  /** Two Chromiums must never have the profile open. */
  private lastEnd: Promise<unknown> = Promise.resolve();
  private holds = 0;
  private idle?: NodeJS.Timeout;
  private isClosed = false;

  constructor(private readonly app: App) {
    super();
    this.logins = new Logins(app.settings);
  }

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  async order<Name extends keyof Orders>(name: Name, ...args: Parameters<Orders[Name]>): Promise<Answer<Name>> {
    const release = this.hold();
    try {
      return await (await this.ready()).driver.order(name, ...args);
    } finally {
      release();
    }
  }

  /** Runs an order that opens `url`. If the door kept it from its host, that is the error. */
  async visiting<Result>(url: URL, work: () => Promise<Result>): Promise<Result> {
    const { keeper } = await this.ready();
    keeper.expect(url);
    return work().catch((error) => {
      const problem = keeper.problemAt(url);
      throw problem ? new UserError(`${url.host} was not reached. ${problem}`) : error;
    });
  }

  /** It is not idle until the function that this returns is called. */
  hold(): () => void {
    clearTimeout(this.idle);
    this.holds++;
    return () => {
      if (--this.holds > 0) return;
      this.idle = setTimeout(() => void this.end(), toTimerMs(this.app.settings.config.browser.idle)).unref();
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.idle);
    await this.end();
  }

  private end(): Promise<unknown> {
    const { running } = this;
    this.running = undefined;
    if (running) this.lastEnd = running.then(({ driver }) => driver.close()).catch(() => {});
    this.emit("ended");
    return this.lastEnd;
  }

  private ready(): Promise<Running> {
    if (this.isClosed) throw new UserError(say.ended({ complaint: "" }));
    if (this.running) return this.running;
    const running = this.lastEnd.then(() => this.start());
    const forget = (): void => {
      if (this.running !== running) return;
      this.running = undefined;
      this.emit("ended");
    };
    running.then(({ driver }) => driver.ended).then(forget, forget);
    this.running = running;
    return running;
  }

  private async start(): Promise<Running> {
    const { settings } = this.app;
    const [{ Driver }, { PageKeeper }] = await Promise.all([import("./driver.ts"), import("./keeper.ts")]);
    const keeper = new PageKeeper(settings);
    const driver = new Driver(settings, keeper, (report) => {
      if (report.kind === "question") this.emit("question", report.question);
      if (report.kind === "picture") this.emit("picture", report.picture);
      if (report.kind === "login") this.logins.add(report.sites, report.typed);
    });
    // Orders begin as they come, and a browser that does not start tells the next one why.
    driver.order("recall", this.logins.typedAt).catch(() => {});
    return { driver, keeper };
  }
}
