import type { Message } from "../store/transcript.ts";
import { estimateMessage, estimateText, estimateTokens } from "./tokens.ts";
import type { ModelRequest } from "./types.ts";

const GAP: Message = { role: "user", text: "[Earlier messages are left out to fit this model's context.]" };

/**
 * The newest part of a conversation that fits in `tokens`, with the user's last message. Calls stay with their results.
 * If even the last step is too large, its texts lose their middles.
 */
export function windowOf(request: ModelRequest, tokens: number): ModelRequest {
  if (estimateTokens(request) <= tokens) return request;
  const { messages } = request;
  const question = messages.findLastIndex(({ role }) => role === "user");
  const lastStep = messages.findLastIndex(({ role }) => role !== "tool");
  const room = tokens - estimateTokens({ ...request, messages: [GAP] });
  const isNeeded = (index: number): boolean => index === question || index >= lastStep;
  const needed = messages.filter((_, index) => isNeeded(index));

  let spare = needed.reduce((left, message) => left - estimateMessage(message), room);
  if (spare < 0) {
    const share = Math.max(room / needed.length - 50, 50);
    return { ...request, messages: [GAP, ...needed.map((message) => shorten(message, share))] };
  }
  let start = lastStep;
  for (let index = lastStep - 1; index >= 0; index--) {
    const message = messages[index] as Message;
    if (!isNeeded(index)) spare -= estimateMessage(message);
    if (spare < 0) break;
    if (message.role !== "tool") start = index;
  }
  return { ...request, messages: [GAP, ...messages.filter((_, index) => index >= start || index === question)] };
}

function shorten(message: Message, tokens: number): Message {
  let { text } = message;
  for (let kept = text.length / 2; estimateText(text) > tokens; ) {
    kept = Math.floor(kept * Math.min(0.9, tokens / estimateText(text)));
    text = `${message.text.slice(0, kept)}\n[…]\n${message.text.slice(message.text.length - kept)}`;
  }
  return { ...message, text };
}
