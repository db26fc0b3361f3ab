import type { Logger } from "pino";
import type { Agent } from "../../agent/agent.ts";
import type { Settings } from "../../config/settings.ts";
import type { Store } from "../../store/store.ts";
import type { Memory } from "../memory/memory.ts";
import type { Skills } from "../skills/skills.ts";

/** What learning is built from. */
export interface LearningParts {
  settings: Settings;
  store: Store;
  log: Logger;
  agent: Agent;
  skills: Skills;
  memory: Memory;
  notifyOwner(line: string): void;
  /** The names of the skills that scheduled jobs load. */
  skillsInJobs(): string[];
  /** Aborts at shutdown. */
  signal: AbortSignal;
}

/** A source in the archive. */
export const TASK_SUMMARY = "task summary";

/** Of any one background run. */
export const LIMITS = { steps: 12, timeMs: 300_000 };
