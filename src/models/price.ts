import type { Endpoint } from "./endpoint.ts";
import type { Draft } from "./protocols/protocol.ts";
import type { Usage } from "./types.ts";

/** What Anthropic charges for writing to its cache, as a share of the input price. */
const CACHE_WRITE_FACTOR = 1.25;

/** Adds the cost, where the provider reports none and the price is known. */
export function priced(
  { cacheWriteTokens, ...usage }: NonNullable<Draft["usage"]>,
  { entry, provider }: Endpoint,
): Usage {
  if (usage.usd !== undefined) return usage;
  if (!entry.price) return { ...usage, usd: provider.local ? 0 : undefined };
  const { input, output, cached_input = input } = entry.price;
  const fresh = usage.inputTokens - usage.cachedTokens + (cacheWriteTokens ?? 0) * (CACHE_WRITE_FACTOR - 1);
  return { ...usage, usd: (fresh * input + usage.cachedTokens * cached_input + usage.outputTokens * output) / 1e6 };
}
