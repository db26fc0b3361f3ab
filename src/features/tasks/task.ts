// The contract between the task mechanism and a kind of task. docs/extending.md has an example.

import type { Purse, RunSpec } from "../../agent/run.ts";
import type { Message } from "../../base/messages.ts";
import type { Origin } from "../../store/origin.ts";
import type { Source } from "../../store/sessions.ts";
import type { Spend } from "../../store/usage.ts";

/** `stopped` was someone's choice. `cut-off` was a limit or a restart. */
export type Status = "running" | "done" | "blocked" | "failed" | "stopped" | "cut-off";

/** What a task keeps of the turn that it came from. */
export interface Start {
  sessionId?: string;
  /** What the person had asked for. */
  purpose: string;
  /** What the session had read by then. */
  sources: Source[];
  /** How many tasks woken turns have started here, this one included, since a person asked for one. */
  chain: number;
  /** A person spoke in that turn, so they hear of its end even if it works for a goal. */
  isAwaited?: boolean;
  parentChat?: string;
  headless?: boolean;
  /** The job that started it. A job has no conversation to wake, so its chat just gets the account. */
  job?: string;
}

export interface Task<State = unknown> extends Spend {
  id: number;
  kind: string;
  status: Status;
  title: string;
  origin: Origin;
  start: Start;
  state: State;
  /** The task that it works for, and whose budget it shares. */
  parentId: number | null;
  attempts: number;
  maxTokens: number | null;
  maxUsd: number | null;
  /** A stored message on how it ended. */
  how: string | null;
  output: string;
  startedMs: number;
  deadlineMs: number;
  endedMs: number | null;
}

export interface NewTask<State> {
  title: string;
  /** Stored as JSON. */
  state: State;
  /** Time in which Limpet is down counts too. */
  timeMs: number;
  budget?: Spend;
}

export interface Ending {
  status: Exclude<Status, "running">;
  /** Whole sentences, such as "It failed with exit status 2." */
  how: Message;
  /** In place of the output that `TaskKind.result` gives. */
  output?: string;
}

export interface TaskContext extends Pick<RunSpec, "approve"> {
  /** Aborts when the task is stopped, overdue or no longer allowed, and at shutdown. */
  signal: AbortSignal;
  purse: Purse;
}

export interface TaskKind<State = unknown> {
  /** As `limpet tasks --json` shows it. */
  name: string;
  /** Such as "Process 3". */
  label(params: { id: string }): Message;
  /** After a restart `run` is called again, to go on from what is stored. Any other kind is reported as cut off. */
  resumes?: boolean;
  /** It is made of turns in its chat. So its end wakes no model, and a chain of waking does not count it. */
  takesTurns?: boolean;
  /** How much of the end of its output a woken model gets, if not all. */
  tailChars?: number;
  /** Ends the account of one that is not done. */
  howToGoOn?: Message;
  /** What it throws makes the task fail. */
  run(task: Task<State>, context: TaskContext): Promise<Ending>;
  /** What it has to show, however it ends, and what that was made from. It may be asked in any process. */
  result?(task: Task<State>): { output: string; sources?: Source[] };
  /** For its page in the dashboard: all of what `title` begins, how it is going, and its own session. */
  describe?(task: Task<State>): { text: string; progress?: Message; sessionId?: string };
  /** Runs in the transaction that ends it. */
  onEnd?(task: Task<State>): void;
}

/** Whether nothing more may be done in its name. */
export const isHalted = ({ status }: Pick<Task, "status">): boolean => !["running", "done", "blocked"].includes(status);
