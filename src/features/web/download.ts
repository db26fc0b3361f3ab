import { getStreamAsBuffer, MaxBufferError } from "get-stream";
import { Agent, type Dispatcher, fetch, type Response } from "undici";
import { refusePrivateLiteral, routeTo } from "../../access/addresses.ts";
import type { Reach } from "../../access/reach.ts";
import { UserError } from "../../base/errors.ts";

export const MOST_REDIRECTS = 10;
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

interface Limits {
  reach: Reach;
  megabytes: number;
  signal: AbortSignal;
}

/** Marks the session. It stops at an address that needs a yes, and returns that. */
export async function download(start: URL, { reach, megabytes, signal }: Limits): Promise<Download | URL> {
  const isHarmless = reach.isHarmless(start);
  let url = start;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    refusePrivateLiteral(url, reach.privateHosts);
    // A named host may pass on whatever the model wrote in the address.
    if (!isHarmless && reach.approvalToOpen(url)) return url;
    const dispatcher = await guardedDispatcher(url, reach.privateHosts);
    try {
      const response = await fetch(url, { dispatcher, headers: HEADERS, redirect: "manual", signal });
      reach.noteReached(url);
      const location = REDIRECTS.includes(response.status) && response.headers.get("location");
      if (location || response.ok) reach.noteRead("web");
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

export function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new UserError("Only a full http:// or https:// address can be read.");
}

/** A way to `url` alone, if its name is public or allowed. */
async function guardedDispatcher(url: URL, allowed: readonly string[]): Promise<Dispatcher> {
  const { proxy, lookup } = await routeTo(url, allowed);
  if (proxy) return (await import("../../base/tunnel.ts")).routingDispatcher(() => proxy);
  return new Agent({ connect: { lookup, autoSelectFamily: true } });
}

/** Counts bytes after decompression, and stops at the limit. */
async function readBody(response: Response, megabytes: number): Promise<Uint8Array> {
  if (!response.body) return Buffer.alloc(0);
  return getStreamAsBuffer(response.body, { maxBuffer: megabytes * 2 ** 20 }).catch((error: unknown) => {
    throw error instanceof MaxBufferError
      ? new UserError(`The page is larger than ${megabytes} MB (web.page_mb).`)
      : error;
  });
}
