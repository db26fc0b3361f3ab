// One run of one job, from its script to its report. Nothing here is stored or sent.

import { createHash } from "node:crypto";
import { outsideText } from "../../access/reach.ts";
import { clip } from "../../agent/room.ts";
import { Halt, type Outcome } from "../../agent/run.ts";
import { DAY_MS, toTimerMs } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration, joined, type Message, type Text, toPlain } from "../../base/messages.ts";
import { codeBlock, keepEnd, keepStart } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import type { Origin } from "../../store/origin.ts";
import type { FileToSend } from "../../store/outbox.ts";
import { readChecks } from "./heartbeat.ts";
import { HEARTBEAT, type Job, type JobContext, type JobState } from "./job.ts";
import { say } from "./messages.ts";
import heartbeatNote from "./prompts/heartbeat.md";
import jobNote from "./prompts/job.md";
import { judgeCalls, Replies } from "./reply.ts";
import type { Ending } from "./runs.ts";
import { runScript } from "./script.ts";

const PREVIOUS_CHARS = 4000;
const REST_LEFT_OUT = "\n[… The report went on, and the rest is left out here. …]";
const ERROR_CHARS = 500;
/** A few messages: more would hold up everything else that is sent to that chat. */
const SENT_OUTPUT_TOKENS = 3000;
const OUTPUT_FILE = "output.txt";

export interface Result extends Omit<Ending, "posts"> {
  /** The report may hold outside text. */
  outside?: boolean;
  files?: FileToSend[];
  /** Goes under the report. */
  caveat?: Message;
  /** What to keep for the next run. */
  state?: JobState;
}

export interface RunContext {
  /** The creator, at the job's first destination and with the job's audience. */
  origin: Origin;
  signal: AbortSignal;
  /** Someone asked for this run, so a gate lets it through. */
  isManual: boolean;
  payload: string | null;
  /** Called before anything that must not be done twice. */
  beforeActing(): void;
}

interface ScriptOutput {
  output: string;
  warnings: Text[];
  outside: boolean;
}

const digestOf = (text: string): string => createHash("sha256").update(text).digest("base64").slice(0, 22);

const shownWith = (output: string, warnings: Text[]): string => [codeBlock(output), ...warnings].join("\n\n");

export class Work {
  private readonly timeMs: number;
  private readonly startedMs = performance.now();

  constructor(
    private readonly app: JobContext,
    private readonly job: Job,
    private readonly context: RunContext,
  ) {
    this.timeMs = toTimerMs(job.spec.deadline ?? app.settings.config.limits.turn_time);
  }

  /** Throws if the run fails or is stopped before it reaches the model. */
  async result(): Promise<Result> {
    const { name, reminder, script, prompt } = this.job.spec;
    if (name === HEARTBEAT) return this.heartbeat();
    if (reminder) return { status: "ok", report: reminder, outside: this.job.outside };
    if (!script) return this.askModel(prompt ?? "", jobNote);

    const printed = await this.outputOf(script);
    if (!prompt) return this.reportOf(printed);

    const { output, warnings, outside } = printed;
    const seenOutput = digestOf(output);
    const isNew = (output !== "" || warnings.length > 0) && seenOutput !== this.job.state.seenOutput;
    if (!isNew && !this.context.isManual) return { status: "unchanged", state: { seenOutput } };
    const shown = shownWith(output || "(no output)", warnings);
    const result = await this.askModel(
      prompt,
      jobNote,
      `[The output of this job's script:]\n${outside ? outsideText("script", shown) : shown}`,
      outside,
    );
    // Output that the model never dealt with is still new next time.
    return result.state ? { ...result, state: { ...result.state, seenOutput } } : result;
  }

  /** What an owner wrote or approved, whose hosts are thereby named. */
  private typed(prompt = ""): string {
    const { script, commands } = this.job.spec;
    return [prompt, script, ...commands].join("\n");
  }

  private async outputOf(script: string): Promise<ScriptOutput> {
    const { origin, signal, beforeActing } = this.context;
    const { name: job, secrets, prompt } = this.job.spec;
    beforeActing();
    const order = { job, origin, secrets, typed: this.typed(prompt), signal, timeoutMs: this.timeMs };
    const { output, exitCode, timedOut, hints, outside } = await runScript(this.app, script, order);
    if (exitCode === 0) return { output: output.trim() && output.trimEnd(), warnings: hints, outside };
    const cause = timedOut
      ? say.scriptTimedOut({ duration: asDuration(this.timeMs) })
      : say.scriptFailed({ status: String(exitCode) });
    throw new UserError(joined([cause, keepEnd(output.trim(), ERROR_CHARS), ...hints], " "));
  }

