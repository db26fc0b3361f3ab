import type { ToolCall, ToolSpec } from "../../store/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Usage } from "../types.ts";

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
}

/** A reply as it arrives. What it holds when a stream breaks is still billed. */
export interface Draft {
  text: string;
  calls: ToolCall[];
  /** What this protocol wants back in `Turn.native`. */
  native?: unknown;
  usage?: Usage & { cacheWriteTokens?: number };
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
  /** Called whenever the model has produced something, reasoning and the end included, and never for a keep-alive. */
  progress(): void;
}

/** Sends the prompt and fills in the draft. */
export type Protocol = (exchange: Exchange) => Promise<void>;

export const dataUrl = ({ mime, base64 }: Picture): string => `data:${mime};base64,${base64}`;
