import type { Endpoint } from "./endpoint.ts";
import type { Usage } from "./types.ts";

/** What Anthropic charges for writing to its cache, as a share of the input price. */
const CACHE_WRITE_FACTOR = 1.25;
/** No request comes near these. Believed, a larger figure would use up the day's caps for every chat. */
const MOST = { tokens: 10_000_000, usd: 1000 };

/** As the provider sent it, so any figure may be missing or nonsense. */
export type ReportedUsage = Partial<Record<keyof Usage | "cacheWriteTokens", unknown>>;

function figure(value: unknown, most: number): number | undefined {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number <= most ? number : undefined;
}

export function tokensIn(value: unknown): number | undefined {
  const tokens = figure(value, MOST.tokens);
  return tokens && Math.round(tokens);
}

export const usdIn = (value: unknown): number | undefined => figure(value, MOST.usd);

/** The provider's figures where they make sense, else the estimate, and the cost where it is reported or known. */
export function priced(
  reported: ReportedUsage,
  estimate: Record<"input" | "output", () => number>,
  { entry, provider }: Endpoint,
): Usage {
  const inputTokens = tokensIn(reported.inputTokens) || estimate.input();
  const outputTokens = tokensIn(reported.outputTokens) ?? estimate.output();
  const partOfInput = (value: unknown): number => Math.min(tokensIn(value) ?? 0, inputTokens);
  const cachedTokens = partOfInput(reported.cachedTokens);
  const usage = { inputTokens, cachedTokens, outputTokens, usd: usdIn(reported.usd) };
  if (usage.usd !== undefined) return usage;
  if (!entry.price) return { ...usage, usd: provider.local || provider.plan ? 0 : undefined };
  const { input, output, cached_input = input } = entry.price;
  const fresh = inputTokens - cachedTokens + partOfInput(reported.cacheWriteTokens) * (CACHE_WRITE_FACTOR - 1);
  return { ...usage, usd: (fresh * input + cachedTokens * cached_input + outputTokens * output) / 1e6 };
}
