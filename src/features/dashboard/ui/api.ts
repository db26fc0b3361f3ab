import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Message } from "../../../base/messages.ts";
import type { Api } from "../api/index.ts";
import type { PageEvent } from "../chat.ts";
import { say } from "./messages.ts";
import { Shared, signOuts } from "./shared.ts";

export type Name = keyof Api;
export type Input<Called extends Name> = Parameters<Api[Called]>[0];
export type Output<Called extends Name> = AsJson<Awaited<ReturnType<Api[Called]>>>;
type AsJson<Value> = Value extends Message ? string : { [Key in keyof Value]: AsJson<Value[Key]> };

const RECONNECT_MS = 2000;
export const UNREACHABLE = say.unreachable();

/** Null once signed out, and empty once refused. Storage belongs to one port, where a cookie would go to all. */
export const token = new Shared(localStorage.getItem("token"));
export const isOffline = new Shared(false);

// A token that was replaced is no reason to lose a draft.
token.listen((value) => value === null && signOuts.set(undefined));

export function setToken(given: string | null): void {
  // No header can carry other characters, so the gateway could not even be asked.
  const value = given && (/^[ -ÿ]+$/.test(given) ? given : "");
  if (value === null) localStorage.removeItem("token");
  else localStorage.setItem("token", value);
  token.set(value);
}

// Signing in or out in one tab reaches the others.
addEventListener("storage", () => token.set(localStorage.getItem("token")));

/** Paths are relative, so that a proxy may serve the dashboard under any prefix. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.value;
  const response = await fetch(`api/${path}`, { ...init, headers: { authorization: `Bearer ${sent}` } }).catch(() => {
    init.signal?.throwIfAborted();
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401 && sent && token.value === sent) setToken("");
  const { error } = await response.json().catch(() => ({ error: say.serverAnswered({ status: response.status }) }));
  throw new Error(error);
}

export async function call<Called extends Name>(
  name: Called,
  input: Input<Called>,
  signal?: AbortSignal,
): Promise<Output<Called>> {
  return (await request(name, { method: "POST", body: JSON.stringify(input), signal })).json();
}

/** Follows the chat until `signal` aborts, across restarts of the gateway. */
export async function follow(onEvent: (event: PageEvent) => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const response = await request("events", { signal }).catch(() => undefined);
    // The end of a stream says nothing yet, since a proxy ends one that is quiet.
    if (!signal.aborted) isOffline.set(!response);
    if (response) await readEvents(response, onEvent).catch(() => undefined);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** Not `EventSource`, which cannot send the token in a header. */
async function readEvents({ body }: Response, onEvent: (event: PageEvent) => void): Promise<void> {
  await body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: ({ data }) => onEvent(JSON.parse(data)) }));
}
