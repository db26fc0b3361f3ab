// Chat Completions, with what other vendors have added to it.
import type { CompletionUsage } from "openai/resources";
import type { Endpoint } from "../endpoint.ts";
import { unstreamed } from "../http.ts";
import { tokensIn, usdIn } from "../price.ts";
import { type Draft, dataUrl, type Picture, type Prompt, type Protocol, type Turn } from "./protocol.ts";
import { DONE, endOf, eventsOf, jsonOf, post, textOf } from "./stream.ts";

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
  /** The owner's own key was used further up, and OpenRouter's `cost` is only its fee. */
  is_byok?: boolean;
  cost_details?: Partial<Record<`upstream_inference_${"" | "prompt_" | "completions_"}cost`, number | null>>;
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: VendorUsage }[];
  usage?: VendorUsage | null;
}

const CACHED = { cache_control: { type: "ephemeral" } };

export const chat: Protocol = async ({ endpoint, prompt, signal, draft, progress }) => {
  const response = await post(endpoint, "/chat/completions", toBody(endpoint, prompt), signal);
  const whole = await unstreamed<Chunk>(response);
  const native: Native = {};
  const positions = new Map<number | undefined, number>();
  for await (const event of whole ? [whole] : eventsOf<Chunk>(response)) {
    const chunk = event === DONE ? {} : event;
    const choice = chunk.choices?.[0];
    const delta = choice?.delta ?? choice?.message ?? {};
    let written = textOf(delta.content) || textOf(delta.refusal);
    draft.text += written;
    addReasoning(native, delta);
    const details = delta.reasoning_details?.length ? delta.reasoning_details : undefined;
    written += textOf(delta.reasoning_content) || textOf(delta.reasoning) || textOf(details) || jsonOf(details);
    for (const call of delta.tool_calls ?? []) {
      const position = addCall(draft, call, whole ? undefined : positions.get(call.index));
      positions.set(call.index, position);
      if (call.extra_content) native.extras = { ...native.extras, [position]: call.extra_content };
      written += textOf(call.function?.name) + jsonOf(call.function?.arguments);
    }
    const usage = chunk.usage ?? choice?.usage;
    if (usage?.prompt_tokens || usage?.cost) draft.usage = toUsage(usage);
    if (choice?.finish_reason && choice.finish_reason !== "null") draft.end = endOf(choice.finish_reason);
    else if (event === DONE || (whole && choice)) draft.end ??= "done";
    if (draft.end) draft.native = worthKeeping(native, endpoint);
    if (written || delta.tool_calls?.length || draft.end) progress(written);
  }
};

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
  if (provider.refusesReasoning) return extras && { extras };
  if (reasoning_details) return { reasoning_details };
  return Object.keys(native).length > 0 ? native : undefined;
}

/** Returns the call's position. Gemini omits or repeats `index`, so a new id, or a name after a whole call, starts one. */
function addCall({ calls }: Draft, delta: CallDelta, position: number | undefined): number {
  const { name, arguments: piece } = delta.function ?? {};
  const id = textOf(delta.id);
  let call = position === undefined ? undefined : calls[position];
  if (!call || (id && call.id && id !== call.id) || (name && piece && isWhole(call.arguments))) {
    call = { id: "", name: "", arguments: "" };
    calls.push(call);
  }
  call.id ||= id;
  call.name ||= textOf(name);
  call.arguments += jsonOf(piece);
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
  const { prompt_tokens, completion_tokens, total_tokens, prompt_tokens_details: details } = usage;
  // Gemini and xAI count reasoning in the total alone.
  const beyondInput = (tokensIn(total_tokens) ?? 0) - (tokensIn(prompt_tokens) ?? Infinity);
  return {
    inputTokens: prompt_tokens,
    cachedTokens: details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
    cacheWriteTokens: details?.cache_write_tokens,
    reasoningTokens: usage.completion_tokens_details?.reasoning_tokens,
    outputTokens: beyondInput > (tokensIn(completion_tokens) ?? 0) ? beyondInput : completion_tokens,
    usd: costOf(usage),
  };
}

function costOf({ cost, cost_in_usd_ticks, is_byok, cost_details }: VendorUsage): number | undefined {
  if (!is_byok) return cost ?? (cost_in_usd_ticks ? cost_in_usd_ticks / 1e10 : undefined);
  const input = usdIn(cost_details?.upstream_inference_prompt_cost);
  const output = usdIn(cost_details?.upstream_inference_completions_cost);
  const upstream = usdIn(cost_details?.upstream_inference_cost) ?? (input && input + (output ?? 0));
  return upstream === undefined ? undefined : upstream + (usdIn(cost) ?? 0);
}

function toBody(endpoint: Endpoint, { system, tools, turns, session }: Prompt): object {
  const { id, provider, entry } = endpoint;
  const marked = provider.needsCacheMarks;
  const opening = { role: "system", content: marked ? [{ type: "text", text: system, ...CACHED }] : system };
  return {
    model: id,
    stream: true,
    stream_options: provider.refusesStreamOptions ? undefined : { include_usage: true },
    [provider.outputLimitField ?? "max_tokens"]: entry.max_output_tokens,
    ...reasoningFields(
      endpoint,
      entry.reasoning_effort ?? (tools.length > 0 && provider.toolsWithoutReasoning ? "none" : undefined),
    ),
    // The marker at the top level moves along with the conversation.
    ...(marked && CACHED),
    ...session,
    ...entry.extra_body,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: [...(system ? [opening] : []), ...turns.flatMap((turn) => toMessages(turn, endpoint))],
  };
}

function reasoningFields({ provider: { thinkingSwitch } }: Endpoint, effort: string | undefined): object {
  if (!effort || !thinkingSwitch) return { reasoning_effort: effort };
  const isOn = effort !== "none";
  return {
    [thinkingSwitch]: thinkingSwitch === "thinking" ? { type: isOn ? "enabled" : "disabled" } : isOn,
    reasoning_effort: isOn ? effort : undefined,
  };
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
    extra_content: extras ? extras[position] : provider.foreignCallExtra,
  }));
  const hasReasoning = reasoning.reasoning_content || reasoning.reasoning || reasoning.reasoning_details;
  const blank = provider.refusesReasoning ? undefined : provider.blankReasoning;
  return [
    {
      role: "assistant",
      content: turn.text || null,
      ...reasoning,
      ...(blank !== undefined && !hasReasoning && { reasoning_content: blank }),
      tool_calls: calls.length > 0 ? calls : undefined,
    },
  ];
}

function userMessage(text: string, pictures: Picture[]): object {
  const images = pictures.map((picture) => ({ type: "image_url", image_url: { url: dataUrl(picture) } }));
  return { role: "user", content: images.length > 0 ? [{ type: "text", text }, ...images] : text };
}
