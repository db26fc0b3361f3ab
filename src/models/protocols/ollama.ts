// Ollama's own API. Its compatible ones cannot set the context length, and drop what does not fit without a word.

import type { Answer } from "../../base/http.ts";
import type { Endpoint } from "../endpoint.ts";
import { Fault } from "../faults.ts";
import { ProviderError, rootOf, send, unstreamed } from "../http.ts";
import { say } from "../messages.ts";
import type { Picture, Prompt, Protocol, Turn } from "./protocol.ts";
import { endOf, jsonOf, textOf } from "./stream.ts";

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function?: { name?: string; arguments?: unknown } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
  error?: string;
}

/** The levels of `reasoning_effort` that Ollama knows by another name. */
const THINK: Record<string, string | false> = { none: false, minimal: "low", xhigh: "max", ultra: "max" };

export const ollama: Protocol = async ({ endpoint, prompt, contextLength, signal, draft, progress }) => {
  const request = { method: "POST", body: JSON.stringify(toBody(endpoint, prompt, contextLength)), signal };
  const response = await send(endpoint, `${rootOf(endpoint)}/api/chat`, request).catch((error) => {
    throw clarify(error, endpoint);
  });
  for await (const chunk of chunksOf(response)) {
    if (chunk.error) throw new ProviderError(JSON.stringify(chunk));
    const [content, thinking] = [textOf(chunk.message?.content), textOf(chunk.message?.thinking)];
    const calls = (chunk.message?.tool_calls ?? []).map(({ id, function: call }) => ({
      id: textOf(id),
      name: textOf(call?.name),
      arguments: jsonOf(call?.arguments),
    }));
    draft.text += content;
    if (thinking) draft.native = (draft.native ?? "") + thinking;
    draft.calls.push(...calls);
    if (chunk.done) {
      draft.usage = { inputTokens: chunk.prompt_eval_count, outputTokens: chunk.eval_count };
      draft.end = endOf(chunk.done_reason || "stop");
    }
    const written = content + thinking + calls.map((call) => call.name + call.arguments).join("");
    if (written || chunk.done) progress(written);
  }
};

/** A stream has a chunk of JSON on each line. */
async function* chunksOf(response: Answer): AsyncIterable<Chunk> {
  const whole = await unstreamed<Chunk>(response);
  if (whole) return yield whole;
  let unfinished = "";
  for await (const text of response.texts()) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (unfinished.trim()) yield JSON.parse(unfinished);
}

function clarify(error: unknown, { name }: Endpoint): unknown {
  if (!(error instanceof ProviderError)) return error;
  if (error.body.includes('"signin_url"')) return new Fault("auth", say.ollamaCloud({ name }));
  // A picture that Ollama cannot read is reported as its own failure, but no retry would help.
  return error.status === 500 && /\bimage\b/.test(error.body) ? new ProviderError(error.body, 400) : error;
}

function toBody({ id, entry }: Endpoint, { system, tools, turns }: Prompt, contextLength: number): object {
  // What other protocols take at the top level, such as temperature, is one of the options here.
  const { keep_alive, format, think, options, max_tokens, stop, ...sampling } = entry.extra_body ?? {};
  const effort = entry.reasoning_effort;
  const calls = turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  const toolNames = new Map(calls.map((call) => [call.id, call.name]));
  return {
    model: id,
    // Refuse a prompt that is too long, and end a reply that fills the context, rather than forget the start.
    truncate: false,
    shift: false,
    keep_alive,
    format,
    think: think ?? (effort && (THINK[effort] ?? effort)),
    options: {
      num_predict: max_tokens ?? entry.max_output_tokens,
      stop: stop && [stop].flat(),
      ...sampling,
      ...(options as object),
      num_ctx: contextLength,
    },
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: [
      ...(system ? [{ role: "system", content: system }] : []),
      ...turns.flatMap((turn) => toMessages(turn, toolNames)),
    ],
  };
}

function toMessages(turn: Turn, toolNames: Map<string, string>): object[] {
  if (turn.role === "user") return [userMessage(turn.text, turn.pictures)];
  if (turn.role === "results") {
    const results = turn.results.map(({ callId, text }) => ({
      role: "tool",
      tool_call_id: callId,
      tool_name: toolNames.get(callId),
      content: text,
    }));
    // Not every model's template shows the images of a tool message.
    const pictures = turn.results.flatMap((result) => result.pictures);
    return pictures.length > 0 ? [...results, userMessage("[Images from the tool results above]", pictures)] : results;
  }
  const calls = turn.calls.map(({ id, name, arguments: json }) => ({
    id,
    function: { name, arguments: JSON.parse(json) },
  }));
  const toolCalls = calls.length > 0 ? calls : undefined;
  return [{ role: "assistant", content: turn.text, thinking: turn.native, tool_calls: toolCalls }];
}

const userMessage = (content: string, pictures: Picture[]): object => ({
  role: "user",
  content,
  images: pictures.length > 0 ? pictures.map(({ base64 }) => base64) : undefined,
});
