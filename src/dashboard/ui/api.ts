import type { Api } from "../api/index.ts";
import type { PageEvent } from "../chat.ts";
import { Shared } from "./shared.ts";

export type Name = keyof Api;
export type Input<Called extends Name> = Parameters<Api[Called]>[0];
export type Output<Called extends Name> = Awaited<ReturnType<Api[Called]>>;

const RECONNECT_MS = 2000;

/** Storage belongs to one port, where a cookie would go to every program on the host. */
export const token = new Shared(localStorage.getItem("token"));
export const isOffline = new Shared(false);

export function setToken(value: string | null): void {
  if (value) localStorage.setItem("token", value);
  else localStorage.removeItem("token");
  token.set(value);
}

/** Paths are relative, so that a proxy may serve the dashboard under any prefix. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.value;
  const response = await fetch(`api/${path}`, { ...init, headers: { authorization: `Bearer ${sent}` } }).catch(() => {
    throw new Error("Limpet cannot be reached. Is the gateway running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && token.value === sent) setToken(null);
  const { error } = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Error(error);
}

export async function call<Called extends Name>(name: Called, input: Input<Called>): Promise<Output<Called>> {
  return (await request(name, { method: "POST", body: JSON.stringify(input) })).json();
}

/** Follows the chat until `signal` aborts, across restarts of the gateway. */
export async function follow(onEvent: (event: PageEvent) => void, signal: AbortSignal): Promise<void> {
  const read = async (): Promise<void> => {
    const reader = (await request("events", { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
    isOffline.set(false);
    let rest = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) onEvent(JSON.parse(line));
    }
  };
  while (!signal.aborted) {
    await read().catch(() => undefined);
    if (!signal.aborted) isOffline.set(true);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
