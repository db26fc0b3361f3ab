import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { Agent, type Dispatcher, fetch, type Response } from "undici";
import { UserError } from "../../base/errors.ts";
import { proxyFor } from "../../base/proxy.ts";
import { hostOf } from "../../base/proxy-address.ts";
import { mayReach, mayReachByName } from "./addresses.ts";

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Limpet)",
  accept: "text/html, text/*;q=0.9, application/pdf;q=0.9, */*;q=0.5",
};

export interface Download {
  /** After redirects. */
  url: string;
  contentType: string;
  bytes: Uint8Array;
}

export interface Limits {
  /** The hosts that may be reached although they are not public. */
  allowed: readonly string[];
  megabytes: number;
  signal: AbortSignal;
}

export async function download(address: string, { allowed, megabytes, signal }: Limits): Promise<Download> {
  let url = webUrl(address);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const dispatcher = await guardedDispatcher(url, allowed);
    try {
      const response = await fetch(url, { dispatcher, headers: HEADERS, redirect: "manual", signal });
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (location) url = webUrl(location, url);
      else if (!response.ok) throw new UserError(`${url.host} answered with status ${response.status}.`);
      else {
        const contentType = response.headers.get("content-type") ?? "";
        return { url: url.href, contentType, bytes: await readBody(response, megabytes) };
      }
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new UserError(`The page redirects more than ${MOST_REDIRECTS} times.`);
}

function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UserError("Only a full http:// or https:// address can be read.");
}

/** A way to `url` alone, if that is public or allowed. */
async function guardedDispatcher(url: URL, allowed: readonly string[]): Promise<Dispatcher> {
  const refusal = new UserError(
    `${url.hostname} is not a public address. An owner can list it under web.allow_private, for owners' use.`,
  );
  // A socket looks up only names.
  const isLiteral = isIP(hostOf(url)) !== 0;
  if (isLiteral && !mayReach(url, hostOf(url), allowed)) throw refusal;

  const proxy = proxyFor(url);
  if (proxy) {
    if (!isLiteral && !(await mayReachByName(url, allowed))) throw refusal;
    return (await import("../../base/tunnel.ts")).routingDispatcher(() => proxy);
  }

  // Checks the very addresses that the socket is given, so a name cannot resolve one way now and another later.
  const guardedLookup: LookupFunction = (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      const reachable = found?.filter(({ address }) => mayReach(url, address, allowed)) ?? [];
      done(error ?? (reachable.length === 0 ? refusal : null), reachable);
    });
  return new Agent({ connect: { lookup: guardedLookup, autoSelectFamily: true } });
}

/** Counts bytes after decompression, and stops at the limit. */
async function readBody(response: Response, megabytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > megabytes * 2 ** 20) throw new UserError(`The page is larger than ${megabytes} MB (web.page_mb).`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
