// OpenAI's Responses, with nothing stored at the provider: reasoning comes back encrypted and is sent again.

import type {
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseStreamEvent,
  Response as Whole,
} from "openai/resources/responses/responses";
import type { Endpoint } from "../endpoint.ts";
import { ProviderError, unstreamed } from "../http.ts";
import { say } from "../messages.ts";
import { type Draft, dataUrl, type Picture, type Prompt, type Protocol, type Turn } from "./protocol.ts";
import { DONE, endOf, eventsOf, jsonOf, post, textOf } from "./stream.ts";

interface Native {
  reasoning?: ResponseReasoningItem[];
  phase?: ResponseOutputMessage["phase"];
}

export const responses: Protocol = async ({ endpoint, prompt, signal, draft, progress }) => {
  const response = await post(endpoint, "/responses", toBody(endpoint, prompt), signal);
  if (await unstreamed(response)) throw new ProviderError(say.notStreamed(), 400);
  const items: ResponseOutputItem[] = [];
  let openCalls = 0;
  for await (const event of eventsOf<ResponseStreamEvent>(response)) {
    if (event === DONE) return openCalls > 0 ? undefined : finish(draft, items, {});
    if (event.type === "response.failed") throw new ProviderError(JSON.stringify({ error: event.response.error }));
    if (event.type === "response.output_text.delta" || event.type === "response.refusal.delta")
      draft.text += textOf(event.delta);
    else if (event.type === "response.output_item.added") {
      if (event.item.type === "message" && draft.text) draft.text += "\n\n";
      if (event.item.type === "function_call") openCalls++;
    } else if (event.type === "response.output_item.done") {
      items.push(event.item);
      if (event.item.type === "function_call") openCalls--;
    } else if (event.type === "response.completed") finish(draft, items, { ...event.response });
    else if (event.type === "response.incomplete") finish(draft, items, { ...event.response, status: "incomplete" });
    if ("delta" in event || "item" in event || draft.end) progress("delta" in event ? textOf(event.delta) : "");
  }
};

function finish(draft: Draft, items: ResponseOutputItem[], whole: Partial<Whole>): void {
  if (draft.end) return;
  const { usage, output, status, incomplete_details: incomplete } = whole;
  draft.usage = {
    inputTokens: usage?.input_tokens,
    cachedTokens: usage?.input_tokens_details?.cached_tokens,
    cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens,
    outputTokens: usage?.output_tokens,
  };
  // Some servers give the items only here, and others only one by one.
  for (const item of items.length > 0 ? items : (output ?? [])) addItem(draft, item);
  draft.end = endOf(incomplete?.reason || status || "completed");
}

function addItem(draft: Draft, item: ResponseOutputItem): void {
  const native = draft.native as Native | undefined;
  if (item.type === "message") draft.text ||= textOf(item.content);
  if (item.type === "function_call")
    draft.calls.push({ id: textOf(item.call_id), name: textOf(item.name), arguments: jsonOf(item.arguments) });
  else if (item.type === "message" && item.phase) draft.native = { ...native, phase: item.phase };
  else if (item.type === "reasoning" && item.encrypted_content) {
    const { status: _, ...kept } = item;
    draft.native = { ...native, reasoning: [...(native?.reasoning ?? []), kept] };
  }
}

function toBody({ id, entry, provider }: Endpoint, { system, tools, turns, session }: Prompt): object {
  const effort = entry.reasoning_effort;
  // Strict schemas cannot have optional fields.
  const functions = tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined;
  // A plan takes functions only as an item of the input, and no limit on the output.
  const declared =
    provider.plan && functions ? [{ type: "additional_tools", role: "developer", tools: functions }] : [];
  return {
    model: id,
    stream: true,
    store: false,
    include: provider.neverReasons ? undefined : ["reasoning.encrypted_content"],
    reasoning: effort && { effort },
    max_output_tokens: provider.plan ? undefined : entry.max_output_tokens,
    ...session,
    ...entry.extra_body,
    tools: provider.plan ? undefined : functions,
    instructions: system || undefined,
    input: [...declared, ...turns.flatMap(toItems)],
  };
}

function toItems(turn: Turn): ResponseInputItem[] {
  if (turn.role === "user") return [{ role: "user", content: toContent(turn) }];
  if (turn.role === "results")
    return turn.results.map((result) => ({
      type: "function_call_output",
      call_id: result.callId,
      output: toContent(result),
    }));
  const { reasoning = [], phase } = (turn.native ?? {}) as Native;
  const items: ResponseInputItem[] = [...reasoning];
  if (turn.text) items.push({ type: "message", role: "assistant", content: turn.text, phase });
  for (const { id, name, arguments: json } of turn.calls)
    items.push({ type: "function_call", call_id: id, name, arguments: json });
  return items;
}

function toContent({ text, pictures }: { text: string; pictures: Picture[] }): string | ResponseInputContent[] {
  const images = pictures.map((each) => ({ type: "input_image", image_url: dataUrl(each), detail: "auto" }) as const);
  return images.length > 0 ? [{ type: "input_text", text }, ...images] : text;
}
