import { DAY_MS } from "../config/duration.ts";
import { explainFailure } from "../store/database.ts";
import type { GatewayParts } from "./parts.ts";

const KEEP_MS = 30 * DAY_MS;
const KEEP_TALK_MS = 7 * DAY_MS;
const FIRST_AFTER_MS = 600_000;

/** Drops the bookkeeping of messages long delivered. Sessions' logs are never touched. */
export function tidyDaily({ store, log }: Pick<GatewayParts, "store" | "log">, signal: AbortSignal): void {
  let timer = setTimeout(tidy, FIRST_AFTER_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));

  function tidy(): void {
    timer = setTimeout(tidy, DAY_MS);
    try {
      store.inbox.prune(Date.now() - KEEP_MS);
      store.outbox.prune(Date.now() - KEEP_MS);
      store.lanes.pruneTalk(Date.now() - KEEP_TALK_MS);
      store.db.run("DELETE FROM approvals WHERE expiresMs < ?", Date.now() - KEEP_MS);
    } catch (error) {
      log.error(`Could not tidy the store: ${explainFailure(error)}`);
    }
  }
}
