// What a session's log holds. Entries are only ever added.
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
  byGuest?: boolean;
  /** It arrived in the middle of a turn. */
  steers?: boolean;
  /** Present when this turn told the model of changes. */
  briefed?: Briefed;
}

export interface AssistantEntry extends Omit<AssistantMessage, "role"> {
  type: "assistant";
  model?: string;
  usage?: { inputTokens: number; cachedTokens: number; outputTokens: number; usd?: number };
}

export interface ResultEntry extends Omit<ToolMessage, "role"> {
  type: "result";
}

export type Entry =
  | PrefixEntry
  | UserEntry
  | AssistantEntry
  | ResultEntry
  /** Committed before a tool runs, so that it never runs twice. */
  | { type: "started"; callId: string }
  /** `summary` stands in for the entries before `keepFrom`. */
  | { type: "compaction"; summary: string; keepFrom: number }
  /** The messages from entry `from` on are taken back, by `/undo` or `/retry`. */
  | { type: "rewind"; from: number }
  /** The session starts as a copy of another one at entry `upTo`, and so shares its cached prefix. */
  | { type: "fork"; sessionId: string; upTo: number };

export type Logged<Kind extends Entry = Entry> = Kind & { id: number; atMs: number };
