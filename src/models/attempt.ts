import { ExplainedError } from "../base/errors.ts";
import { withToolAliases } from "./aliases.ts";
import { repairCalls } from "./calls.ts";
import type { Endpoint } from "./endpoint.ts";
import { endless, explain, Fault, refusal, silence } from "./faults.ts";
import { say } from "./messages.ts";
import { priced, priceOf } from "./price.ts";
import { type PromptOptions, toPrompt } from "./prompt.ts";
import { anthropic } from "./protocols/anthropic.ts";
import { chat } from "./protocols/chat.ts";
import { ollama } from "./protocols/ollama.ts";
import type { Draft, Protocol } from "./protocols/protocol.ts";
import { responses } from "./protocols/responses.ts";
import type { Api } from "./providers.ts";
import { type Templates, visibleAfterOpened, visibleText } from "./think.ts";
import { estimateText, estimateTokens } from "./tokens.ts";
import type { CallOptions, ModelRequest, Reply, Usage } from "./types.ts";

const protocols: Record<Api, Protocol> = { chat, responses, anthropic, ollama };

/** How long a stream that stays open after its reply has ended is read, for the figures of usage. */
const LINGER_MS = 3000;
/** A reply may have `most` tokens unless its entry allows more, and `least` however near a spending cap is. */
const REPLY_TOKENS = { least: 4000, most: 128_000 };

export interface Timeouts {
  /** For the model's first output. */
  firstMs: number;
  /** Between outputs. */
  silenceMs: number;
}

/** One request to one model. The provider's failures are returned; an abort is thrown. */
export async function attempt(
  request: ModelRequest,
  promptOptions: PromptOptions,
  timeouts: Timeouts,
  options: CallOptions,
  mask: (text: string) => string,
  templates: Templates,
): Promise<Reply | Fault> {
  const { endpoint, contextLength } = promptOptions;
  const draft: Draft = { text: "", calls: [] };
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let timer = setTimeout(abort, timeouts.firstMs);
  let began = false;
  let ended = false;
  let shown = "";
  const opensTag = templates.opensTag(endpoint, options.isInGroup);
  const preview = (): string =>
    opensTag === "no" ? visibleText(draft.text, { growing: true }) : visibleAfterOpened(draft.text);
  const mostTokens = longestReply(promptOptions, options);
  // A stream has about a token in each piece, or else one for every four bytes.
  const written = { pieces: 0, bytes: 0, tokens: 0 };
  const progress = (piece: string): void => {
    written.bytes += Buffer.byteLength(piece);
    written.tokens = Math.max(++written.pieces, Math.ceil(written.bytes / 4));
    if (written.tokens > mostTokens && !draft.end) throw endless(endpoint, written.tokens);
    if (!ended) {
      clearTimeout(timer);
      timer = setTimeout(abort, Math.min(timeouts.silenceMs, draft.end ? LINGER_MS : Infinity));
    }
    began = true;
    ended = draft.end !== undefined;
    const text = options.onEvent ? preview() : "";
    if (text.length > shown.length) options.onEvent?.({ kind: "text", text });
    shown = text;
  };

  let failure: unknown;
  options.signal.addEventListener("abort", abort);
  try {
    const prompt = toPrompt(request, promptOptions);
    const protocol = withToolAliases(protocols[endpoint.api]);
    await protocol({ endpoint, prompt, contextLength, signal: stop.signal, draft, progress });
  } catch (error) {
    failure = error;
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener("abort", abort);
  }

  // A request that was turned away costs nothing. One that we gave up on may.
  if (failure && !began && !draft.usage && !draft.end && !stop.signal.aborted) return explain(failure, endpoint, mask);
  const estimate = {
    input: () => estimateTokens(request),
    output: () => Math.max(estimateDraft(draft), written.tokens),
  };
  const usage = priced(draft.usage ?? {}, estimate, endpoint);
  options.onUsage(endpoint.name, draft.end ? usage : { ...usage, isEstimate: true });
  options.signal.throwIfAborted();
  if (draft.end === "done") templates.learn(endpoint, draft.text);
  // It may have been cut off while it was still reasoning.
  if (draft.end === "cut-off" && opensTag === "yes") draft.text = preview();
  // Once the provider has ended the reply, nothing that happens to the connection matters.
  if (draft.end) return toReply(draft, usage, request, endpoint);
  return stop.signal.aborted
    ? silence(endpoint, timeouts.silenceMs)
    : explain(failure ?? new ExplainedError(say.brokeOff()), endpoint, mask);
}

async function toReply(draft: Draft, usage: Usage, request: ModelRequest, endpoint: Endpoint): Promise<Reply | Fault> {
  if (draft.end === "refused") return refusal(endpoint);
  const { name: model, api, setting } = endpoint;
  const cutOff = draft.end === "cut-off";
  const text = visibleText(draft.text);
  const calls = await repairCalls(draft.calls, request.messages, cutOff);
  if (!text && calls.length === 0)
    return new Fault("empty", cutOff ? say.outOfOutput({ name: model, setting }) : say.empty({ name: model }));
  const native = draft.native ? { model, data: { [api]: draft.native } } : undefined;
  return { text, calls, ...(native && { native }), model, usage, cutOff };
}

function longestReply({ endpoint, contextLength }: PromptOptions, { allowance }: CallOptions): number {
  const { tokens = Infinity, usd = Infinity } = allowance?.() ?? {};
  const price = priceOf(endpoint)?.output;
  const affordable = Math.min(tokens, price ? (usd / price) * 1e6 : Infinity);
  const allowed = Math.max(REPLY_TOKENS.most, endpoint.entry.max_output_tokens ?? 0);
  return Math.min(contextLength, allowed, Math.max(affordable, REPLY_TOKENS.least));
}

const estimateDraft = ({ text, calls, native }: Draft): number =>
  estimateText(text + calls.map((call) => call.name + call.arguments).join("") + (JSON.stringify(native) ?? ""));
