// What a session's log holds. Entries are only ever added.
import type { Quote } from "../../channels/contract.ts";
import type { AssistantMessage, ToolMessage, ToolSpec, UserMessage } from "./transcript.ts";

/** The lines that the model has been shown, by the title of their section. */
export type Briefed = Record<string, string[]>;

/** The frozen start of every request from here on. */
export interface PrefixEntry {
  type: "prefix";
  reason: "start" | "compaction" | "model" | "persona";
  system: string;
  tools: ToolSpec[];
  model: string;
  /** A digest of SOUL.md and the chat's persona. */
  persona: string;
  briefed: Briefed;
}

export interface UserEntry extends Omit<UserMessage, "role"> {
  type: "user";
  /** The person's own words, without the notes that `text` has before them. */
  said: string;
  speaker?: string;
  /** The names of the files that came with it. */
  files?: string[];
  /** The messages that it was made from, on a channel whose quotes have only an id. */
  quotable?: Quote[];
  byGuest?: boolean;
  /** It arrived in the middle of a turn. */
  steers?: boolean;
  /** Present when this turn told the model of changes. */
  briefed?: Briefed;
}

/** For whom a tool is called, and where. */
export interface Asker {
  person: string;
  role: string;
  channel: string;
  chat: string;
  job?: string;
}

/** `refused`: no right to it. `blocked`: by a hook. `denied`: it got no yes. `stopped`: its run ended first. */
export type CallOutcome = "ok" | "failed" | "refused" | "blocked" | "denied" | "stopped";

export interface AssistantEntry extends Omit<AssistantMessage, "role"> {
  type: "assistant";
  /** Present with calls. */
  asker?: Asker;
  model?: string;
  usage?: { inputTokens: number; cachedTokens: number; outputTokens: number; usd?: number };
}

export interface ResultEntry extends Omit<ToolMessage, "role"> {
  type: "result";
  /** The tool's description, for a model that has not been shown it. It is no part of what happened. */
  introduction?: string;
  outcome?: CallOutcome;
}

export type Entry =
  | PrefixEntry
  | UserEntry
  | AssistantEntry
  | ResultEntry
  /** Committed before a tool runs, so that it never runs twice. */
  | { type: "started"; callId: string }
  /** A file that a reply named, which counts as a call of the tool that sends files. */
  | { type: "attached"; tool: string; path: string; asker: Asker; outcome: CallOutcome }
  /** What the person was told in place of an answer. The model does not see it. */
  | { type: "unanswered"; notice: string }
  /** `summary` stands in for the entries before `keepFrom`. */
  | { type: "compaction"; summary: string; keepFrom: number }
  /** The messages from entry `from` on are taken back, by `/undo` or `/retry`. */
  | { type: "rewind"; from: number }
  /** The session starts as a copy of another one at entry `upTo`, and so shares its cached prefix. */
  | { type: "fork"; sessionId: string; upTo: number };

export type Logged<Kind extends Entry = Entry> = Kind & { id: number; atMs: number };
