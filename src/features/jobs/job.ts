import type { Address } from "../../../channels/address.ts";
import type { JobSpec } from "../../config/schema/jobs.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience, Origin } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "./clock.ts";
import { parseSchedule, type Schedule } from "./schedule.ts";

/** The job that the `heartbeat` settings describe. */
export const HEARTBEAT = "heartbeat";

/** What was asked for, and by whom. */
export interface Definition {
  spec: JobSpec;
  origin: Origin;
  /** A reminder whose text no owner wrote or approved. */
  outside: boolean;
  /** When the schedule was set. */
  anchorMs: number;
  /** Why it is paused. */
  paused: string | null;
}

/** What one run leaves for the next. */
export interface Trail {
  failures?: number;
  /** The last problem that the owner was told of. */
  told?: { status: string; atMs: number };
  previous?: { report: string; outside: boolean; audience: Audience; atMs: number };
  /** A digest of the script's output when the model last dealt with it. */
  seenOutput?: string;
  /** The heartbeat's alerts of the last day. */
  alerts?: { digest: string; atMs: number }[];
}

export interface Job extends Definition {
  /** Null once it has no slot left. */
  nextRunMs: number | null;
  trail: Trail;
}

export interface Destination {
  address: Address;
  audience: Audience;
}

/** What the rules about jobs need from the parts above. */
export interface JobParts {
  settings: Settings;
  store: Store;
  clock: Clock;
  /** Throws a `UserError` if the address is malformed, its channel is off, or that sender may not reach it. */
  resolve(text: string, origin: Origin): Destination;
  /** The first owner's direct chat. */
  ownerAddress(): Address | undefined;
  /** A skill's instructions. Throws a `UserError` if the audience has no such skill. */
  loadSkill(name: string, audience: Audience): string;
  /** Tells the scheduler, wherever it runs, that jobs have changed. */
  poke(): void;
}

export const scheduleOf = ({ spec, anchorMs }: Pick<Definition, "spec" | "anchorMs">): Schedule =>
  parseSchedule(spec.schedule, spec.timezone, anchorMs);

export function kindOf({ reminder, script, prompt }: JobSpec): "reminder" | "script" | "gated" | "prompt" {
  if (reminder) return "reminder";
  if (script) return prompt ? "gated" : "script";
  return "prompt";
}
