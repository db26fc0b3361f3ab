import { DAY_MS } from "../base/duration.ts";
import { copyDaily } from "../store/copies.ts";
import { explainFailure, failureText } from "../store/database.ts";
import type { App } from "./feature.ts";
import { say } from "./messages.ts";

export const KEEP_MS = 30 * DAY_MS;
const KEEP_TALK_MS = 7 * DAY_MS;
const FIRST_AFTER_MS = 600_000;

/** Drops the bookkeeping of messages long delivered, and copies the database. Sessions' logs are never touched. */
export function tidyDaily({ settings, store, outbox, log, extensions }: App, signal: AbortSignal): void {
  let timer = setTimeout(tidy, FIRST_AFTER_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));

  function tidy(): void {
    timer = setTimeout(tidy, DAY_MS);
    try {
      store.inbox.prune(Date.now() - KEEP_MS);
      store.outbox.prune(Date.now() - KEEP_MS);
      store.lanes.pruneTalk(Date.now() - KEEP_TALK_MS);
      store.db.run("DELETE FROM approvals WHERE expiresMs < ?", Date.now() - KEEP_MS);
      for (const each of extensions.all) each.prune?.(Date.now());
    } catch (error) {
      log.error(`Could not tidy the store: ${explainFailure(error)}`);
    }
    copyDaily(settings.home.database, signal)
      .catch(report)
      .catch((err: unknown) => log.error({ err }, "Could not tell the owner"));
  }

  function report(error: unknown): void {
    if (signal.aborted) return;
    const problem = say.noDailyCopy({ problem: failureText(error) });
    log.error(String(problem));
    outbox.notifyOwner(problem);
  }
}
