// Chat Completions, with what other vendors have added to it.
import type { ChatCompletionCreateParamsStreaming, CompletionUsage } from "openai/resources";
import type { Endpoint } from "../endpoint.ts";
import { unstreamed, withClient } from "../http.ts";
import { providers } from "../providers.ts";
import { type Draft, dataUrl, type Picture, type Prompt, type Protocol, type Turn } from "./protocol.ts";

interface Reasoning {
  reasoning_content?: string;
  reasoning?: string;
  /** OpenRouter's, in pieces that are joined by type and index. */
  reasoning_details?: { type: string; index?: number; text?: string; summary?: string }[];
}

interface Native extends Reasoning {
  /** Gemini's thought signatures, by the position of their call. */
  extras?: Record<number, unknown>;
}

interface Delta extends Reasoning {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[];
}

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

interface VendorUsage extends CompletionUsage {
  prompt_cache_hit_tokens?: number;
  cost?: number;
  cost_in_usd_ticks?: number;
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: VendorUsage }[];
  usage?: VendorUsage | null;
}

/** Gemini refuses a call without a signature, and takes this one for calls that it did not make. */
const FOREIGN_CALL = { google: { thought_signature: "skip_thought_signature_validator" } };
const CACHED = { cache_control: { type: "ephemeral" } };
const ENDS: Record<string, Draft["end"]> = { length: "cut-off", content_filter: "refused" };

export const chat: Protocol = ({ endpoint, prompt, signal, draft, progress }) =>
  withClient(endpoint, async (client) => {
    const { data, response } = await client.chat.completions
      .create(toBody(endpoint, prompt), { signal })
      .withResponse();
    const whole = await unstreamed<Chunk>(response);
    const native: Native = {};
    const positions = new Map<number | undefined, number>();
    for await (const chunk of whole ? [whole] : (data as AsyncIterable<Chunk>)) {
      const choice = chunk.choices?.[0];
      const delta = choice?.delta ?? choice?.message ?? {};
      const { content, refusal, tool_calls: calls } = delta;
      const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : content || refusal || "";
      draft.text += text;
      addReasoning(native, delta);
      for (const call of calls ?? []) {
        const position = addCall(draft, call, whole ? undefined : positions.get(call.index));
        positions.set(call.index, position);
        if (call.extra_content) native.extras = { ...native.extras, [position]: call.extra_content };
      }
      // "error" is how OpenRouter ends a stream that broke further up.
      const reason = choice?.finish_reason ?? (whole && choice && "stop");
      if (reason && reason !== "error") draft.end = ENDS[reason] ?? "done";
      const usage = chunk.usage ?? choice?.usage;
      if (usage?.prompt_tokens) draft.usage = toUsage(usage);
      if (draft.end) draft.native = worthKeeping(native, endpoint);
      const reasons = delta.reasoning_content || delta.reasoning || delta.reasoning_details?.length;
      if (text || calls?.length || reasons || draft.end) progress();
    }
  });

function addReasoning(native: Native, delta: Delta): void {
  for (const field of ["reasoning_content", "reasoning"] as const)
    if (typeof delta[field] === "string") native[field] = (native[field] ?? "") + delta[field];
  for (const piece of delta.reasoning_details ?? []) {
    native.reasoning_details ??= [];
    const last = native.reasoning_details.at(-1);
    const field = piece.type === "reasoning.summary" ? "summary" : "text";
    if (last?.type === piece.type && last.index === piece.index && piece.type !== "reasoning.encrypted") {
      const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
      Object.assign(last, given, { [field]: (last[field] ?? "") + (piece[field] ?? "") });
    } else native.reasoning_details.push(piece);
  }
}

function worthKeeping(native: Native, { provider }: Endpoint): Native | undefined {
  const { extras, reasoning_details } = native;
  if (provider.reasoning === "refused") return extras && { extras };
  if (reasoning_details) return { reasoning_details };
  return Object.keys(native).length > 0 ? native : undefined;
}

