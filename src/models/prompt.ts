import { sha256 } from "../base/files.ts";
import type { Message, Native, ToolCall } from "../store/transcript.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Picture, Prompt, Turn } from "./protocols/protocol.ts";
import type { ModelRequest } from "./types.ts";

export interface PromptOptions {
  endpoint: Endpoint;
  contextLength: number;
  /** By file: what the model is shown, or told instead. */
  pictures: Map<string, Picture | string>;
  omitsReasoning(native: Native): boolean;
}

/** Some chat templates insist that roles alternate, and would refuse all that follows a failed turn. */
const UNANSWERED: Turn = { role: "assistant", text: "[No answer.]", calls: [] };

/**
 * Each message is shaped on its own, so a longer conversation gives a longer prompt with the same beginning.
 * Texts are made well formed, since cutting one can leave half of an emoji, which strict JSON parsers refuse.
 */
export function toPrompt({ system, tools, messages, cacheKey }: ModelRequest, promptOptions: PromptOptions): Prompt {
  const { api, provider } = promptOptions.endpoint;
  const ids = new Map<string, string>();
  const idFor = provider.shortensCalls ? shortId : provider.numbersCalls && api === "chat" ? numberedIds() : portableId;
  const turns: Turn[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === "user") {
      if (last?.role === "user") turns.push(UNANSWERED);
      turns.push({ role: "user", ...contentOf(message, promptOptions) });
    } else if (message.role === "tool") {
      const result = {
        callId: ids.get(message.callId) ?? message.callId,
        failed: message.failed,
        ...contentOf(message, promptOptions),
      };
      if (last?.role === "results") last.results.push(result);
      else turns.push({ role: "results", results: [result] });
    } else if (message.text.trim() || message.calls.length > 0) {
      for (const call of message.calls) ids.set(call.id, idFor(call));
      turns.push({
        role: "assistant",
        text: message.text.trim() && message.text.toWellFormed(),
        calls: message.calls.map((call) => ({ ...call, id: ids.get(call.id) ?? call.id })),
        native: message.native && replayed(message.native, promptOptions),
      });
    }
  }
  const specs = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const session = provider.sessionField ? { [provider.sessionField]: cacheKey } : undefined;
  return { system: system.toWellFormed(), tools: specs, turns, session };
}

const shortId = ({ id }: { id: string }): string => (/^[a-z\d]{9}$/i.test(id) ? id : sha256(id).slice(0, 9));

function replayed(native: Native, { endpoint, omitsReasoning }: PromptOptions): unknown {
  const { name, api, provider } = endpoint;
  const isBound = (api === "anthropic" || provider.bindsReasoning) && provider.blankReasoning === undefined;
  if (native.model !== name || (native.outdated && isBound) || omitsReasoning(native)) return undefined;
  return (native.data as Record<string, unknown> | undefined)?.[api];
}

function contentOf({ text, images = [] }: Exclude<Message, { role: "assistant" }>, promptOptions: PromptOptions) {
  const shown = images.flatMap(({ file }) => promptOptions.pictures.get(file) ?? []);
  const pictures = shown.filter((each) => typeof each !== "string");
  const lines = [text, ...shown.filter((each) => typeof each === "string")].filter((line) => line.trim());
  return { text: lines.join("\n").toWellFormed() || (pictures.length > 0 ? "[image]" : "[empty]"), pictures };
}

/** Anthropic limits an id's characters, and OpenAI its length. */
const portableId = ({ id }: ToolCall): string => (/^[\w-]{1,40}$/.test(id) ? id : `call_${sha256(id).slice(0, 24)}`);

/** Keeps an id that has the form, and gives any other call the next free number. */
function numberedIds(): (call: ToolCall) => string {
  const used = new Set<string>();
  return ({ id, name }) => {
    let numbered = /^functions\.[\w-]+:\d+$/.test(id) ? id : undefined;
    for (let number = used.size; !numbered || used.has(numbered); number++) numbered = `functions.${name}:${number}`;
    used.add(numbered);
    return numbered;
  };
}
