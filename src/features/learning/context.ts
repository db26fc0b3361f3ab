import type { IsolatedSpec, Outcome } from "../../agent/run.ts";
import type { App } from "../../app/feature.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Memory } from "../memory/memory.ts";
import type { Skills } from "../skills/skills.ts";

/** What learning works with. */
export interface LearningContext extends App {
  skills: Skills;
  memory: Memory;
  jobs: Jobs;
  /** Aborts at shutdown. */
  signal: AbortSignal;
}

/** A source in the archive. */
export const TASK_SUMMARY = "task summary";

const REVIEW_STEPS = 12;
const REVIEW_MS = 300_000;

interface ReviewSpec extends Omit<IsolatedSpec, "kind" | "signal" | "choice" | "limits"> {
  /** The chat's own, for want of one for reviews. */
  model?: string;
  steps?: number;
}

export function runReview(
  { agent, signal }: LearningContext,
  prompt: string,
  { model, steps = REVIEW_STEPS, ...spec }: ReviewSpec,
): Promise<Outcome> {
  const limits = { steps, timeMs: REVIEW_MS };
  return agent.runIsolated(prompt, { ...spec, kind: "review", signal, choice: { task: "review", model }, limits });
}
