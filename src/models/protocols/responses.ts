// OpenAI's Responses, with nothing stored at the provider: reasoning comes back encrypted and is sent again.
import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from "openai/resources/responses/responses";
import type { Endpoint } from "../endpoint.ts";
import { ProviderError, unstreamed, withClient } from "../http.ts";
import { type Draft, dataUrl, type Picture, type Prompt, type Protocol, type Turn } from "./protocol.ts";

interface Native {
  reasoning?: ResponseReasoningItem[];
  phase?: ResponseOutputMessage["phase"];
}

export const responses: Protocol = ({ endpoint, prompt, signal, draft, progress }) =>
  withClient(endpoint, async (client) => {
    const { data, response } = await client.responses.create(toBody(endpoint, prompt), { signal }).withResponse();
    if (await unstreamed(response)) throw new ProviderError("it did not stream its reply", 400);
    const items: ResponseOutputItem[] = [];
    for await (const event of data) {
      if (event.type === "error") throw new ProviderError(JSON.stringify(event));
      if (event.type === "response.failed") throw new ProviderError(JSON.stringify({ error: event.response.error }));
      if (event.type === "response.output_text.delta" || event.type === "response.refusal.delta")
        draft.text += event.delta;
      else if (event.type === "response.output_item.added" && event.item.type === "message" && draft.text)
        draft.text += "\n\n";
      else if (event.type === "response.output_item.done") items.push(event.item);
      else if (event.type === "response.completed" || event.type === "response.incomplete") {
        const { usage, output, incomplete_details: incomplete } = event.response;
        // Some servers give the items only here, and others only one by one.
        for (const item of items.length > 0 ? items : (output ?? [])) addItem(draft, item);
        const isCutOff = event.type === "response.incomplete" || incomplete?.reason;
        draft.end = incomplete?.reason === "content_filter" ? "refused" : isCutOff ? "cut-off" : "done";
        if (usage)
          draft.usage = {
            inputTokens: usage.input_tokens,
            cachedTokens: usage.input_tokens_details?.cached_tokens ?? 0,
            cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens,
            outputTokens: usage.output_tokens,
          };
      }
      if ("delta" in event || "item" in event || draft.end) progress();
    }
  });

function addItem(draft: Draft, item: ResponseOutputItem): void {
  const native = draft.native as Native | undefined;
  if (item.type === "message")
    draft.text ||= (item.content ?? []).map((part) => ("text" in part ? part.text : part.refusal)).join("");
  if (item.type === "function_call") draft.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
  else if (item.type === "message" && item.phase) draft.native = { ...native, phase: item.phase };
  else if (item.type === "reasoning" && item.encrypted_content) {
    const { status: _, ...kept } = item;
    draft.native = { ...native, reasoning: [...(native?.reasoning ?? []), kept] };
  }
}

function toBody({ id, entry }: Endpoint, { system, tools, turns }: Prompt): ResponseCreateParamsStreaming {
  const effort = entry.reasoning_effort as "low" | undefined;
  return {
    model: id,
    stream: true,
    store: false,
    // Models that do not reason refuse to be asked for it.
    include: /^(gpt-[34]|chatgpt)|-chat/.test(id) ? undefined : ["reasoning.encrypted_content"],
    reasoning: effort && { effort },
    max_output_tokens: entry.max_output_tokens,
    ...entry.extra_body,
    // Strict schemas cannot have optional fields.
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
    instructions: system || undefined,
    input: turns.flatMap(toItems),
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
