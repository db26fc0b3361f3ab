import type { ToolCall, ToolSpec } from "../../store/transcript.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ReportedUsage } from "../price.ts";

export interface Picture {
  mime: string;
  base64: string;
}

/** A message made ready for one model: nothing in it is empty or foreign. A step's results are kept together. */
export type Turn =
  | { role: "user"; text: string; pictures: Picture[] }
  | { role: "assistant"; text: string; calls: ToolCall[]; native?: unknown }
  | { role: "results"; results: { callId: string; text: string; pictures: Picture[]; failed?: boolean }[] };

export interface Prompt {
  system: string;
  tools: ToolSpec[];
  turns: Turn[];
  /** Fields of the body that name the conversation, where the provider has any. */
  session?: Record<string, unknown>;
}

/** A reply as it arrives. What it holds when a stream breaks is still billed. */
export interface Draft {
  text: string;
  calls: ToolCall[];
  /** What this protocol wants back in `Turn.native`. */
  native?: unknown;
  usage?: ReportedUsage;
  /** Unset until the provider says that the reply is over. */
  end?: "done" | "cut-off" | "refused";
}

export interface Exchange {
  endpoint: Endpoint;
  prompt: Prompt;
  /** What the prompt was made to fit. */
  contextLength: number;
  signal: AbortSignal;
  draft: Draft;
  /** Called with whatever the model has produced, reasoning included, and at the end, but never for a keep-alive. */
  progress(written: string): void;
}

/** Sends the prompt and fills in the draft. */
export type Protocol = (exchange: Exchange) => Promise<void>;

export const dataUrl = ({ mime, base64 }: Picture): string => `data:${mime};base64,${base64}`;
