import { existsSync, statSync, unwatchFile, watchFile } from "node:fs";
import { messageOf, textOf } from "../base/errors.ts";
import { repairFolders } from "../config/home.ts";
import { isOwnEdit, readSources } from "../config/sources.ts";
import type { Core } from "../gateway/core.ts";
import { say } from "./messages.ts";

const LOOK_EVERY_MS = 1000;

/** Many editors empty a file before they write it, and empty settings would turn every channel off. */
function isBeingSaved(file: string, sinceMs: number): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.size === 0 && stats.mtimeMs > sinceMs && Math.abs(Date.now() - stats.mtimeMs) < LOOK_EVERY_MS;
}

/** Takes up hand edits of the settings, and tells the owner once of a bad one. Returns how to look at once. */
export function followFiles({ settings, outbox, log }: Core, signal: AbortSignal): () => void {
  const files = [settings.home.config, settings.home.env];
  const startedMs = Date.now();
  let lastProblem: string | undefined;
  const reload = (): void => {
    try {
      // Limpet itself empties `.env` when it removes the last secret.
      if (files.some((file) => isBeingSaved(file, startedMs)) && !isOwnEdit(settings.home, readSources(settings.home)))
        return void setTimeout(() => signal.aborted || reload(), LOOK_EVERY_MS).unref();
      settings.reload();
      lastProblem = undefined;
    } catch (error) {
      if (messageOf(error) === lastProblem) return;
      lastProblem = messageOf(error);
      log.error(`Keeping the last good settings. ${lastProblem}`);
      try {
        outbox.notifyOwner(say.badSettings({ problem: textOf(error) }));
      } catch (err) {
        // A full disk can both spoil a save and refuse the notice. Thrown from a watcher, that would end the process.
        log.error({ err }, "Could not tell the owner");
      }
    }
  };
  settings.onChange(() => {
    for (const warning of settings.warnings) log.warn(String(warning));
  });
  // Editors replace a file rather than write to it, which a watcher would lose; and the home's folder is busy with the database.
  for (const file of files) {
    watchFile(file, { interval: LOOK_EVERY_MS, persistent: false }, reload);
    signal.addEventListener("abort", () => unwatchFile(file, reload));
  }
  return reload;
}

/** Makes again what a sync has deleted of the running home. It looks a last time as the gateway stops. */
export function keepHomeWhole({ settings: { home }, store, outbox, log }: Core, signal: AbortSignal): void {
  let lastProblem: string | undefined;
  const repair = (): void => {
    // A home that is gone as a whole was moved or deleted on purpose.
    if (!existsSync(home.root)) return;
    try {
      if (store.db.putBack()) outbox.notifyOwner(say.databasePutBack());
      repairFolders(home);
    } catch (err) {
      if (messageOf(err) !== lastProblem) log.error({ err }, "Could not repair the home");
      lastProblem = messageOf(err);
    }
  };
  const timer = setInterval(repair, LOOK_EVERY_MS).unref();
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    repair();
  });
}
