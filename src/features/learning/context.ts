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

/** Of any one background run. */
export const LIMITS = { steps: 12, timeMs: 300_000 };
