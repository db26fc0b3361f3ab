import { arrayBuffer } from "node:stream/consumers";
import type OpenAI from "openai";
import { LONGEST_TIMER_MS } from "../base/duration.ts";
import { Answer, request, type Sent } from "../base/http.ts";
import type { Text } from "../base/messages.ts";
import type { Endpoint } from "./endpoint.ts";
import { say } from "./messages.ts";

/** A provider's own report of a failure: an HTTP status, or an error inside a 200 reply. */
export class ProviderError extends Error {
  readonly body: string;

  /** `report` is a message where the provider said nothing that could be quoted. */
  constructor(
    readonly report: Text,
    readonly status?: number,
    readonly retryAfter?: string,
  ) {
    super("The provider reported an error");
    this.body = String(report);
  }
}

/** Far more than any reply. One that never ends must not fill the memory. */
const MOST_BYTES = 128 * 2 ** 20;

/** Every request goes through here, and carries no credential but its endpoint's. Throws unless the status is 2xx. */
export async function send(endpoint: Endpoint, url: string, init: Sent): Promise<Answer> {
  const { login } = endpoint;
  if (!login) return sendWithKey(endpoint, url, init);
  const { signal } = init;
  const key = await login.token(signal);
  return sendWithKey({ ...endpoint, key }, url, init).catch(async (error: unknown) => {
    if (!(error instanceof ProviderError && error.status === 401)) throw error;
    // A token may end early, and our clock may be wrong.
    return sendWithKey({ ...endpoint, key: await login.token(signal, key) }, url, init);
  });
}

async function sendWithKey({ api, key }: Endpoint, url: string, init: Sent): Promise<Answer> {
  const headers: Record<string, string> = { ...init.headers };
  if (typeof init.body === "string") headers["content-type"] = "application/json";
  if (api === "anthropic") headers["anthropic-version"] = "2023-06-01";
  if (key) Object.assign(headers, api === "anthropic" ? { "x-api-key": key } : { authorization: `Bearer ${key}` });
  // `request` follows no redirect, which would take x-api-key along to another host.
  const answer = await request(url, { ...init, headers });
  const response = new Answer(answer.status, answer.headers, bounded(answer));
  if (!response.ok) throw new ProviderError(await response.text(), response.status, response.headers["retry-after"]);
  return response;
}

async function* bounded({ body }: Answer): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MOST_BYTES) throw new ProviderError(say.noEnd(), 502);
    yield chunk;
  }
}

/** GET, or POST when there is a body. */
export async function ask<Body>(endpoint: Endpoint, url: string, signal: AbortSignal, body?: object): Promise<Body> {
  const init = body && { method: "POST", body: JSON.stringify(body) };
  return (await send(endpoint, url, { ...init, signal })).json();
}

/** Where a local server's own API begins, beside its compatible one. */
export const rootOf = ({ baseUrl }: Endpoint): string => baseUrl.replace(/\/v1$/, "");

/** Anthropic's protocol is usually given a base address without its `/v1`. */
export const urlOf = ({ api, baseUrl }: Endpoint, path: string): string =>
  api === "anthropic" && !baseUrl.endsWith("/v1") ? `${baseUrl}/v1${path}` : baseUrl + path;

let library: Promise<typeof import("openai")> | undefined;

/**
 * Runs `use` with an openai client, whose errors become `ProviderError`s and network errors. `send` stands under it
 * because the client drops error bodies of an unusual shape, and adds OPENAI_* variables to any vendor's requests.
 */
export async function withClient<Result>(
  endpoint: Endpoint,
  use: (client: OpenAI) => Promise<Result>,
): Promise<Result> {
  library ??= import("openai");
  const { OpenAI, APIConnectionError } = await library;
  const client = new OpenAI({
    baseURL: endpoint.baseUrl,
    apiKey: "added by send",
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    logLevel: "off",
    async fetch(url, init) {
      const { headers, body } = await send(endpoint, String(url), { ...(init as Sent), headers: {} });
      return new Response(await arrayBuffer(body), { headers: { "content-type": headers["content-type"] ?? "" } });
    },
  });
  try {
    return await use(client);
  } catch (error) {
    throw error instanceof APIConnectionError ? (error.cause ?? error) : error;
  }
}

/** Some servers answer a request for a stream with one document: an error, or the whole reply. */
export async function unstreamed<Body>(response: Answer): Promise<Body | undefined> {
  const type = response.headers["content-type"] ?? "";
  if (type.includes("html")) {
    // An answer that is left unread keeps its connection.
    await response.text();
    throw new ProviderError(say.sentPage(), 404);
  }
  if (!type.includes("application/json")) return undefined;
  const body = await response.json<Body & { error?: unknown }>();
  if (body.error || Array.isArray(body)) throw new ProviderError(JSON.stringify(body));
  return body;
}
