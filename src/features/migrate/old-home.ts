// What a reader finds in another assistant's home, in terms that belong to neither.

import type { Address } from "../../../channels/address.ts";
import type { Message, Text } from "../../base/messages.ts";
import type { Path } from "../../config/yaml.ts";
import type { AssistantEntry, ResultEntry, UserEntry } from "../../store/entries.ts";
import type { JobInput } from "../jobs/settings.ts";

export interface OldHome {
  /** Its `.env`, its providers' keys under Limpet's names for them, and whatever else `${NAME}` refers to. */
  variables: Record<string, string>;
  /** Those that mean the same in Limpet, by their keys there. */
  settings: [path: Path, value: unknown][];
  /** The main model, then its fallbacks. */
  models: OldModel[];
  channels: OldChannel[];
  /** As entries of `terminal.allow`. */
  commands: string[];
  servers: OldServer[];
  texts: Partial<Record<"SOUL.md" | "AGENTS.md" | "MEMORY.md" | "USER.md", string>>;
  heartbeat?: { checks: string; isOff: boolean; deliver?: string };
  /** For the archive. */
  notes: { source: string; text: string; atMs: number }[];
  /** `name` is the path under `workspace/files`. */
  files: { path: string; name: string }[];
  /** Of two with one name, the first wins. */
  skills: OldSkill[];
  jobs: OldJob[];
  conversations: OldConversation[];
}

export interface OldModel {
  /** As the rival calls it. */
  provider: string;
  id: string;
  baseUrl?: string;
  /** Limpet's name for the protocol if it has one, else the rival's. */
  api?: string;
  key?: string;
  contextLength?: number;
  /** As `reasoning_effort`. */
  effort?: string;
}

export interface OldSkill {
  folder: string;
  /** The variables that the settings gave it. */
  given: string[];
  /** It was installed from a public registry. */
  isPublished: boolean;
}

export interface OldChannel {
  /** Limpet's, if it has this channel. */
  name: string;
  /** By their keys in Limpet's settings. */
  settings: Record<string, string | undefined>;
  /** Those that the settings may have come from. */
  variables: string[];
  /** Whom it named as owners or admins. Absent if it had no such list, and those `allowed` count as owners. */
  admins?: string[];
  /** Who else could write to it directly: by a list that someone wrote, or by pairing. */
  allowed: string[];
  paired: string[];
  /** The chats in which it answered without a mention. */
  unprompted: string[];
}

/** Its text may hold `${NAME}`. */
export interface OldServer {
  name: string;
  url?: string;
  /** With its arguments. */
  command: string[];
  env: Record<string, string>;
  headers: Record<string, string>;
  cwd?: string;
  isSse: boolean;
  isOff: boolean;
  usesOauth: boolean;
  timeoutMs?: number;
  include?: string[];
  exclude: string[];
}

export interface OldJob extends Omit<JobInput, "model"> {
  name: string;
  schedule: string;
  /** What an interval counts from. */
  anchorMs?: number;
  model?: OldModel;
  /** Why it would not behave as it did. Such a job arrives paused. */
  doubts: Message[];
}

export type OldMessage = (UserEntry | AssistantEntry | ResultEntry) & { atMs: number };

export interface OldConversation {
  id: string;
  /** Changes when it grows, and is cheap to find out. */
  version: string;
  title?: string;
  /** Absent for a terminal, or a session that all direct chats shared. */
  place?: Address & { direct: boolean; sender?: string };
  /** People other than the owner may have written in it, whatever its place says. */
  isMixed?: boolean;
  read(): OldMessage[];
}

export interface LeftBehind {
  /** A string is a file's name. */
  what: Text;
  why: Message;
}
