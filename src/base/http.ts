// The requests that every reply makes. `fetch` and its streams take several times the work of `node:http`.

import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { unlessAborted } from "./abort.ts";
import { CONNECT_MS, PROBE_AFTER_MS } from "./connecting.ts";
import { isProxySet, untimedFetch } from "./proxy.ts";

/** A spare connection is closed before the five seconds after which many servers do it unannounced. */
const KEPT = { keepAlive: true, keepAliveMsecs: PROBE_AFTER_MS, timeout: 4000 };
const agents = { plain: new http.Agent(KEPT), secure: new https.Agent(KEPT) };

export interface Sent {
  method?: string;
  headers?: Record<string, string>;
  body?: RequestInit["body"];
  /** Once connected, this is the only deadline. */
  signal: AbortSignal;
}

/** Its body can be read once, in any one of the ways. */
export class Answer {
  constructor(
    readonly status: number,
    readonly headers: IncomingHttpHeaders,
    readonly body: AsyncIterable<Uint8Array>,
  ) {}

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  async *texts(): AsyncIterable<string> {
    const decoder = new TextDecoder();
    for await (const bytes of this.body) yield decoder.decode(bytes, { stream: true });
  }

  async text(): Promise<string> {
    let whole = "";
    for await (const text of this.texts()) whole += text;
    return whole;
  }

  async json<Body>(): Promise<Body> {
    return JSON.parse(await this.text());
  }
}

/** Follows no redirect. An abort rejects with the signal's reason. */
export async function request(address: string, { method, body, signal, ...sent }: Sent): Promise<Answer> {
  const headers = { "user-agent": "limpet", accept: "*/*", "accept-encoding": "gzip", ...sent.headers };
  // Forms, streams and the way through a proxy are what `fetch` is good at.
  if (isProxySet() || (body && typeof body !== "string")) {
    const init = { method, headers, body, signal, redirect: "manual", duplex: "half" } as const;
    const response = await untimedFetch(address, init);
    return new Answer(response.status, Object.fromEntries(response.headers), response.body ?? Readable.from([]));
  }
  signal.throwIfAborted();
  const url = new URL(address);
  const [client, agent] = url.protocol === "https:" ? [https, agents.secure] : [http, agents.plain];
  const outgoing = client.request(url, { method, headers, agent });
  // Given a reason, Node throws it at a socket that nobody listens to any more.
  const abort = (): void => void outgoing.destroy();
  signal.addEventListener("abort", abort);
  outgoing.on("close", () => signal.removeEventListener("abort", abort));
  // After the headers, a failure shows in the body.
  outgoing.on("error", () => {});
  if (!outgoing.reusedSocket) outgoing.on("socket", setUp);
  const [incoming] = await unlessAborted(once(outgoing.end(body ?? undefined), "response"), signal);
  return new Answer(incoming.statusCode, incoming.headers, bodyOf(incoming, signal));
}

function setUp(socket: Socket): void {
  socket.setNoDelay().setKeepAlive(true, PROBE_AFTER_MS);
  const overdue = (): Error =>
    Object.assign(new Error("the connection timed out"), { code: "ETIMEDOUT", syscall: "connect" });
  const timer = setTimeout(() => socket.destroy(overdue()), CONNECT_MS);
  for (const event of ["encrypted" in socket ? "secureConnect" : "connect", "close"])
    socket.once(event, () => clearTimeout(timer));
}

async function* bodyOf(incoming: IncomingMessage, signal: AbortSignal): AsyncIterable<Uint8Array> {
  try {
    if (incoming.headers["content-encoding"] === "gzip") yield* pipeline(incoming, createGunzip(), () => {});
    else yield* incoming.iterator({ destroyOnReturn: false });
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    // A reader that stops at the last event leaves the connection fit for the next request.
    if (incoming.complete) incoming.resume();
    else incoming.destroy();
  }
  // An abort can also look like the body's end.
  signal.throwIfAborted();
}
