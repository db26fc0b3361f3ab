import { realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { codeOf } from "./errors.ts";
import { inodeOf, pathOutside } from "./files.ts";

const RENEW_EVERY_MS = 1000;
const WAIT_MS = 20_000;

/** Even SIGKILL frees it. */
function lockFile(path: string, timeout = 0): Sqlite.Database {
  const lock = new Sqlite(path, { timeout });
  try {
    return lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    throw error;
  }
}

/** For short work. It waits its turn, and cannot be nested. */
export function withLock<Result>(path: string, work: () => Result): Result {
  const lock = lockFile(path, WAIT_MS);
  try {
    return work();
  } finally {
    lock.close();
  }
}

/** Holds a file's lock, and takes it again whenever the file has been deleted or replaced. */
function hold(path: string): () => void {
  let [lock, inode] = [lockFile(path), inodeOf(path)];
  const renewal = setInterval(() => {
    try {
      if (inodeOf(path) === inode) return;
      const old = lock;
      [lock, inode] = [lockFile(path), inodeOf(path)];
      old.close();
    } catch {
      // Its folder is gone too, or another process is trying it.
    }
  }, RENEW_EVERY_MS).unref();
  return () => {
    clearInterval(renewal);
    lock.close();
  };
}

/** A twin that no sync of the home deletes. A container may have nowhere to keep one. */
function holdOutside(path: string): (() => void) | undefined {
  try {
    const twin = `${pathOutside(join(realpathSync(dirname(path)), basename(path)))}.lock`;
    const release = hold(twin);
    return () => {
      rmSync(twin, { force: true });
      release();
    };
  } catch (error) {
    if (codeOf(error) === "SQLITE_BUSY") throw error;
    return undefined;
  }
}

/** Returns how to release the lock, or undefined if another process holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const held: ((() => void) | undefined)[] = [];
  const release = (): void => {
    while (held.length > 0) held.pop()?.();
  };
  try {
    held.push(holdOutside(path));
    held.push(hold(path));
    return release;
  } catch (error) {
    release();
    if (codeOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
