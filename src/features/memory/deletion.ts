import { setImmediate } from "node:timers/promises";
import type { App } from "../../app/feature.ts";
import { toMs } from "../../base/duration.ts";
import { messageOf } from "../../base/errors.ts";
import type { History } from "./history.ts";

/** A session that worked for another goes with that one. */
const OLD = `SELECT id FROM sessions WHERE updatedMs < ? AND parentId IS NULL AND (kind IN ('chat', 'import')) = ?`;

/** With all that the features keep of it. */
export async function deleteSession(
  { extensions }: Pick<App, "extensions">,
  history: History,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  for (const each of history.deletable(id))
    for (const feature of extensions.all) await feature.forgetSession?.(each, signal);
  history.delete(id);
}

/** Deletes the sessions that have been silent for longer than the owner has chosen to keep them. */
export async function deleteOldSessions(app: App, history: History, nowMs: number, signal: AbortSignal): Promise<void> {
  const { store, settings, log } = app;
  const { keep_chats, keep_jobs } = settings.config.sessions;
  const olderThan = (keep: string, isChat: boolean): { id: string; beforeMs: number }[] => {
    const beforeMs = nowMs - toMs(keep);
    const rows = toMs(keep) > 0 ? store.db.all<{ id: string }>(OLD, beforeMs, Number(isChat)) : [];
    return rows.map(({ id }) => ({ id, beforeMs }));
  };
  for (const { id, beforeMs } of [...olderThan(keep_chats, true), ...olderThan(keep_jobs, false)]) {
    await setImmediate();
    if (signal.aborted) return;
    // It may have been taken up again meanwhile.
    if ((store.sessions.get(id)?.updatedMs ?? nowMs) < beforeMs)
      await deleteSession(app, history, id, signal).catch((error) =>
        log.warn(`Session ${id} stays: ${messageOf(error)}`),
      );
  }
}
