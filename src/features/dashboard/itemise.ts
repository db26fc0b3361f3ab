import { toMessage } from "../../agent/conversation.ts";
import type { Text } from "../../base/messages.ts";
import type { Config } from "../../config/schema/index.ts";
import { estimateMessage, estimateText } from "../../models/tokens.ts";
import type { ModelRequest } from "../../models/types.ts";
import type { AssistantEntry, Logged } from "../../store/entries.ts";
import type { Message } from "../../store/transcript.ts";
import { say } from "./messages.ts";

/** One part of a call to a model. */
export interface Part {
  label: Text;
  text: string;
  tokens: number;
  cachedTokens: number;
  usd?: number;
}

/**
 * Divides a step's tokens and cost among the parts of its request and its reply. Providers report only totals, so the
 * parts get estimated shares of those. A cache always holds the start of a request.
 */
export function itemise(request: ModelRequest, step: Logged<AssistantEntry>, price: Config["model"]["price"]): Part[] {
  const { system, tools, messages } = request;
  const sent = [
    { label: say.systemPrompt(), text: system, tokens: estimateText(system) },
    {
      label: say.tools({ count: tools.length }),
      text: JSON.stringify(tools, null, 2),
      tokens: estimateText(JSON.stringify(tools)),
    },
    ...messages.map(describe),
  ];
  const reply = { ...describe(toMessage(step)), label: say.reply(), cachedTokens: 0 };
  const estimated = sent.reduce((sum, { tokens }) => sum + tokens, 0);
  const { inputTokens = estimated, cachedTokens = 0, outputTokens = reply.tokens, usd } = step.usage ?? {};

  const { input = 1, output = 1, cached_input = input } = price ?? {};
  const weigh = (tokens: number, cached: number): number => (tokens - cached) * input + cached * cached_input;
  const wholeWeight = weigh(inputTokens, cachedTokens) + outputTokens * output;
  const costOf = (weight: number): number | undefined => usd && (usd * weight) / (wholeWeight || 1);

  let estimatedSoFar = 0;
  const offsetAfter = (more: number): number => Math.round(((estimatedSoFar + more) * inputTokens) / estimated);
  const parts = sent.map((part) => {
    const [start, end] = [offsetAfter(0), offsetAfter(part.tokens)];
    estimatedSoFar += part.tokens;
    const cached = Math.max(0, Math.min(end, cachedTokens) - start);
    return { ...part, tokens: end - start, cachedTokens: cached, usd: costOf(weigh(end - start, cached)) };
  });
  return [...parts, { ...reply, tokens: outputTokens, usd: costOf(outputTokens * output) }];
}

function describe(message: Message): Pick<Part, "label" | "text" | "tokens"> {
  const label =
    message.role === "tool"
      ? say.resultOf({ name: message.name })
      : message.role === "user"
        ? say.user()
        : say.assistant();
  const extras =
    message.role === "assistant"
      ? [
          ...message.calls.map((call) => `${call.name} ${call.arguments}`),
          message.native && JSON.stringify(message.native.data),
        ]
      : (message.images ?? []).map(({ mime }) => `[${mime}]`);
  return { label, text: [message.text, ...extras].filter(Boolean).join("\n"), tokens: estimateMessage(message) };
}
