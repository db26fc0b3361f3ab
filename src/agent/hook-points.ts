// The build ships this file alone, as the types of hooks, so it imports nothing.

/** What every hook is told. */
export interface HookContext {
  /** Absent for a message that belongs to no session yet. */
  sessionId?: string;
  channel: string;
  chat: string;
  /** ISO 8601 */
  time: string;
}

/** An attempt to use a tool. A job's script counts as one of `terminal`. */
interface Attempt {
  person: string;
  role: string;
  job?: string;
  tool: string;
  arguments: unknown;
}

type Outcome = "ok" | "failed" | "refused" | "blocked" | "denied" | "stopped";

/** The points at which hooks run, and what each adds to the context. Secrets are masked in all of it. */
export interface HookEvents {
  before_tool_call: Attempt;
  after_tool_call: Attempt & { outcome: Outcome; result: string; failed: boolean; durationMs: number };
  before_model_call: { step: number };
  after_model_call: { step: number; model: string; text: string; inputTokens: number; outputTokens: number };
  session_start: { kind: string };
  session_end: { reason: string };
  message_in: { sender: string; text: string };
  message_out: { kind: string; text: string };
}

export type HookPoint = keyof HookEvents;

/** What a hook module exports under the name of a point. Only `before_tool_call` can block. */
export type Hook<Point extends HookPoint> = (
  event: HookContext & HookEvents[Point],
) => Point extends "before_tool_call" ? Verdict | Promise<Verdict> : unknown;

/** Nothing lets the call go ahead. */
// biome-ignore lint/suspicious/noConfusingVoidType: a guard that blocks nothing has no return statement
export type Verdict = { block: string } | undefined | void;
