import { constants, copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import Sqlite from "better-sqlite3";
import { ExplainedError, messageOf } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import type { Message, Text } from "../../base/messages.ts";
import { isManifest, MANIFEST } from "../skills/manifest.ts";
import type { Fields } from "./loose.ts";
import { say } from "./messages.ts";
import type { LeftBehind, OldHome } from "./old-home.ts";

const DEEPEST_SKILL = 4;
const REBUILT = ["node_modules", "__pycache__", "venv"];
/** Captures the part of a path that lies inside a home in its usual place. */
export const IN_OLD_HOME = /[\\/]\.(?:openclaw|clawdbot|mol[td]bot|hermes)(?:-[\w-]+)?[\\/](.+)/;

export interface Rival {
  title: string;
  /** Where its home may be, the likeliest first. */
  places(): string[];
  /** A home holds at least one of these. The first is its settings file. */
  signs: string[];
  read(source: Source, agent?: string): OldHome;
}

/** Reads a rival's home without writing to it, and keeps the list of what stays there. */
export class Source {
  readonly left: LeftBehind[] = [];
  private readonly listed = new Set<string>();
  private readonly copies: Sqlite.Database[] = [];

  /** `scratch` takes the copies of its databases. The caller removes it. */
  constructor(
    readonly root: string,
    private readonly scratch: string,
  ) {}

  leave(what: Text, why: Message): undefined {
    const line = `${what}: ${why}`;
    if (!this.listed.has(line)) this.left.push({ what, why });
    this.listed.add(line);
  }

  /** One damaged part does not hold up the rest. */
  attempt<Result>(what: Text, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      const cause = error instanceof ExplainedError ? error.text : messageOf(error).replace(/\n.*/s, "");
      return this.leave(what, say.unreadable({ cause }));
    }
  }

  path(...parts: string[]): string {
    return resolve(this.root, ...parts);
  }

  /** Where a path that the rival stored is now, since its home may have been copied or moved. */
  locate(stored: string): string {
    const inside = IN_OLD_HOME.exec(stored)?.[1];
    const written = this.path(stored.replace(/^~(?=$|\/)/, homedir()));
    if (written.startsWith(`${this.root}/`)) return written;
    const moved = this.path(inside?.replaceAll("\\", "/") ?? basename(stored));
    return existsSync(moved) && (inside || !existsSync(written)) ? moved : written;
  }

  text(path: string): string | undefined {
    return this.attempt(this.nameOf(path), () => readText(this.path(path)));
  }

  json(path: string): unknown {
    return this.attempt(this.nameOf(path), () => JSON.parse(this.text(path) ?? "{}"));
  }

  /** The names in a folder, sorted. */
  list(folder: string): string[] {
    const path = this.path(folder);
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
    return (isFolder && this.attempt(this.nameOf(path), () => readdirSync(path).sort())) || [];
  }

  /** The ordinary files at any depth, except what `isTaken` accounts for. Links are not followed. */
  files(folder: string, isTaken = (_name: string) => false, prefix = ""): OldHome["files"] {
    const read = () => (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []);
    return (this.attempt(this.nameOf(folder), read) ?? []).flatMap((entry) => {
      const [path, name] = [join(folder, entry.name), prefix + entry.name];
      const leave = (why: Message) => this.leave(this.nameOf(path), why) ?? [];
      if (isTaken(name)) return [];
      if (entry.name.startsWith(".") || REBUILT.includes(entry.name)) return leave(say.hiddenFile());
      if (entry.isDirectory()) return this.files(path, isTaken, `${name}/`);
      return entry.isFile() ? { path, name } : leave(say.specialFile());
    });
  }

  /** The folders that hold a skill, in categories too. */
  skills(folder: string, depth = 0): string[] {
    const names = this.list(folder);
    if (names.some(isManifest)) return [this.path(folder)];
    for (const name of names.filter((each) => depth === 0 && /\.(md|skill|zip)$/i.test(each)))
      this.leave(this.nameOf(join(folder, name)), say.notASkill({ manifest: MANIFEST }));
    const inner = depth < DEEPEST_SKILL ? names.filter((name) => !name.startsWith(".")) : [];
    return inner.flatMap((name) => this.skills(join(folder, name), depth + 1));
  }

  /** Opens a copy: even reading a database in WAL mode writes files beside it. */
  database(path: string): OldDatabase {
    const open = (): Sqlite.Database => {
      mkdirSync(this.scratch, { recursive: true, mode: 0o700 });
      const copy = join(mkdtempSync(`${this.scratch}/`), "copy.db");
      for (const ending of ["", "-wal"].filter((each) => existsSync(this.path(path) + each)))
        copyFileSync(this.path(path) + ending, copy + ending, constants.COPYFILE_FICLONE);
      const sqlite = new Sqlite(copy);
      this.copies.push(sqlite);
      sqlite.pragma("schema_version");
      return sqlite;
    };
    const name = this.nameOf(path);
    const sqlite = existsSync(this.path(path)) ? this.attempt(name, open) : undefined;
    const select = (sql: string, values: unknown[]): Fields[] => {
      try {
        return (sqlite?.prepare(sql).all(...values) ?? []) as Fields[];
      } catch (error) {
        if (messageOf(error).startsWith("no such table")) return [];
        throw error;
      }
    };
    const tableOf = (sql: string) => say.table({ table: /\bFROM (\w+)/.exec(sql)?.[1] ?? "", file: name });
    return {
      rows: (sql, ...values) => this.attempt(tableOf(sql), () => select(sql, values)) ?? [],
      allRows: (sql, ...values) => select(sql, values),
      changedMs: sqlite ? Math.round(statSync(this.path(path)).mtimeMs) : Date.now(),
    };
  }

  close(): void {
    for (const sqlite of this.copies) sqlite.close();
  }

  /** A path as people are shown it. */
  nameOf(path: string): string {
    const whole = this.path(path);
    return whole.startsWith(`${this.root}/`) ? relative(this.root, whole) : whole;
  }
}

/** Tables vary by version, so one that is not there has no rows. */
export interface OldDatabase {
  /** None, and listed as left behind, if the table is damaged or lacks a column. */
  rows(sql: string, ...values: unknown[]): Fields[];
  /** Throws in that case. */
  allRows(sql: string, ...values: unknown[]): Fields[];
  changedMs: number;
}
