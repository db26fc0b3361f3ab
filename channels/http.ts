import { withDeadline } from "../src/base/abort.ts";
import { ExplainedError, rootCause } from "../src/base/errors.ts";
import type { Text } from "../src/base/messages.ts";
import { untimedFetch } from "../src/base/proxy.ts";
import { ProxyError } from "../src/base/proxy-address.ts";
import { ChannelError } from "./contract.ts";
import { say } from "./messages.ts";

const ANSWER_DEADLINE_MS = 100_000;
/** 128 kbit/s: a poor mobile line. */
const SLOWEST_BYTES_PER_MS = 16;
const RENEW_EARLY_MS = 5 * 60_000;

export interface Answer<Body> {
  status: number;
  headers: Headers;
  body: Partial<Body>;
}

interface Call {
  method?: string;
  headers?: Record<string, string>;
  /** A form, a file, or a value to send as JSON. */
  body?: object;
  /** Replaces `JSON.parse`. */
  parse?(text: string): unknown;
  signal: AbortSignal;
}

/** The error's own text may hold an address, and a token in that, so it is never shown. */
export function unreachable(platform: string, error: unknown): ChannelError {
  const { cause, code = cause?.code, name, message } = Object(error);
  const root = rootCause(error);
  if (root instanceof ProxyError)
    return new ChannelError("transient", say.proxyFailed({ platform, problem: root.text }));
  let reason: Text = typeof code === "string" ? code : say.requestFailed();
  if (name === "SyntaxError") reason = say.notJson();
  else if (/timed out/.test(message)) reason = say.noAnswer();
  return new ChannelError("transient", say.unreachable({ platform, reason })).causedBy(error);
}

/** A deadline's reason, for `withDeadline`. */
export const tooSlow = (): Error => new ExplainedError(say.timedOut());

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });
export const isPassingStatus = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** What a call gets on top of its deadline, for the bytes that it sends. */
export const uploadMs = (bytes: number): number => Math.ceil(bytes / SLOWEST_BYTES_PER_MS);

const bytesOf = (body: unknown): number =>
  (body instanceof FormData ? [...body.values()] : [body]).reduce<number>(
    (sum, part) => sum + (part instanceof Blob ? part.size : 0),
    0,
  );

/** Resolves to any answer, a refusal too. A success that is not JSON came from a proxy, and counts as none. */
export async function requestJson<Body>(platform: string, url: string, call: Call): Promise<Answer<Body>> {
  const { body, method = body ? "POST" : "GET", parse = JSON.parse } = call;
  const content =
    body instanceof FormData || body instanceof URLSearchParams || body instanceof Blob ? body : JSON.stringify(body);
  const type = typeof content === "string" && { "content-type": "application/json; charset=utf-8" };
  const headers = { accept: "application/json", ...type, ...call.headers };
  const deadlineMs = ANSWER_DEADLINE_MS + uploadMs(bytesOf(body));
  return withDeadline(call.signal, deadlineMs, tooSlow, async (signal) => {
    const response = await untimedFetch(url, { method, body: content, headers, signal });
    const reading = response.text().then((text) => parse(text));
    const parsed = await (response.ok ? reading : reading.catch(() => ({})));
    return { status: response.status, headers: response.headers, body: Object(parsed) };
  }).catch((error) => {
    throw unreachable(platform, error);
  });
}

/** Opens a file. Without a `token`, the address must carry its own permission. */
export async function requestFile(
  platform: string,
  url: string,
  signal: AbortSignal,
  token?: string,
): Promise<{ headers: Headers; body: AsyncIterable<Uint8Array> }> {
  const request = { signal, headers: token ? bearer(token) : {} };
  const { ok, status, headers, body } = await fetch(url, request).catch((error) => {
    throw unreachable(platform, error);
  });
  if (ok && body) return { headers, body };
  await body?.cancel();
  throw new ChannelError(isPassingStatus(status) ? "transient" : "permanent", say.noFile({ platform, status }));
}

/** The platform no longer takes an access token that had time left. */
export class StaleToken extends ChannelError {
  constructor(platform: string) {
    super("transient", say.staleToken({ platform }));
  }
}

/** A short-lived token that an app's secret buys. It is kept in memory only. */
export class AccessToken {
  #held?: { token: string; renewAtMs: number };

  constructor(private readonly buy: (signal: AbortSignal) => Promise<{ token: string; lifeSeconds: number }>) {}

  async get(signal: AbortSignal): Promise<string> {
    if (this.#held && this.#held.renewAtMs > Date.now()) return this.#held.token;
    const { token, lifeSeconds } = await this.buy(signal);
    this.#held = { token, renewAtMs: Date.now() + lifeSeconds * 1000 - RENEW_EARLY_MS };
    return token;
  }

  /** Runs `work` again, once, with a new token if it fails with `StaleToken`. */
  async use<Result>(signal: AbortSignal, work: (token: string) => Promise<Result>): Promise<Result> {
    return work(await this.get(signal)).catch(async (error) => {
      if (!(error instanceof StaleToken)) throw error;
      this.#held = undefined;
      return work(await this.get(signal));
    });
  }
}

/** A handler that tries another way when the first was refused for good. */
export const ifRefused =
  <Result>(otherWay: (refusal: ChannelError) => Result) =>
  (error: unknown): Result => {
    if (error instanceof ChannelError && error.failure === "permanent") return otherWay(error);
    throw error;
  };
