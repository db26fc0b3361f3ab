import { UserError } from "../base/errors.ts";
import type { Text } from "../base/messages.ts";
import type { Config } from "../config/schema/index.ts";
import type { Image, Message, Native, ToolCall, ToolSpec } from "../store/transcript.ts";
import type { Spend } from "../store/usage.ts";

export type AuxiliaryTask = keyof Config["auxiliary"];

/** Which model to ask first. Whatever it names, the main model and then the fallbacks stand behind it. */
export interface Choice {
  /** An id at the main provider, or `provider:id`, as `/model` and jobs name one. */
  model?: string;
  /** Wins over `model` when that task has a model of its own. */
  task?: AuxiliaryTask;
  /** A chat's own `reasoning_effort`. Tasks and fallbacks keep theirs. */
  effort?: string;
  /** Ask this model alone, with no fallback. */
  only?: boolean;
}

export interface ModelInfo {
  /** `provider:id` */
  name: string;
  contextLength: number;
  seesImages: boolean;
}

/** What a provider has told about a model. */
export interface Facts {
  contextLength?: number;
  /** What the server cannot exceed, whatever the settings say. */
  mostContext?: number;
  seesImages?: boolean;
  /** The server passes its calls on to a cloud. */
  isRemote?: boolean;
  /** The server would drop the start of a long prompt without a word. */
  isOutdated?: boolean;
}

export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  /** The same for requests that begin alike. */
  cacheKey?: string;
}

export interface Usage {
  /** All input, the cached part included. */
  inputTokens: number;
  cachedTokens: number;
  outputTokens: number;
  /** Undefined when the price is unknown. */
  usd?: number;
  /** The price is a cautious guess, or the reply never ended and so its tokens were not reported. */
  isEstimate?: boolean;
}

/** Has text, calls or both. Reasoning is never in `text`. */
export interface Reply {
  text: string;
  /** Ids are unique within the conversation, and arguments are a JSON object. */
  calls: ToolCall[];
  native?: Native;
  model: string;
  usage: Usage;
  /** The model ran out of output tokens. */
  cutOff: boolean;
}

export type ModelEvent =
  /** All the visible text so far. It starts over when a request is retried. */
  | { kind: "text"; text: string }
  | { kind: "waiting"; waitMs: number; cause: string }
  /** Once per outage, not per request. */
  | { kind: "fallback"; notice: Text };

export interface CallOptions {
  choice: Choice;
  signal: AbortSignal;
  /** Runs before every request, retries included. What it throws ends the call. */
  beforeRequest(): void;
  /** Runs for every request that may be billed, with an estimate when the provider gave no figures. */
  onUsage(model: string, usage: Usage): void;
  /** What is left under the spending caps. A reply is stopped once it has used that up. */
  allowance?(): Spend;
  onEvent?(event: ModelEvent): void;
  /** Its previews have several readers. */
  isInGroup?: boolean;
  loadImage(image: Image): Buffer;
}

export type ModelFailure =
  | "unset"
  | "auth"
  | "credit"
  | "unknown-model"
  | "refused"
  | "too-long"
  | "rejected"
  | "unavailable"
  | "empty"
  | "endless";

/** Its message is a plain sentence for the user, with the fix. */
export class ModelError extends UserError {
  constructor(
    readonly failure: ModelFailure,
    message: Text,
  ) {
    super(message);
  }
}
