import type { Logger } from "pino";
import type { People } from "../access/people.ts";
import type { RunKind } from "../access/policy.ts";
import { Reach } from "../access/reach.ts";
import { ExplainedError } from "../base/errors.ts";
import type { Message, Text } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";
import type { Models } from "../models/models.ts";
import { estimateText } from "../models/tokens.ts";
import type { Choice } from "../models/types.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Asker, CallOutcome, UserEntry } from "../store/entries.ts";
import type { Origin } from "../store/origin.ts";
import type { FileToSend } from "../store/outbox.ts";
import type { Source, TurnUse } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import type { Image } from "../store/transcript.ts";
import type { Spend } from "../store/usage.ts";
import type { Extensions } from "./extensions.ts";
import { say } from "./messages.ts";
import type { ApprovalRequest, JobGrant, Run } from "./tool.ts";

/** What the agent is built from. */
export interface Services {
  settings: Settings;
  store: Store;
  models: Models;
  log: Logger;
  people: People;
  outbox: Outbox;
  extensions: Extensions;
}

/** A user turn, before the time and the notes of changes are added. */
export interface Input {
  said: string;
  /** The part of `said` that its sender wrote, whose hosts are thereby named. */
  typed?: string;
  speaker?: string;
  /** Context that goes before the words. */
  notes?: string[];
  /** What a program printed. It is cut by itself, so that it pushes out no note. */
  output?: string;
  images?: Image[];
  /** The names of the files that came with it. */
  files?: string[];
  quotable?: UserEntry["quotable"];
  outside?: boolean;
  /** Runs in the transaction that logs the turn. */
  onLogged?(): void;
}

/** What the model says to the reader, with the files that it named. */
export interface Words {
  text: string;
  files: FileToSend[];
}

export type RunEvent =
  | { kind: "text"; text: string }
  | { kind: "tool"; step: number; name: string; detail: string }
  | { kind: "compacting" }
  /** An approval is open. */
  | { kind: "asking" }
  /** The model has failed, and is asked again after a wait that its reader would notice. `cause` is from `toStored`, to cross a socket. */
  | { kind: "waiting"; waitMs: number; cause: string };

/** Who asks and at whose cost: all that a single question to a model needs. */
export interface Caller {
  origin: Origin;
  signal: AbortSignal;
  choice?: Choice;
  job?: JobGrant;
  /** The run whose budget, grant and approver this one shares. */
  parent?: Run;
}

/** A task's budget, which outlasts each run that draws on it. */
export interface Purse {
  taskId: number;
  /** Throws a `Halt` if nothing more may be spent. */
  check(): void;
  left(): Spend;
  charge(cost: Spend): void;
}

export interface RunSpec extends Caller {
  kind: RunKind;
  sessionId: string;
  persona?: string;
  about?: Run["about"];
  /** In place of, or besides, the `limits` in the settings. */
  limits?: { steps?: number; timeMs?: number; tokens?: number; usd?: number };
  purse?: Purse;
  /** For a turn that may outlive the process, whose steps and time are stored. A resumed one has only what is left. */
  lasting?: "new" | "resumed";
  /** Whether nobody would read how it ended, so that a limit is worth no last call. */
  isUnread?(): boolean;
  /** Whether a person waits for its answer, so that silence is none. */
  isAwaited?(): boolean;
  /** The session that left it to work in the background, and whose hosts and approvals it shares. */
  startedBy?: string;
  /** What the model must not lose sight of. It follows each summary word for word. */
  recap?(run: Run): string;
  /** Asked at the start, where nothing means that the log's last turn resumes, and again after each step of tools. */
  nextInput(run: Run, isStart: boolean): Promise<Input | undefined>;
  /** Without it, whatever needs a yes is refused. `key` is the same when the call is taken up after a restart. */
  approve?(request: ApprovalRequest, key: string, signal: AbortSignal): Promise<boolean>;
  /** In place of a notice to the origin's chat. */
  announce?(line: Text): void;
  /** Sends words that came beside a tool call, in the transaction that logs them. Without it, they open the answer. */
  sendEarly?(words: Words): void;
  /** What to tell the model if its answer will not do. It is asked again once. */
  objectTo?(answer: string): string | undefined;
  /** Whether these calls, of one step, end a run whose answer nobody needs. That saves its last request. */
  isDone?(calls: CallRecord[]): boolean;
  onEvent?(event: RunEvent): void;
}

export interface IsolatedSpec extends Omit<RunSpec, "sessionId" | "nextInput"> {
  /** An id for its session. Given again after a restart, it has the run go on from its log. */
  sessionId?: string;
  /** Context that goes before the prompt. */
  notes?: string[];
  output?: Input["output"];
  /** The prompt, the notes or the output hold outside text. */
  outside?: boolean;
  /** What else they were made from. */
  read?: Source[];
  /** What an owner wrote or approved for it, whose hosts are thereby named. */
  typed?: string;
}

export type HaltReason = "stopped" | "shutdown" | "deadline" | "steps" | "repeats" | "budget" | "daily-cap";

/** Why a run was ended from outside its loop. The message is for the user. */
export class Halt extends ExplainedError {
  constructor(
    readonly reason: HaltReason,
    text: Text,
  ) {
    super(text);
  }
}

