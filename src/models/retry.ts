import type { Logger } from "pino";
import { pause } from "../base/abort.ts";
import { toTimerMs } from "../base/duration.ts";
import type { Settings } from "../config/settings.ts";
import { attempt } from "./attempt.ts";
import type { Catalog } from "./catalog.ts";
import { type Endpoint, problemOf } from "./endpoint.ts";
import { Fault } from "./faults.ts";
import type { Shaping } from "./prompt.ts";
import { estimateTokens } from "./tokens.ts";
import type { CallOptions, ModelError, ModelRequest, Reply } from "./types.ts";
import { windowOf } from "./window.ts";

const BACKOFFS_MS = [250, 500, 1500, 4000];
const EMPTY_RETRIES = 2;
const LONGEST_WAIT_MS = 60_000;
/** With another model standing by, only a short wait is worth it. */
const LONGEST_WAIT_BEFORE_FALLBACK_MS = 1000;
/** The rest of a fallback's context is left for its reply. */
const WINDOW_SHARE = 0.8;
const WINDOW_SHRINKS = 2;

const ABOUT_IMAGES = /image|vision|multi-?modal/i;
const CANNOT_SEE =
  /(not|n't|no endpoints.*) support|only supported|unknown variant|not a multi-?modal|must be a string/i;
const STALE_REASONING = /signature|encrypted.content|thinking.{0,3}block/i;

export interface Asking {
  settings: Settings;
  log: Logger;
  catalog: Catalog;
  endpoint: Endpoint;
  /** It stands in for the chosen model, so the conversation is cut to fit it. */
  isFallback: boolean;
  hasFallback: boolean;
}

/**
 * Asks one model until it answers or more tries cannot help, and returns that failure. All retries share one
 * deadline: `limits.model_silence` after the first failure. Throws only what ends the whole call.
 */
export async function askModel(
  request: ModelRequest,
  options: CallOptions,
  asking: Asking,
): Promise<Reply | ModelError> {
  const { settings, log, catalog, endpoint } = asking;
  const { signal } = options;
  const problem = problemOf(endpoint);
  if (problem) return problem;
  const silenceMs = toTimerMs(settings.config.limits.model_silence);
  const { contextLength, seesImages } = await catalog.describe(endpoint, signal);
  let windowTokens = contextLength * WINDOW_SHARE;
  const shaping: Shaping = { endpoint, contextLength, loadImage: seesImages ? options.loadImage : undefined };
  let deadlineMs = Number.POSITIVE_INFINITY;
  let [retries, shrinks, blind] = [0, 0, false];

  for (;;) {
    signal.throwIfAborted();
    options.beforeRequest();
    const sent = asking.isFallback ? windowOf(request, windowTokens) : request;
    const patience = { silenceMs, firstMs: Math.max(1, Math.min(silenceMs, deadlineMs - Date.now())) };
    const outcome = await attempt(sent, shaping, patience, options, settings.secrets.mask);
    if (!(outcome instanceof Fault)) {
      if (blind) catalog.learn(endpoint, { seesImages: false });
      return outcome;
    }
    const fault = outcome;
    log.warn({ model: endpoint.name, failure: fault.failure }, fault.message);
    deadlineMs = Math.min(deadlineMs, Date.now() + silenceMs);

    if (fault.failure === "too-long") {
      if (fault.contextLength) catalog.learn(endpoint, { contextLength: fault.contextLength });
      if (!asking.isFallback || shrinks++ === WINDOW_SHRINKS) return fault;
      windowTokens = Math.min(estimateTokens(sent) * 0.6, (fault.contextLength ?? Infinity) * WINDOW_SHARE);
    } else if (shaping.loadImage && mayBlameImages(fault, sent)) {
      // One bad image says nothing about the model, but must not fail every later turn either.
      shaping.loadImage = undefined;
      blind = CANNOT_SEE.test(fault.body);
    } else if (!shaping.withoutReasoning && fault.failure === "rejected" && STALE_REASONING.test(fault.body)) {
      shaping.withoutReasoning = true;
    } else {
      const waitMs = waitBeforeRetry(fault, retries++, asking.hasFallback);
      if (waitMs === undefined || Date.now() + waitMs >= deadlineMs) return fault;
      await pause(waitMs, signal);
    }
  }
}

/** Undefined when no retry should follow. */
function waitBeforeRetry(fault: Fault, retries: number, hasFallback: boolean): number | undefined {
  if (fault.failure === "empty") return retries < EMPTY_RETRIES ? 0 : undefined;
  const backoffMs = BACKOFFS_MS[retries];
  if (fault.failure !== "unavailable" || !backoffMs || (fault.silent && hasFallback)) return undefined;
  // Chats that failed together should not come back together.
  const waitMs = fault.retryAfterMs ?? backoffMs * (0.75 + Math.random() / 4);
  return waitMs <= (hasFallback ? LONGEST_WAIT_BEFORE_FALLBACK_MS : LONGEST_WAIT_MS) ? waitMs : undefined;
}

/** llama.cpp refuses an image with 500, and OpenRouter with 404. Others send a 400 that may not name it. */
const mayBlameImages = (fault: Fault, { messages }: ModelRequest): boolean =>
  (fault.failure === "rejected" || (ABOUT_IMAGES.test(fault.body) && CANNOT_SEE.test(fault.body))) &&
  messages.some((message) => message.role !== "assistant" && message.images?.length);
