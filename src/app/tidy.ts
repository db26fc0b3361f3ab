import { DAY_MS } from "../base/duration.ts";
import { keepLoginsAlive } from "../models/endpoint.ts";
import { copyDaily } from "../store/copies.ts";
import { explainFailure, failureText } from "../store/database.ts";
import type { State } from "../store/state.ts";
import type { App } from "./feature.ts";
import { say } from "./messages.ts";

export const KEEP_MS = 30 * DAY_MS;
const KEEP_TALK_MS = 7 * DAY_MS;
const FIRST_AFTER_MS = 600_000;
const LAST_TIDY = "tidy.last";
const JUMP_MS = 3 * DAY_MS;
const DOUBTS_AT_MOST = 7;

/** Deletes what has passed its time. docs/data.md has the rules. */
export async function prune({ store, extensions }: App, signal: AbortSignal): Promise<void> {
  const nowMs = Date.now();
  if (!trustsClock(store.state, nowMs)) return;
  store.inbox.prune(nowMs - KEEP_MS);
  store.outbox.prune(nowMs - KEEP_MS);
  store.lanes.pruneTalk(nowMs - KEEP_TALK_MS);
  store.db.run("DELETE FROM approvals WHERE expiresMs < ?", nowMs - KEEP_MS);
  await Promise.all(extensions.all.map((each) => each.prune?.(nowMs, signal)));
  if (!signal.aborted) store.db.shrink();
}

/** To a clock that has jumped ahead, everything looks old. So after a jump, the next few prunings are skipped. */
function trustsClock(state: State, nowMs: number): boolean {
  const { atMs = nowMs, doubts = 0 } = JSON.parse(state.get(LAST_TIDY) ?? "{}") as { atMs?: number; doubts?: number };
  const isDoubted = nowMs - atMs > JUMP_MS && doubts < DOUBTS_AT_MOST;
  state.set(LAST_TIDY, JSON.stringify(isDoubted ? { atMs, doubts: doubts + 1 } : { atMs: nowMs }));
  return !isDoubted;
}

/** Prunes, copies the database, and keeps logins alive. */
export function tidyDaily(app: App, signal: AbortSignal): void {
  const { settings, outbox, log } = app;
  let timer = setTimeout(tidy, FIRST_AFTER_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));

  function tidy(): void {
    timer = setTimeout(tidy, DAY_MS);
    prune(app, signal).catch(
      (error) => signal.aborted || log.error(`Could not tidy the store: ${explainFailure(error)}`),
    );
    void keepLoginsAlive(settings, signal);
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
