import { type Endpoint, runsInOllamaCloud } from "./endpoint.ts";
import { listingOf, type Price } from "./listings.ts";
import type { MediaTask } from "./providers.ts";
import type { Usage } from "./types.ts";

/** What Anthropic charges for writing to its cache, as a share of the input price. */
const CACHE_WRITE_FACTOR = 1.25;
/** No request comes near these. Believed, a larger figure would use up the day's caps for every chat. */
const MOST = { tokens: 10_000_000, usd: 1000 };
/** For a hosted model of unknown price: dearer than most, so that the cap errs towards stopping. */
const CAUTIOUS = {
  chat: { input: 5, output: 25, cached_input: 0.5 },
  embedding: { input: 0.2, output: 0 },
  image: 0.25,
  speech: 0.03 / 1000,
  transcription: 0.01 / 60,
};
/** Addresses and names that lead to the owner's own machines. Tailscale's are 100.64/10 and ts.net. */
const OWN_HOST =
  /^((0|10|127|192\.168|169\.254|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+|\[(::1|f[cde].*)\]|[^.:]+|.*\.(localhost|local|lan|internal|home\.arpa|ts\.net))$/;
/** Models whose weights are not published, so that a server of the owner's can only be passing the call on. */
const CLOSED_MODEL = /(^|\/|anthropic\.)(claude-|gemini-|(gpt|grok)-[3-9]|o[134](-mini|-pro|$))/;

/** As the provider sent it, so any figure may be missing or nonsense. */
export type ReportedUsage = Partial<Record<keyof Usage | "cacheWriteTokens" | "reasoningTokens", unknown>>;

function figure(value: unknown, most: number): number | undefined {
  const number = typeof value === "string" && value.trim() ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number <= most ? number : undefined;
}

export function tokensIn(value: unknown): number | undefined {
  const tokens = figure(value, MOST.tokens);
  return tokens && Math.round(tokens);
}

export const usdIn = (value: unknown): number | undefined => figure(value, MOST.usd);

const isFree = (endpoint: Endpoint): boolean =>
  !!(endpoint.provider.local || endpoint.provider.plan) && !runsInOllamaCloud(endpoint);

/** Any server may stand behind `custom`, and one on the owner's network is not presumed to charge. */
const isHosted = (endpoint: Endpoint): boolean =>
  !!endpoint.provider.keyVariable ||
  runsInOllamaCloud(endpoint) ||
  CLOSED_MODEL.test(endpoint.id) ||
  !OWN_HOST.test(URL.parse(endpoint.baseUrl)?.hostname ?? "localhost");

/** The owner's price, else the snapshot's for a request of this size, else a cautious one. */
export function priceOf(
  endpoint: Endpoint,
  inputTokens = 0,
  task: "chat" | "embedding" = "chat",
): (Price & { isEstimate?: boolean }) | undefined {
  if (endpoint.entry.price) return endpoint.entry.price;
  if (isFree(endpoint)) return { input: 0, output: 0 };
  const listed = listingOf(endpoint)?.tiers?.findLast(({ above = -1 }) => inputTokens > above);
  return listed ?? (isHosted(endpoint) ? { ...CAUTIOUS[task], isEstimate: true } : undefined);
}

/** The provider's figures where they make sense, else the estimate, and the cost where it is reported or known. */
export function priced(
  reported: ReportedUsage,
  estimate: Record<"input" | "output", () => number>,
  endpoint: Endpoint,
  task?: "embedding",
): Usage {
  const inputTokens = tokensIn(reported.inputTokens) || estimate.input();
  const outputTokens = tokensIn(reported.outputTokens) ?? estimate.output();
  const partOf = (whole: number, value: unknown): number => Math.min(tokensIn(value) ?? 0, whole);
  const cachedTokens = partOf(inputTokens, reported.cachedTokens);
  const usage = { inputTokens, cachedTokens, outputTokens, usd: usdIn(reported.usd) };
  const price = usage.usd === undefined && priceOf(endpoint, inputTokens, task);
  if (!price) return usage;
  const { input, output, cached_input = input, reasoning = output, isEstimate } = price;
  const fresh = inputTokens - cachedTokens + partOf(inputTokens, reported.cacheWriteTokens) * (CACHE_WRITE_FACTOR - 1);
  const forOutput = outputTokens * output + partOf(outputTokens, reported.reasoningTokens) * (reasoning - output);
  const usd = (fresh * input + cachedTokens * cached_input + forOutput) / 1e6;
  return { ...usage, usd, ...(isEstimate && { isEstimate }) };
}

/** For `units` pictures made, characters spoken or seconds heard. A price per token needs the provider's count. */
export function pricedMedia(
  task: Exclude<MediaTask, "embedding">,
  units: number,
  reported: ReportedUsage,
  endpoint: Endpoint,
): Usage {
  const usage = priced(reported, { input: () => 0, output: () => 0 }, endpoint);
  const { price } = endpoint.entry;
  const isCounted = usage.inputTokens + usage.outputTokens > 0;
  const isSettled = price ? isCounted || price.input + price.output === 0 : isFree(endpoint);
  if (isSettled || usdIn(reported.usd) !== undefined) return usage;
  const { each, tiers } = listingOf(endpoint) ?? {};
  if (each !== undefined) return { ...usage, usd: each * units, isEstimate: undefined };
  if (tiers && isCounted) return usage;
  return price || isHosted(endpoint) ? { ...usage, usd: CAUTIOUS[task] * units, isEstimate: true } : usage;
}