  private reportOf({ output, warnings, outside }: ScriptOutput): Result {
    if (!output && warnings.length === 0) return { status: "silent" };
    const reader = this.app.people.readers.at(this.context.origin);
    const clipped = clip(output, SENT_OUTPUT_TOKENS, toPlain(say.leftOut(), reader));
    const hints = warnings.map((each) => toPlain(each, reader));
    const report = shownWith(clipped || toPlain(say.noOutput(), reader), hints);
    if (clipped === output) return { status: "ok", report, outside };
    const whole: FileToSend = { name: OUTPUT_FILE, kind: "file", data: Buffer.from(`${output}\n`) };
    return { status: "ok", report, files: [whole], outside };
  }

  private async heartbeat(): Promise<Result> {
    const checks = readChecks(this.app.settings.home);
    if (!checks) return { status: "skipped", problem: say.noChecks() };
    const result = await this.askModel(checks, heartbeatNote);
    // After an all-clear, the same alert is news again.
    if (result.status === "silent") return { ...result, state: { ...result.state, alerts: [], previous: undefined } };
    if (!result.report) return result;
    const atMs = this.app.clock.now();
    const digest = digestOf(result.report.toLowerCase().replace(/\s+/g, " "));
    const alerts = (this.job.state.alerts ?? []).filter((alert) => Math.abs(atMs - alert.atMs) < DAY_MS);
    if (alerts.some((alert) => alert.digest === digest)) return { status: "unchanged", sessionId: result.sessionId };
    return { ...result, state: { ...result.state, alerts: [...alerts, { digest, atMs }] } };
  }

  private async askModel(prompt: string, briefing: string, output?: string, isOutside = false): Promise<Result> {
    const { name, model, script, skills, commands, secrets, timezone, max_usd, max_tokens } = this.job.spec;
    const { origin, signal, payload, beforeActing } = this.context;
    const { agent, skills: library } = this.app;
    // A report written for one audience is not shown to another.
    const previous = this.job.state.previous?.audience === origin.audience ? this.job.state.previous : undefined;
    const isHeartbeat = name === HEARTBEAT;
    // A heartbeat that kept quiet about old news would pass for an all-clear.
    const advice = isHeartbeat ? "If it still holds, repeat it word for word." : "Do not repeat old news from it.";
    const replies = new Replies(isHeartbeat ? "HEARTBEAT_OK" : "[SILENT]", this.job.state.smallTalk);
    const outcome = await agent.runIsolated(prompt, {
      kind: "job",
      origin,
      signal,
      choice: { model },
      job: { name, commands, secrets },
      limits: {
        timeMs: Math.max(1, this.timeMs - Math.floor(performance.now() - this.startedMs)),
        usd: max_usd,
        tokens: max_tokens,
      },
      outside: isOutside || payload !== null || previous?.outside,
      read: script ? ["command"] : [],
      typed: this.typed(prompt),
      notes: [
        briefing,
        ...skills.map(
          (skill) =>
            `[The skill ${skill}, loaded for this job:]\n${library.instructions(library.require(skill, origin.audience))}`,
        ),
        previous && `[Your last report, of ${formatTime(previous.atMs, timezone)}. ${advice}]`,
        previous && (previous.outside ? outsideText("last report", previous.report) : previous.report),
        previous && !previous.outside && "[End of that report.]",
        payload !== null && `[This run was triggered with:]\n${outsideText("trigger", payload)}`,
      ].flatMap((note) => (note ? note.trim() : [])),
      output,
      objectTo: replies.objectTo,
      onEvent: ({ kind }) => (kind === "tool" ? beforeActing() : undefined),
    });
    return this.toResult(outcome, replies);
  }

  private toResult(outcome: Outcome, replies: Replies): Result {
    const { end, text, notice, files, cutOff, sessionId, outside } = outcome;
    if (end === "shutdown") throw new Halt(end, text);
    if (end !== "answered")
      return { status: end === "daily-cap" ? "capped" : "failed", problem: notice ?? text, sessionId };
    const report = replies.toReport(text);
    const { caveat, ...trouble } = judgeCalls(outcome) ?? {};
    if (!report)
      return { status: "silent", ...trouble, sessionId, state: { smallTalk: replies.smallTalkAfterSilence() } };
    const previous = {
      report: report.length > PREVIOUS_CHARS ? keepStart(report, PREVIOUS_CHARS) + REST_LEFT_OUT : report,
      outside,
      audience: this.context.origin.audience,
      atMs: this.app.clock.now(),
    };
    const ending: Ending = cutOff ? { status: "incomplete", problem: say.replyCutOff() } : { status: "ok" };
    // What was old news beside the last report may be news beside this one.
    const state = { previous, smallTalk: undefined };
    return { ...ending, ...trouble, files, report, caveat, sessionId, outside, state };
  }
}
