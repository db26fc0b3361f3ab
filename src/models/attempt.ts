import { withToolAliases } from "./aliases.ts";
import { mendCalls } from "./calls.ts";
import type { Endpoint } from "./endpoint.ts";
import { explain, Fault, refusal, silence } from "./faults.ts";
import { priced } from "./price.ts";
import { type Shaping, toPrompt } from "./prompt.ts";
import { anthropic } from "./protocols/anthropic.ts";
import { chat } from "./protocols/chat.ts";
import { ollama } from "./protocols/ollama.ts";
import type { Draft, Protocol } from "./protocols/protocol.ts";
import { responses } from "./protocols/responses.ts";
import type { Api } from "./providers.ts";
import { visibleText } from "./think.ts";
import { estimateText, estimateTokens } from "./tokens.ts";
import type { CallOptions, ModelRequest, Reply, Usage } from "./types.ts";

const protocols: Record<Api, Protocol> = { chat, responses, anthropic, ollama };

/** How long a stream that stays open after its reply has ended is read, for the figures of usage. */
const LINGER_MS = 3000;

export interface Patience {
  /** For the model's first output. */
  firstMs: number;
  /** Between outputs. */
  silenceMs: number;
}

/** One request to one model. The provider's failures are returned; an abort is thrown. */
export async function attempt(
  request: ModelRequest,
  shaping: Shaping,
  patience: Patience,
  options: CallOptions,
  mask: (text: string) => string,
): Promise<Reply | Fault> {
  const { endpoint, contextLength } = shaping;
  const draft: Draft = { text: "", calls: [] };
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let timer = setTimeout(abort, patience.firstMs);
  let began = false;
  let ended = false;
  let shown = "";
  const progress = (): void => {
    if (!ended) {
      clearTimeout(timer);
      timer = setTimeout(abort, Math.min(patience.silenceMs, draft.end ? LINGER_MS : Infinity));
    }
    began = true;
    ended = draft.end !== undefined;
    const text = options.onEvent ? visibleText(draft.text, { growing: true }) : "";
    if (text.length > shown.length) options.onEvent?.({ kind: "text", text });
    shown = text;
  };

  let failure: unknown;
  options.signal.addEventListener("abort", abort);
  try {
    const prompt = toPrompt(request, shaping);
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
  const usage = priced(draft.usage ?? estimateUsage(request, draft), endpoint);
  options.onUsage(endpoint.name, usage);
  options.signal.throwIfAborted();
  // Once the provider has ended the reply, nothing that happens to the connection matters.
  if (draft.end) return toReply(draft, usage, request, endpoint);
  return stop.signal.aborted
    ? silence(endpoint, patience.silenceMs)
    : explain(failure ?? "the reply broke off", endpoint, mask);
}

async function toReply(draft: Draft, usage: Usage, request: ModelRequest, endpoint: Endpoint): Promise<Reply | Fault> {
  if (draft.end === "refused") return refusal(endpoint);
  const { name: model, api, setting } = endpoint;
  const cutOff = draft.end === "cut-off";
  const text = visibleText(draft.text);
  const calls = await mendCalls(draft.calls, request.messages, cutOff);
  if (!text && calls.length === 0) {
    const message = cutOff
      ? `${model} used up its output before it answered. Raise ${setting}.max_output_tokens, or ask for less.`
      : `${model} sent an empty reply. Try again, or choose another model with /model.`;
    return new Fault("empty", message);
  }
  const native = draft.native ? { model, data: { [api]: draft.native } } : undefined;
  return { text, calls, ...(native && { native }), model, usage, cutOff };
}

function estimateUsage(request: ModelRequest, { text, calls, native }: Draft): Usage {
  const written = text + calls.map((call) => call.name + call.arguments).join("") + (JSON.stringify(native) ?? "");
  return { inputTokens: estimateTokens(request), cachedTokens: 0, outputTokens: estimateText(written) };
}
