import type { Endpoint } from "./endpoint.ts";
import { listingOf } from "./listings.ts";

const LEVELS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** The model's first level that is no lower than `wanted`, else its highest. Undefined if it takes none. */
export function effortFor(endpoint: Endpoint, wanted: string): string | undefined {
  const { provider, api } = endpoint;
  if (provider.toolsWithoutReasoning && api === "chat") return undefined;
  const listing = listingOf(endpoint);
  if (!listing) return provider.neverReasons && api === "responses" ? undefined : wanted;
  const levels = listing.efforts?.split(" ");
  const rank = LEVELS.indexOf(wanted);
  return levels && rank < 0 ? wanted : (levels?.find((level) => LEVELS.indexOf(level) >= rank) ?? levels?.at(-1));
}

/** The endpoint with a chat's effort in place of its entry's. */
export function withEffort(endpoint: Endpoint, wanted: string | undefined): Endpoint {
  const effort = wanted && effortFor(endpoint, wanted);
  return effort ? { ...endpoint, entry: { ...endpoint.entry, reasoning_effort: effort } } : endpoint;
}
