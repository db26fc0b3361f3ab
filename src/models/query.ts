import { pause, withDeadline } from "../base/abort.ts";
import { toTimerMs } from "../base/duration.ts";
import type { Settings } from "../config/settings.ts";
import { type Listed, listed } from "./catalog.ts";
import { connectionProblem, type Entry, toEndpoint } from "./endpoint.ts";
import { explain, silence, type Titled } from "./faults.ts";
import { send } from "./http.ts";
import { say } from "./messages.ts";

const RETRY_MS = 500;
const LIST_MS = 15_000;

/** A request that is not streamed, tried twice under one deadline. Throws a `ModelError`, or the signal's reason. */
export function query<Result>(
  settings: Settings,
  endpoint: Titled,
  signal: AbortSignal,
  ask: (signal: AbortSignal) => Promise<Result>,
  limitMs = toTimerMs(settings.config.limits.model_silence),
): Promise<Result> {
  const overdue = () => silence(endpoint, limitMs);
  return withDeadline(signal, limitMs, overdue, async (limited) => {
    for (let retried = false; ; retried = true) {
      try {
        return await ask(limited);
      } catch (error) {
        limited.throwIfAborted();
        const fault = explain(error, endpoint, settings.secrets.mask);
        const waitMs = fault.retryAfterMs ?? RETRY_MS;
        if (retried || fault.failure !== "unavailable" || waitMs >= limitMs) throw fault;
        await pause(waitMs, limited);
      }
    }
  });
}

/** A provider's models. The entry need not be saved: a bad key throws a `ModelError` with "auth". */
export async function modelsAt(
  settings: Settings,
  entry: Entry,
  signal: AbortSignal,
  setting = "model",
): Promise<Listed[]> {
  // One model may have a protocol of its own, but the list is the provider's.
  const found = toEndpoint(settings, { ...entry, model: undefined }, setting);
  const endpoint = { ...found, name: found.entry.base_url ? say.theServer() : found.provider.label, isListing: true };
  const problem = connectionProblem(found);
  if (problem) throw problem;
  const list = async (signal: AbortSignal): Promise<Listed[]> => {
    const { keyPath, listPrefix = "", fullListQuery } = found.provider;
    if (keyPath) await (await send(found, found.baseUrl + keyPath, { signal })).text();
    return (await listed(found, signal, setting.startsWith("auxiliary") ? fullListQuery : "")).map((model) => ({
      ...model,
      id: model.id.replace(listPrefix, ""),
    }));
  };
  return query(settings, endpoint, signal, list, LIST_MS);
}

export const listModels = async (...args: Parameters<typeof modelsAt>): Promise<string[]> =>
  (await modelsAt(...args)).map(({ id }) => id);
