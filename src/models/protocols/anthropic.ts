// Anthropic's Messages. Its endpoint for Chat Completions caches nothing.
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { ToolCall } from "../../store/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import { ProviderError, send, unstreamed, urlOf } from "../http.ts";
import type { Draft, Picture, Prompt, Protocol, Turn } from "./protocol.ts";

/** The protocol demands a limit. */
const OUTPUT_TOKENS = 16_384;
const CACHED = { cache_control: { type: "ephemeral" } };
const ENDS: Record<string, Draft["end"]> = {
  max_tokens: "cut-off",
  model_context_window_exceeded: "cut-off",
  refusal: "refused",
};

type Block = { type: string; input?: object } & Partial<
  Record<"text" | "thinking" | "signature" | "id" | "name", string>
>;
type Counts = Partial<Record<`${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`, number>>;

interface StreamEvent {
  type: string;
  index: number;
  message?: { usage?: Counts };
  content_block?: Block;
  delta?: Partial<Record<"text" | "thinking" | "signature" | "partial_json" | "stop_reason", string>>;
  usage?: Counts;
}

export const anthropic: Protocol = async ({ endpoint, prompt, signal, draft, progress }) => {
  const body = JSON.stringify(toBody(endpoint, prompt));
  const response = await send(endpoint, urlOf(endpoint, "/messages"), { method: "POST", body, signal });
  if ((await unstreamed(response)) || !response.body) throw new ProviderError("it did not stream its reply", 400);
  /** A call's arguments come in pieces of JSON, or else whole in its block. */
  const calls = new Map<number, { block: Block; json: string }>();
  const thoughts = new Map<number, Block>();
  const counts: Counts = {};
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events) {
    const { type, index, message, content_block: block, delta, usage } = JSON.parse(data) as StreamEvent;
    if (type === "error") throw new ProviderError(data);
    if (block?.type.endsWith("thinking")) thoughts.set(index, block);
    if (block?.type === "tool_use") calls.set(index, { block, json: "" });
    draft.text += block?.text ?? delta?.text ?? "";
    const [call, thought] = [calls.get(index), thoughts.get(index)];
    if (call) call.json += delta?.partial_json ?? "";
    for (const field of ["thinking", "signature"] as const)
      if (thought && delta?.[field]) thought[field] = (thought[field] ?? "") + delta[field];
    // Counts are running totals, and a later event leaves out or nulls those that it does not know.
    Object.assign(counts, Object.fromEntries(Object.entries(message?.usage ?? usage ?? {}).filter(([, n]) => n)));
    if (delta?.stop_reason || type === "message_stop") {
      draft.end ??= ENDS[delta?.stop_reason ?? ""] ?? "done";
      draft.calls = [...calls.values()].map(({ block, json }) => toCall(block, json));
      draft.native = thoughts.size > 0 ? [...thoughts.values()] : undefined;
      draft.usage = toUsage(counts);
    }
    if (block || delta || draft.end) progress();
  }
};

const toCall = ({ id = "", name = "", input = {} }: Block, json: string): ToolCall => ({
  id,
  name,
  arguments: json || JSON.stringify(input),
});

/** `input_tokens` leaves out what was read from the cache or written to it. */
function toUsage(counts: Counts): Draft["usage"] {
  const { cache_read_input_tokens: cachedTokens = 0, cache_creation_input_tokens: cacheWriteTokens = 0 } = counts;
  const inputTokens = (counts.input_tokens ?? 0) + cachedTokens + cacheWriteTokens;
  return inputTokens
    ? { inputTokens, cachedTokens, cacheWriteTokens, outputTokens: counts.output_tokens ?? 0 }
    : undefined;
}

function toBody({ id, entry }: Endpoint, { system, tools, turns }: Prompt): object {
  const messages = turns.map(toMessage);
  // The cache is searched only 20 blocks back from a marker, so the end of the request before this one is marked too.
  const previousEnd = turns.findLastIndex(({ role }) => role === "assistant") - 1;
  for (const message of [messages[previousEnd], messages.at(-1)])
    if (message) Object.assign(message.content.at(-1) ?? {}, CACHED);
  const specs = tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));
  return {
    model: id,
    stream: true,
    max_tokens: entry.max_output_tokens ?? OUTPUT_TOKENS,
    ...entry.extra_body,
    tools: specs.length > 0 ? specs : undefined,
    system: system ? [{ type: "text", text: system, ...CACHED }] : undefined,
    messages,
  };
}

function toMessage(turn: Turn): { role: string; content: object[] } {
  if (turn.role === "user") return { role: "user", content: toBlocks(turn) };
  if (turn.role === "results") {
    const content = turn.results.map((result) => ({
      type: "tool_result",
      tool_use_id: result.callId,
      content: toBlocks(result),
      is_error: result.failed || undefined,
    }));
    return { role: "user", content };
  }
  const thoughts = (turn.native ?? []) as Block[];
  const text = turn.text ? [{ type: "text", text: turn.text }] : [];
  const calls = turn.calls.map(({ id, name, arguments: json }) => ({
    type: "tool_use",
    id,
    name,
    input: JSON.parse(json),
  }));
  return { role: "assistant", content: [...thoughts, ...text, ...calls] };
}

const toBlocks = ({ text, pictures }: { text: string; pictures: Picture[] }): object[] => [
  ...pictures.map(({ mime, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: mime, data: base64 },
  })),
  { type: "text", text },
];
