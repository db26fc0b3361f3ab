// Anthropic's Messages. Its endpoint for Chat Completions caches nothing.

import type { ToolCall } from "../../store/transcript.ts";
import { effortFor } from "../effort.ts";
import type { Endpoint } from "../endpoint.ts";
import { ProviderError, unstreamed } from "../http.ts";
import { listingOf } from "../listings.ts";
import { say } from "../messages.ts";
import { tokensIn } from "../price.ts";
import type { Draft, Picture, Prompt, Protocol, Turn } from "./protocol.ts";
import { DONE, endOf, eventsOf, jsonOf, post, textOf } from "./stream.ts";

/** The protocol demands a limit, and counts thoughts towards it. */
const OUTPUT_TOKENS = { plain: 16_384, thinking: 32_000 };
/** Each effort as tokens of thought, for the models that take only that. The least allowed is 1,024. */
const BUDGETS: Record<string, number> = { low: 1024, medium: 4096, high: 16_000, xhigh: 16_000, max: 16_000 };
const CACHED = { cache_control: { type: "ephemeral" } };

type Block = { type: string; input?: object; length?: number } & Partial<
  Record<"text" | "thinking" | "signature" | "id" | "name", string>
>;
type Counts = Partial<Record<`${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`, number>>;

interface StreamEvent {
  type: string;
  index?: number;
  message?: { usage?: Counts };
  content_block?: Block;
  delta?: Partial<Record<"text" | "thinking" | "signature" | "partial_json" | "stop_reason", string>>;
  usage?: Counts;
}

const isThought = ({ type }: Block): boolean => type.endsWith("thinking");

export const anthropic: Protocol = async ({ endpoint, prompt, signal, draft, progress }) => {
  const response = await post(endpoint, "/messages", toBody(endpoint, prompt), signal);
  if (await unstreamed(response)) throw new ProviderError(say.notStreamed(), 400);
  const blocks = new Map<number | undefined, Block & { partial_json?: string }>();
  const counts: Counts = {};
  for await (const each of eventsOf<StreamEvent>(response)) {
    const event: StreamEvent = each === DONE ? { type: "message_stop" } : each;
    const { type, index, message, content_block: opened, delta, usage } = event;
    if (opened) blocks.set(index, { ...opened, type: textOf(opened.type) });
    draft.text += textOf(opened?.text ?? delta?.text);
    const block = blocks.get(index);
    for (const field of ["text", "thinking", "signature", "partial_json"] as const)
      if (block && delta?.[field]) block[field] = (block[field] ?? "") + jsonOf(delta[field]);
    // Counts are running totals, and a later event leaves out or nulls those that it does not know.
    Object.assign(counts, Object.fromEntries(Object.entries(message?.usage ?? usage ?? {}).filter(([, n]) => n)));
    if (delta?.stop_reason || type === "message_stop") {
      const all = [...blocks.values()];
      draft.calls = all.filter(({ type }) => type === "tool_use").map(toCall);
      draft.native = all.some(isThought) ? all.map(toOutline) : undefined;
      draft.usage = toUsage(counts);
      draft.end ??= endOf(delta?.stop_reason ?? "end_turn");
    }
    if (opened || delta || draft.end)
      progress(textOf([opened?.text, delta?.text, delta?.thinking, delta?.partial_json]));
  }
};

/** A call's arguments come in pieces of JSON, or else whole in its block. */
const toCall = ({ id, name, input, partial_json }: Block & { partial_json?: string }): ToolCall => ({
  id: textOf(id),
  name: textOf(name),
  arguments: partial_json || jsonOf(input),
});

/** Thoughts must go back in their places. Of the other blocks only the place is kept, since the log has their content. */
const toOutline = (block: Block): Block =>
  isThought(block) ? block : { type: block.type, length: block.text?.length };

/** `input_tokens` leaves out what was read from the cache or written to it. */
function toUsage(counts: Counts): Draft["usage"] {
  const { cache_read_input_tokens: cachedTokens, cache_creation_input_tokens: cacheWriteTokens } = counts;
  const parts = [counts.input_tokens, cachedTokens, cacheWriteTokens];
  const inputTokens = parts.reduce((sum: number, part) => sum + (tokensIn(part) ?? 0), 0);
  return { inputTokens, cachedTokens, cacheWriteTokens, outputTokens: counts.output_tokens };
}

function thinkingFields(endpoint: Endpoint): object {
  const { reasoning_effort: wanted, max_output_tokens: limit } = endpoint.entry;
  const effort = wanted && effortFor(endpoint, wanted === "minimal" ? "low" : wanted);
  if (!effort || effort === "none")
    return { max_tokens: limit ?? OUTPUT_TOKENS.plain, thinking: effort ? { type: "disabled" } : undefined };
  const max_tokens = limit ?? OUTPUT_TOKENS.thinking;
  const listing = listingOf(endpoint);
  if (!listing || listing.adaptive)
    return { max_tokens, thinking: { type: "adaptive" }, output_config: effort in BUDGETS ? { effort } : undefined };
  const budget_tokens = Math.min(BUDGETS[effort] ?? 0, Math.floor(max_tokens / 2));
  return { max_tokens, thinking: budget_tokens >= 1024 ? { type: "enabled", budget_tokens } : undefined };
}

function toBody(endpoint: Endpoint, { system, tools, turns }: Prompt): object {
  const { id, entry } = endpoint;
  const messages = turns.map(toMessage);
  // The cache is searched only 20 blocks back from a marker, so the end of the request before this one is marked too.
  const previousEnd = turns.findLastIndex(({ role }) => role === "assistant") - 1;
  for (const message of [messages[previousEnd], messages.at(-1)])
    if (message) Object.assign(message.content.at(-1) ?? {}, CACHED);
  const specs = tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));
  return {
    model: id,
    stream: true,
    ...thinkingFields(endpoint),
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
      content: toBlocks(result.failed ? { ...result, pictures: [] } : result),
      is_error: result.failed || undefined,
    }));
    // A failed result may hold only text.
    const pictures = turn.results.flatMap((result) => (result.failed ? result.pictures : []));
    const after = pictures.length > 0 ? toBlocks({ text: "[Images from the failed calls above]", pictures }) : [];
    return { role: "user", content: [...content, ...after] };
  }
  return { role: "assistant", content: fillOutline((turn.native ?? []) as Block[], turn.text, turn.calls) };
}

/** What the outline has no place for comes last. */
function fillOutline(outline: Block[], text: string, calls: ToolCall[]): object[] {
  const uses = calls.map(({ id, name, arguments: json }) => ({ type: "tool_use", id, name, input: JSON.parse(json) }));
  let rest = text;
  const takeText = (length?: number): object[] => {
    const taken = rest.slice(0, length);
    rest = rest.slice(taken.length);
    return taken.trim() ? [{ type: "text", text: taken.toWellFormed() }] : [];
  };
  const lastText = outline.findLast(({ type }) => type === "text");
  const placed = outline.flatMap((block): object[] => {
    if (block.type === "text") return takeText(block === lastText ? undefined : (block.length ?? 0));
    if (block.type === "tool_use") return uses.splice(0, 1);
    return isThought(block) ? [block] : [];
  });
  return [...placed, ...takeText(), ...uses];
}

const toBlocks = ({ text, pictures }: { text: string; pictures: Picture[] }): object[] => [
  ...pictures.map(({ mime, base64 }) => ({
    type: "image",
    source: { type: "base64", media_type: mime, data: base64 },
  })),
  { type: "text", text },
];
