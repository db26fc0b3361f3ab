// How a model's context is shared out. All figures are estimated tokens.
import { estimateText, estimateTokens } from "../models/tokens.ts";
import type { ModelRequest } from "../models/types.ts";

/** The prefix may take this share of a context. Only very small ones come near it. */
export const PREFIX_SHARE = 0.7;
const REPLY_SHARE = 0.12;
const MOST_FOR_REPLY = 16_000;
const LEAST_ROOM = 500;

/** What is left for messages once the prefix and the reply have their place. */
export function roomFor(contextLength: number, prefix?: Omit<ModelRequest, "messages">): number {
  const taken = prefix ? estimateTokens({ system: prefix.system, tools: prefix.tools, messages: [] }) : 0;
  return Math.max(LEAST_ROOM, contextLength - Math.min(contextLength * REPLY_SHARE, MOST_FOR_REPLY) - taken);
}

/** `text`, or its head and tail around `gap` if it is longer than `tokens`. */
export function clip(text: string, tokens: number, gap = "[…]"): string {
  const size = estimateText(text);
  if (size <= tokens) return text;
  const room = Math.max(tokens - estimateText(gap), 20);
  // Scripts differ in tokens per character, so shrink until the ends that are kept really fit.
  for (let chars = Math.floor((text.length * room) / size); ; chars = Math.floor(chars * 0.8)) {
    const head = text.slice(0, Math.ceil(chars * 0.6)).toWellFormed();
    const tail = text.slice(text.length - Math.floor(chars * 0.4)).toWellFormed();
    if (estimateText(head + tail) <= room) return `${head}\n${gap}\n${tail}`;
  }
}
