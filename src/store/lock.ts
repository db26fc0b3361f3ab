import Sqlite from "better-sqlite3";
import { codeOf } from "../base/errors.ts";

/** Takes a lock that even SIGKILL frees. Returns how to release it, or undefined if another process holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const lock = new Sqlite(path, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
