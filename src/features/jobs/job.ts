import { type Address, formatAddress } from "../../../channels/address.ts";
import { isPrivate } from "../../access/policy.ts";
import type { App } from "../../app/feature.ts";
import { sha256 } from "../../base/files.ts";
import { type Audience, type Origin, TERMINAL_ORIGIN } from "../../store/origin.ts";
import type { Sandbox } from "../shell/sandbox.ts";
import type { Skills } from "../skills/skills.ts";
import type { Tasks } from "../tasks/tasks.ts";
import type { Clock } from "./clock.ts";
import { parseSchedule, type Schedule } from "./schedule.ts";
import type { JobSpec } from "./settings.ts";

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
  /** Why it is paused, from `toStored`. */
  paused: string | null;
}

/** What one run leaves for the next. */
export interface JobState {
  failures?: number;
  /** The last problem that the owner was told of. */
  told?: { status: string; atMs: number };
  previous?: { report: string; outside: boolean; audience: Audience; atMs: number };
  /** A digest of the script's output when the model last dealt with it. */
  seenOutput?: string;
  /** Remarks beside the word for silence that the model has taken back since its last report. */
  smallTalk?: string[];
  /** The heartbeat's alerts of the last day. */
  alerts?: { digest: string; atMs: number }[];
  /** From before the clock was set back. The next slot that is claimed ends it. */
  formerPlan?: Plan;
}

export interface Job extends Definition {
  /** Null once it has no slot left. */
  nextRunMs: number | null;
  /** What the clock said when that slot was worked out. */
  plannedMs: number;
  state: JobState;
  /** The runs up to this one were those of a removed job with the same name. */
  afterRunId?: number;
}

export type Plan = Pick<Job, "nextRunMs" | "anchorMs" | "plannedMs">;

/** Differs once it has been edited or made anew, or has run for the last time. */
export const versionOf = ({ spec, anchorMs, nextRunMs }: Job): string =>
  sha256(JSON.stringify([spec, anchorMs, nextRunMs === null]));

/** Names that differ only in case, or in how an accent is encoded, are one name. */
export const foldName = (name: string): string => name.normalize().toLowerCase();

export interface Destination {
  address: Address;
  audience: Audience;
}

/** What jobs work with. */
export interface JobContext extends App {
  clock: Clock;
  skills: Skills;
  sandbox: Sandbox;
  tasks: Tasks;
}

export const scheduleOf = ({ spec, anchorMs }: Pick<Definition, "spec" | "anchorMs">): Schedule =>
  parseSchedule(spec.schedule, spec.timezone, anchorMs);

export function kindOf({ reminder, script, prompt }: JobSpec): "reminder" | "script" | "gated" | "prompt" {
  if (reminder) return "reminder";
  if (script) return prompt ? "gated" : "script";
  return "prompt";
}

/** A job that names no address goes to whoever is the first owner when it runs. */
export const addressesOf = ({ spec }: Pick<Definition, "spec">, app: JobContext): string[] =>
  spec.deliver.length > 0 ? spec.deliver : [formatAddress(app.people.ownerAddresses()[0] ?? TERMINAL_ORIGIN)];

/** The least trusted destination's. Two untrusted ones must not see each other's memory, so the job gets its own. */
export function audienceOf(name: string, destinations: Destination[]): Audience {
  const [first = "private", ...others] = new Set(
    destinations.map(({ audience }) => audience).filter((audience) => !isPrivate(audience)),
  );
  return others.length > 0 ? `group:job:${name}` : first;
}