/** Returns the call's position. Gemini omits or repeats `index`, so a new id, or a name after a whole call, starts one. */
function addCall({ calls }: Draft, delta: CallDelta, position: number | undefined): number {
  const { name, arguments: piece } = delta.function ?? {};
  let call = position === undefined ? undefined : calls[position];
  if (!call || (delta.id && call.id && delta.id !== call.id) || (name && piece && isWhole(call.arguments))) {
    call = { id: "", name: "", arguments: "" };
    calls.push(call);
  }
  call.id ||= delta.id ?? "";
  call.name ||= name ?? "";
  call.arguments += typeof piece === "string" ? piece : piece ? JSON.stringify(piece) : "";
  return calls.indexOf(call);
}

function isWhole(json: string): boolean {
  try {
    return Boolean(JSON.parse(json));
  } catch {
    return false;
  }
}

function toUsage(usage: VendorUsage): Draft["usage"] {
  const { prompt_tokens, completion_tokens, total_tokens, prompt_tokens_details: details, cost_in_usd_ticks } = usage;
  return {
    inputTokens: prompt_tokens,
    cachedTokens: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWriteTokens: details?.cache_write_tokens,
    // Gemini and xAI count reasoning in the total alone.
    outputTokens: Math.max(completion_tokens ?? 0, (total_tokens ?? 0) - prompt_tokens),
    usd: typeof usage.cost === "number" ? usage.cost : cost_in_usd_ticks ? cost_in_usd_ticks / 1e10 : undefined,
  };
}

function toBody(endpoint: Endpoint, { system, tools, turns }: Prompt): ChatCompletionCreateParamsStreaming {
  const { id, provider, entry } = endpoint;
  // Claude caches only what is marked. The marker at the top level moves along with the conversation.
  const marked = provider === providers.openrouter && id.includes("anthropic/");
  const opening = { role: "system", content: marked ? [{ type: "text", text: system, ...CACHED }] : system };
  const refusesToolsWhileReasoning = tools.length > 0 && /^gpt-5\.[6-9]/.test(id);
  return {
    model: id,
    stream: true,
    stream_options: { include_usage: true },
    [provider === providers.openai ? "max_completion_tokens" : "max_tokens"]: entry.max_output_tokens,
    reasoning_effort: entry.reasoning_effort ?? (refusesToolsWhileReasoning ? "none" : undefined),
    ...(marked && CACHED),
    ...entry.extra_body,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: [...(system ? [opening] : []), ...turns.flatMap((turn) => toMessages(turn, endpoint))],
  } as ChatCompletionCreateParamsStreaming;
}

function toMessages(turn: Turn, { provider }: Endpoint): object[] {
  if (turn.role === "user") return [userMessage(turn.text, turn.pictures)];
  if (turn.role === "results") {
    const results = turn.results.map(({ callId, text }) => ({ role: "tool", tool_call_id: callId, content: text }));
    // Only a user message can hold an image.
    const pictures = turn.results.flatMap((result) => result.pictures);
    return pictures.length > 0 ? [...results, userMessage("[Images from the tool results above]", pictures)] : results;
  }
  const { extras, ...reasoning } = (turn.native ?? {}) as Native;
  const calls = turn.calls.map(({ id, name, arguments: json }, position) => ({
    id,
    type: "function",
    function: { name, arguments: json },
    extra_content: extras ? extras[position] : provider === providers.gemini ? FOREIGN_CALL : undefined,
  }));
  return [
    {
      role: "assistant",
      content: turn.text || null,
      ...(provider.reasoning === "required" && { reasoning_content: "" }),
      ...reasoning,
      tool_calls: calls.length > 0 ? calls : undefined,
    },
  ];
}

function userMessage(text: string, pictures: Picture[]): object {
  const images = pictures.map((picture) => ({ type: "image_url", image_url: { url: dataUrl(picture) } }));
  return { role: "user", content: images.length > 0 ? [{ type: "text", text }, ...images] : text };
}
