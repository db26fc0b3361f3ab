// What the shipped snapshot knows of a model. The settings and the provider's own word both win over it.
import { DAY_MS } from "../base/duration.ts";
import type { Endpoint } from "./endpoint.ts";
import { type MediaTask, type Provider, providers } from "./providers.ts";
import { SNAPSHOT } from "./snapshot.ts";

const NOTICE_MS = 90 * DAY_MS;

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cached_input?: number;
  reasoning?: number;
}

export interface Listing {
  /** Absent for a chat model. */
  task?: MediaTask;
  /** The whole request is billed at the last tier whose `above` its input passes. */
  tiers?: (Price & { above?: number })[];
  /** USD for a picture made, a character spoken or a second heard. */
  each?: number;
  context?: number;
  sees?: boolean;
  /** The levels that it takes, lowest first, with spaces between. Absent if it does not reason. */
  efforts?: string;
  /** On Anthropic's protocol it takes an effort, not a budget of tokens. */
  adaptive?: boolean;
  retires?: string;
  successor?: string;
}

function find(start: string): Listing | undefined {
  const at = SNAPSHOT.indexOf(`${start} {`);
  return at < 0 ? undefined : JSON.parse(SNAPSHOT.slice(at + start.length, SNAPSHOT.indexOf("\n", at + 1)));
}

/** A `custom` entry may well have a known provider's address. */
function sellerOf({ provider, baseUrl }: Endpoint): string | undefined {
  const isThere = (row: Provider): boolean => !!row.baseUrl && baseUrl.startsWith(`${new URL(row.baseUrl).origin}/`);
  return provider.listedAs ?? Object.values<Provider>(providers).find((row) => row.listedAs && isThere(row))?.listedAs;
}

export function listingOf(endpoint: Endpoint, id = endpoint.id): Listing | undefined {
  const seller = sellerOf(endpoint);
  return seller && /^\S+$/.test(id) ? find(`\n${seller} ${id.replace(/^models\//, "")}`) : undefined;
}

export function listedIds(endpoint: Endpoint): string[] {
  const seller = sellerOf(endpoint);
  return seller ? (SNAPSHOT.match(new RegExp(`(?<=^${seller} )\\S+`, "gm")) ?? []) : [];
}

export const isRetired = ({ retires }: Listing, atMs = Date.now()): boolean => !!retires && Date.parse(retires) <= atMs;
export const retiresSoon = (listing: Listing): boolean => isRetired(listing, Date.now() + NOTICE_MS);
