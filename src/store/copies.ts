import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { builtFile } from "../base/build.ts";
import { messageOf, UserError } from "../base/errors.ts";
import { fromStored } from "../base/messages.ts";

const KEPT = { daily: 3, format: 2 };
const UNFINISHED_FOR_MS = 3_600_000;

export const copiesOf = (database: string): string => join(dirname(database), "copies");

/** One moment of a database that others may be writing. It holds no deleted text, and is checked. */
export function snapshot(database: string, target: string): void {
  withSqlite(database, (sqlite) => sqlite.prepare("VACUUM INTO ?").run(target));
  withSqlite(target, requireIntact);
}

export function withSqlite<Result>(path: string, work: (sqlite: Sqlite.Database) => Result): Result {
  const sqlite = new Sqlite(path, { fileMustExist: true });
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

export function requireIntact(sqlite: Sqlite.Database): void {
  const verdict = String(sqlite.pragma("integrity_check(1)", { simple: true }));
  if (verdict !== "ok") throw new Sqlite.SqliteError(verdict, "SQLITE_CORRUPT");
}

/** Older copies go only once this one is whole, so a damaged database never displaces a good copy. */
export function keepCopy(database: string, kind: keyof typeof KEPT, label: string | number): void {
  const folder = copiesOf(database);
  const unfinished = join(folder, `unfinished-${process.pid}`);
  const newestFirst = (prefix: string) =>
    readdirSync(folder)
      .filter((name) => name.startsWith(prefix))
      .map((name) => join(folder, name))
      .map((path) => ({ path, madeMs: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.madeMs - a.madeMs);
  const remove = (path: string): void => rmSync(path, { force: true });

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const { path, madeMs } of newestFirst("unfinished-"))
    if (path.startsWith(unfinished) || Date.now() - madeMs > UNFINISHED_FOR_MS) remove(path);
  try {
    snapshot(database, unfinished);
    renameSync(unfinished, join(folder, `${kind}-${label}.db`));
  } finally {
    remove(unfinished);
  }
  for (const { path } of newestFirst(`${kind}-`).slice(KEPT[kind])) remove(path);
}

/** Makes today's copy, unless there is one. A process does it: chats go on, and unlike a thread it can be ended mid-query. */
export async function copyDaily(database: string, signal: AbortSignal): Promise<void> {
  const day = new Date().toISOString().slice(0, 10);
  if (existsSync(join(copiesOf(database), `daily-${day}.db`))) return;
  await new Promise<void>((resolve, reject) =>
    execFile(process.execPath, [builtFile("copies-worker.js"), database, day], { signal }, (error, told) =>
      error ? reject(new UserError(told ? fromStored(told) : messageOf(error))) : resolve(),
    ),
  );
}
