// The gateway's end of the child process that drives Chromium. Both are in one sandbox, behind the door.

import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once, setMaxListeners } from "node:events";
import { mkdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { Server } from "node:net";
import { dirname, join } from "node:path";
import { unlessAborted } from "../../base/abort.ts";
import { builtFile } from "../../base/build.ts";
import { UserError } from "../../base/errors.ts";
import { packageRoot } from "../../base/files.ts";
import { asDuration } from "../../base/messages.ts";
import { keepEnd } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import { openDoor } from "../network/door.ts";
import type { Keeper } from "../network/keeper.ts";
import { hangUpOnLoss } from "../network/loss.ts";
import type { View } from "../shell/view.ts";
import type { Orders } from "./driver/browser-worker.ts";
import { say } from "./messages.ts";
import { findProgram, sandboxFor } from "./program.ts";
import type { Report } from "./protocol.ts";

/** Longer than all the waits of one order, each of which has a limit of its own in the driver. */
const ANSWER_MS = 180_000;
const CLOSE_MS = 5000;
const COMPLAINT_CHARS = 600;

export type Answer<Name extends keyof Orders> = Awaited<ReturnType<Orders[Name]>>;

export class Driver {
  /** Never rejects. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly life = new AbortController();
  private readonly answers = new EventEmitter();
  private lastId = 0;

  constructor(settings: Settings, keeper: Keeper, onReport: (report: Report) => void) {
    setMaxListeners(0, this.signal);
    this.child = launch(settings);
    this.child.on("message", (report: Report, handle) => {
      if (report.kind === "answer") this.answers.emit(String(report.id), report);
      else if (report.kind !== "door") this.pass(report, onReport);
      else if (handle instanceof Server) {
        this.signal.addEventListener("abort", () => handle.close());
        // Such as too many open files. The page that was connecting times out.
        handle.on("error", () => {});
        hangUpOnLoss(openDoor(handle, keeper, this.signal), settings, this.signal);
      }
    });
    let complaint = "";
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      complaint = keepEnd(complaint + text, COMPLAINT_CHARS);
    });
    this.ended = once(this.child, "close")
      .then(
        () => (/^bwrap:/.test(complaint) ? say.noSandbox({ cause: complaint.trim() }) : say.ended({ complaint })),
        (error: Error) => say.noSandbox({ cause: error.message }),
      )
      .then((reason) => this.life.abort(new UserError(reason)));
  }

  /** Aborts when it has ended. */
  get signal(): AbortSignal {
    return this.life.signal;
  }

  async order<Name extends keyof Orders>(name: Name, ...args: Parameters<Orders[Name]>): Promise<Answer<Name>> {
    const id = ++this.lastId;
    const overdue = () => this.kill(new UserError(say.overdue({ duration: asDuration(ANSWER_MS) })));
    const timer = setTimeout(overdue, ANSWER_MS);
    // A channel that has closed is reported by the process's end, which knows why.
    this.child.send?.({ id, name, args }, () => {});
    const answered = unlessAborted(once(this.answers, String(id)), this.signal);
    const [{ value, error }] = await answered.finally(() => clearTimeout(timer));
    if (error !== undefined) throw new UserError(error);
    return value;
  }

  /** Gives Chromium time to write its profile. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.kill(new UserError(say.ended({ complaint: "" }))), CLOSE_MS);
    this.order("quit").catch(() => {});
    await this.ended;
    clearTimeout(timer);
  }

  /** A login that could not be noted, as on a full disk, must not be used without a question. */
  private pass(report: Report, onReport: (report: Report) => void): void {
    try {
      onReport(report);
    } catch (error) {
      this.kill(error);
    }
  }

  private kill(reason: unknown): void {
    this.life.abort(reason);
    this.child.kill("SIGKILL");
  }
}

function launch(settings: Settings): ChildProcess {
  const program = findProgram(settings);
  const profile = join(realpathSync(settings.home.root), "browser", "profile");
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  const worker = realpathSync(builtFile("browser-worker.js"));
  const playwright = dirname(createRequire(import.meta.url).resolve("playwright-core/package.json"));
  const code = [realpathSync(join(packageRoot, "package.json")), dirname(worker), playwright];
  const view: View = [...code.map((path) => ({ path, access: "read" as const })), { path: profile, access: "write" }];
  const { args, env } = sandboxFor(program, view, settings);
  return spawn("bwrap", [...args, process.execPath, worker, playwright, program, profile], {
    env,
    cwd: "/",
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
  });
}
