// What the streamed protocols share.

import { createParser } from "eventsource-parser";
import type { Answer } from "../../base/http.ts";
import type { Endpoint } from "../endpoint.ts";
import { ProviderError, send, urlOf } from "../http.ts";
import { say } from "../messages.ts";
import type { Draft } from "./protocol.ts";

/** Says that a stream is whole, even if no reason for its end was given. */
export const DONE = "[DONE]";

const BLOCKED = /refus|content_filter|safety|prohibited|blocklist|recitation|spii|sensitive/i;
const BROKEN = /error|fail|abort|cancel|timeout|insufficient|malformed|unexpected|\bother/i;
const FINISHED = /stop|end|eos|tool|function|\bcomplete|finish|success|normal|done/i;

export const post = (endpoint: Endpoint, path: string, body: object, signal: AbortSignal): Promise<Answer> => {
  const { baseUrl, provider } = endpoint;
  const routed = provider.route ? baseUrl.replace(/(\/openai|\/anthropic)?(\/v1)?$/, provider.route) : baseUrl;
  return send(endpoint, urlOf({ ...endpoint, baseUrl: routed }, path), {
    method: "POST",
    body: JSON.stringify(body),
    signal,
  });
};

/** The JSON of each server-sent event, up to `DONE`. Throws an error that one of them reports. */
export async function* eventsOf<Event>(response: Answer): AsyncIterable<Event | typeof DONE> {
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => arrived.push(data.trim()) });
  for await (const text of textsOf(response)) {
    parser.feed(text);
    for (const data of arrived.splice(0).filter(Boolean)) {
      if (data === DONE) return yield DONE;
      const event = JSON.parse(data);
      if (event?.error || event?.type === "error" || event?.object === "error") throw new ProviderError(data);
      if (event) yield event;
    }
  }
}

async function* textsOf(response: Answer): AsyncIterable<string> {
  yield* response.texts();
  // Not every server ends its last event with a blank line.
  yield "\n\n";
}

/** Vendors have their own words for why a reply ended. One that does not say that it is whole counts as cut off. */
export function endOf(reason: string): Draft["end"] {
  if (BLOCKED.test(reason)) return "refused";
  if (BROKEN.test(reason)) throw new ProviderError(say.brokeOffFor({ reason }));
  return FINISHED.test(reason) ? "done" : "cut-off";
}

/** A field that should hold text, which some servers give as a list of parts. */
export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((part) => textOf(part?.text ?? part?.refusal ?? part)).join("");
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** A call's arguments or a piece of them, which some servers give as an object. */
export const jsonOf = (value: unknown): string =>
  typeof value === "string" ? value : value ? JSON.stringify(value) : "";
