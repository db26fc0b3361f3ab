import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { codeOf, messageOf, textOf, UserError } from "../base/errors.ts";
import { inodeOf } from "../base/files.ts";
import { tryLock } from "../base/lock.ts";
import type { Message } from "../base/messages.ts";
import { layGitignore } from "../config/home.ts";
import { keepCopy } from "./copies.ts";
import { say } from "./messages.ts";
import { migrations } from "./migrations/index.ts";

const FIRST_FORMAT_WITH_GITIGNORE = 6;

export class Database {
  /** Read it at each use: `putBack` replaces it. */
  sqlite!: Sqlite.Database;
  private inodes = "";
  private wrapper?: Sqlite.Transaction<(work: () => unknown) => unknown>;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(private readonly path: string) {
    this.open();
  }

  private open(): void {
    const { path } = this;
    try {
      this.sqlite = new Sqlite(path);
      refuseNewerFormat(this.sqlite, path);
      // What is deleted, such as a file that has been sent, gives its room back to the disk.
      if (this.version === 0) this.sqlite.pragma("auto_vacuum = FULL");
      this.sqlite.pragma("journal_mode = WAL");
      this.sqlite.pragma("journal_size_limit = 8000000");
      // A platform is acknowledged right after a commit, so the commit must survive a power cut.
      this.sqlite.pragma("synchronous = FULL");
      this.sqlite.pragma("cache_size = -2000");
      this.migrate(path);
      this.inodes = this.files.map(inodeOf).join();
    } catch (error) {
      throw isStorageFailure(error) ? new UserError(say.inFile({ path, problem: failureText(error) })) : error;
    }
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.prepare(sql).all(...values) as Row[];
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.prepare(sql).run(...values).changes;
  }

  /** Returns the new row's id. */
  insert(sql: string, ...values: unknown[]): number {
    return Number(this.prepare(sql).run(...values).lastInsertRowid);
  }

  transaction<Result>(work: () => Result): Result {
    this.wrapper ??= this.sqlite.transaction((inner) => inner());
    return this.wrapper.immediate(work) as Result;
  }

  /**
   * A transaction that does not wait for the disk. It survives a crash of the process, and a power cut once any later
   * ordinary commit has returned. For writes that nothing outside depends on yet.
   */
  withoutSync<Result>(work: () => Result): Result {
    if (this.sqlite.inTransaction) return work();
    this.sqlite.exec("PRAGMA synchronous = NORMAL");
    try {
      return this.transaction(work);
    } finally {
      this.sqlite.exec("PRAGMA synchronous = FULL");
    }
  }

  /** A database from before format 6 keeps its free pages. Once they are a quarter of it, it is rebuilt not to. */
  shrink(): void {
    const count = (name: string): number => Number(this.sqlite.pragma(name, { simple: true }));
    if (count("freelist_count") > count("page_count") / 4) this.sqlite.exec("PRAGMA auto_vacuum = FULL; VACUUM");
  }

  close(): void {
    this.sqlite.close();
  }

  /**
   * If its files were deleted or replaced, as by a sync, only this connection still has the data. It writes them anew,
   * moves what stood in their place to `replaced/`, and returns true.
   */
  putBack(): boolean {
    if (this.files.map(inodeOf).join() === this.inodes) return false;
    const whole = `${this.path}.rescued`;
    rmSync(whole, { force: true });
    this.sqlite.prepare("VACUUM INTO ?").run(whole);
    const aside = join(dirname(this.path), "replaced", `database-${Date.now()}`);
    for (const file of this.files.filter(existsSync)) {
      mkdirSync(aside, { recursive: true, mode: 0o700 });
      renameSync(file, join(aside, basename(file)));
    }
    this.close();
    renameSync(whole, this.path);
    this.statements.clear();
    this.wrapper = undefined;
    this.open();
    return true;
  }

  private get files(): string[] {
    return ["", "-wal", "-shm"].map((ending) => this.path + ending);
  }

  private prepare(sql: string): Sqlite.Statement {
    // SQLite plans a statement anew each time that a bare parameter gives its limit.
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql.replace(/\bLIMIT (?=[?:])/g, "LIMIT +"));
    this.statements.set(sql, statement);
    return statement;
  }

  private get version(): number {
    return Number(this.sqlite.pragma("user_version", { simple: true }));
  }

  private migrate(path: string): void {
    const { version } = this;
    if (version === migrations.length) return;
    if (version > 0) {
      this.refuseOlderGateway(path);
      // Only now, so that one which its owner deletes later stays deleted.
      if (version < FIRST_FORMAT_WITH_GITIGNORE) layGitignore(dirname(path));
      keepCopy(path, "format", version);
    }
    this.transaction(() => {
      for (const migration of migrations.slice(this.version)) this.sqlite.exec(migration);
      this.sqlite.pragma(`user_version = ${migrations.length}`);
    });
  }

  /** It would fail on what was migrated, and go on writing in its own format. */
  private refuseOlderGateway(path: string): void {
    const unlock = tryLock(join(dirname(path), "gateway.lock"));
    unlock?.();
    // A gateway of this version may have migrated it and started meanwhile.
    if (unlock || this.version === migrations.length) return;
    this.close();
    throw new UserError(say.olderGateway({ path }));
  }
}

/** Closes the database as it refuses it. */
export function refuseNewerFormat(sqlite: Sqlite.Database, name: string): void {
  const version = Number(sqlite.pragma("user_version", { simple: true }));
  if (version <= migrations.length) return;
  sqlite.close();
  throw new UserError(say.newerFormat({ name, version, newest: migrations.length }));
}

const STORAGE_FAILURES = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, say.diskFull],
  [/^SQLITE_(CORRUPT|NOTADB)/, say.damaged],
  [/^SQLITE_(IOERR|CANTOPEN|READONLY)/, say.unwritable],
  [/^SQLITE_BUSY/, say.busy],
] as const;

const storageFailureOf = (error: unknown) => STORAGE_FAILURES.find(([code]) => code.test(codeOf(error) ?? ""))?.[1];

export const isStorageFailure = (error: unknown): boolean => storageFailureOf(error) !== undefined;

export const isDiskFull = (error: unknown): boolean => storageFailureOf(error) === say.diskFull;

/** An error's message, with the fix if the disk or the database is the cause. */
export const failureText = (error: unknown): Message =>
  storageFailureOf(error)?.({ cause: messageOf(error) }) ?? textOf(error);

/** The same in English, for a log. */
export const explainFailure = (error: unknown): string => String(failureText(error));