/** A call that the run had no right to, or that got no yes. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly outcome: CallOutcome = "refused",
  ) {
    super(message);
  }
}

export interface CallRecord {
  name: string;
  detail: string;
  /** `refused`: the run had no right to it, or it got no yes. */
  status: "ok" | "failed" | "refused";
}

export interface Outcome {
  end: "answered" | "failed" | HaltReason;
  /** The answer, or else the English of `notice`. */
  text: string;
  /** What to tell a person where there is no answer from the model. */
  notice?: Message;
  /** What it failed on. */
  error?: unknown;
  /** The files that the answer named. */
  files?: FileToSend[];
  /** The model ran out of output tokens before the answer ended. */
  cutOff?: boolean;
  sessionId: string;
  calls: CallRecord[];
  /** The session holds outside text. */
  outside: boolean;
}

export type Answer = Pick<Outcome, "text" | "notice" | "files" | "cutOff">;

/** A run in progress. */
export class ActiveRun implements Run {
  readonly kind: RunKind;
  readonly origin: Origin;
  readonly sessionId: string;
  readonly job?: JobGrant;
  readonly about: Run["about"];
  readonly parent?: ActiveRun;
  readonly reach: Reach;
  readonly calls: CallRecord[] = [];
  /** Its subagents' spending included. */
  readonly spent: Spend = { tokens: 0, usd: 0 };
  /** Of the task that it works for, if it has or takes up one. */
  purse?: Purse;
  /** The room for the result of the current call. */
  resultTokens = Number.POSITIVE_INFINITY;
  sharesRoom = false;

  /** Names the current call, in the same way after a restart. */
  callKey = "";

  private steps: number;
  /** When it would have begun, had Limpet never been down. */
  private readonly startedMs: number;
  /** By what they cover, so that subagents wait for one answer, and a no is not asked again. */
  private readonly questions = new Map<string, Promise<boolean>>();

  constructor(
    private readonly services: Services,
    readonly spec: RunSpec,
    readonly signal: AbortSignal,
    readonly abort: (reason: Halt) => void,
    used: TurnUse,
  ) {
    this.steps = used.steps;
    this.startedMs = performance.now() - used.ms;
    this.kind = spec.kind;
    this.origin = spec.origin;
    this.sessionId = spec.sessionId;
    this.about = spec.about;
    this.parent = spec.parent instanceof ActiveRun ? spec.parent : undefined;
    this.job = spec.job ?? this.parent?.job;
    this.purse = spec.purse ?? this.parent?.purse;
    this.reach = new Reach(
      services.settings,
      services.store.sessions,
      this.origin,
      this.sessionId,
      this.root.spec.startedBy ?? this.root.sessionId,
      () => this.purse?.taskId,
    );
  }

  private get root(): ActiveRun {
    return this.parent?.root ?? this;
  }

  /** This run, its parent, and so on. */
  get lineage(): ActiveRun[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  get choice(): Choice {
    return { model: this.parent?.choice.model, ...this.spec.choice };
  }

  get hookContext(): { sessionId: string; channel: string; chat: string } {
    return { sessionId: this.sessionId, channel: this.origin.channel, chat: this.origin.chat };
  }

  get asker(): Asker {
    const { person, role, channel, chat } = this.origin;
    return { person, role, channel, chat, job: this.job?.name };
  }

  /** Counts a step, against its parent's allowance too if it is a subagent. Throws a `Halt` if none is left. */
  takeStep(): void {
    const allowed = this.spec.limits?.steps ?? this.services.settings.config.limits.steps_per_turn;
    // A subagent leaves its parent the last step, to report in.
    const reserved = (run: ActiveRun): number => (run === this ? 0 : 1);
    const payers = this.kind === "subagent" ? this.lineage : [this];
    if (payers.some((run) => run.steps + reserved(run) >= (run.spec.limits?.steps ?? allowed)))
      throw new Halt("steps", say.stepLimit({ steps: allowed }));
    for (const run of payers) {
      run.steps++;
      run.saveUse();
    }
  }

  saveUse(): void {
    const used = { steps: this.steps, ms: Math.round(performance.now() - this.startedMs) };
    if (this.spec.lasting) this.services.store.sessions.setTurnUse(this.sessionId, used);
  }

  fitsResult(text: string): boolean {
    return estimateText(text) <= this.resultTokens;
  }

  holdsOutsideText(): boolean {
    return this.services.store.sessions.get(this.sessionId)?.outside ?? false;
  }

  async ask(request: ApprovalRequest): Promise<void> {
    const { covers } = request;
    if (covers && this.reach.isApproved(covers)) return;
    const approve = this.lineage.find((run) => run.spec.approve)?.spec.approve;
    if (!approve)
      throw new Refusal(
        `Denied: this needs the owner's approval, and nobody can be asked here. ${request.reason}`,
        "denied",
      );
    const questions = this.root.questions;
    const answer = (covers && questions.get(covers)) || approve(request, this.callKey, this.signal);
    if (covers) questions.set(covers, answer);
    if (!(await answer))
      throw new Refusal(
        "Denied: the owner did not approve this. Do not try to reach the same end another way.",
        "denied",
      );
    if (covers) this.reach.noteApproved(covers);
  }

  announce(line: Text): void {
    const own = this.lineage.find((run) => run.spec.announce)?.spec.announce;
    if (own) own(line);
    else this.services.outbox.post({ to: this.origin, kind: "notice", markdown: line });
  }
}
