import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Update } from "grammy/types";
import { DAY_MS } from "../../src/base/duration.ts";
import { ChannelError, type Host } from "../contract.ts";
import { type Connect, Refusal } from "./api.ts";
import { say } from "./messages.ts";

const POLL_SECONDS = 30;
const GRACE_SECONDS = 15;
// For servers that answer an empty poll at once.
const MIN_EMPTY_POLL_MS = 200;
// After a quiet week the next update id is random, so an old offset could pass over it.
const OFFSET_LIFE_MS = DAY_MS;
const allowed_updates = ["message", "edited_message", "callback_query"] as const;

/** Telegram forgets an update once a poll's offset has passed it, so the offset moves only after `store` returns. */
export async function poll(
  api: Connect,
  host: Host,
  store: (update: Update) => void,
  signal: AbortSignal,
): Promise<void> {
  let offset: number | undefined;
  let lastUpdateMs = Date.now();
  // The first poll does not wait, so that a working connection is known at once.
  for (let timeout = 0; !signal.aborted; timeout = POLL_SECONDS) {
    const startedMs = Date.now();
    if (startedMs - lastUpdateMs > OFFSET_LIFE_MS) offset = undefined;
    const updates = await api(signal, timeout + GRACE_SECONDS)
      .getUpdates({ offset, timeout, allowed_updates })
      .catch((error: unknown) => settleConflict(error, api, host, signal));
    host.connected();
    const before = offset;
    for (const update of updates) {
      store(update);
      offset = update.update_id + 1;
      lastUpdateMs = Date.now();
    }
    // The turns ask their model first, and the next poll is made while they wait.
    await setImmediate();
    const earlyMs = Math.min(MIN_EMPTY_POLL_MS, startedMs + MIN_EMPTY_POLL_MS - Date.now());
    if (offset === before && timeout > 0 && earlyMs > 0) await sleep(earlyMs, undefined, { signal });
  }
}

async function settleConflict(error: unknown, api: Connect, host: Host, signal: AbortSignal): Promise<Update[]> {
  if (!(error instanceof Refusal && error.status === 409)) throw error;
  if (!/webhook/i.test(error.description)) throw new ChannelError("transient", say.inUse());
  await api(signal).deleteWebhook({ drop_pending_updates: false });
  host.warn(say.webhookRemoved());
  return [];
}
