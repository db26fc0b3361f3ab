import type { Message } from "../store/transcript.ts";
import type { ModelRequest } from "./types.ts";

const MESSAGE_TOKENS = 6;
const IMAGE_TOKENS = 1600;

/** Tokens per ASCII character. Words merge into few tokens; many tokenizers never merge digits. */
const ASCII_TOKENS = Float32Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z ]/.test(character)) return 0.25;
  return /\d/.test(character) ? 1 : 0.625;
});

/** Errs on the high side, but for a tokenizer made for English that meets other scripts. */
export function estimateText(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    // Alphabets such as Cyrillic end at U+0800. Past it come Japanese and Chinese, and halves of emoji.
    tokens += code < 128 ? (ASCII_TOKENS[code] as number) : code < 0x800 ? 0.75 : 1.25;
  }
  return Math.ceil(tokens);
}

export function estimateMessage(message: Message): number {
  const tokens = MESSAGE_TOKENS + estimateText(message.text);
  if (message.role !== "assistant") return tokens + (message.images?.length ?? 0) * IMAGE_TOKENS;
  const reasoning = message.native ? estimateText(JSON.stringify(message.native.data)) : 0;
  return message.calls.reduce(
    (sum, call) => sum + 2 * MESSAGE_TOKENS + estimateText(call.name + call.arguments),
    tokens + reasoning,
  );
}

/** A session's tools are frozen, and weighed several times in each step. */
const toolTokens = new WeakMap<object, number>();

function estimateTool(tool: object): number {
  const tokens = toolTokens.get(tool) ?? estimateText(JSON.stringify(tool));
  toolTokens.set(tool, tokens);
  return tokens;
}

export function estimateTokens({ system, tools, messages }: ModelRequest): number {
  const prefix = tools.reduce((sum, tool) => sum + estimateTool(tool), estimateText(system));
  return messages.reduce((sum, message) => sum + estimateMessage(message), prefix);
}
