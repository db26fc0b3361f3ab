// Finding and replacing text all through the copy of a home that a backup packs, or a restore has unpacked.

import * as fs from "node:fs";
import { join, relative } from "node:path";
import { isText, writeWhole } from "../base/files.ts";
import type { Home } from "../config/home.ts";
import { isDatabase } from "./backup-layout.ts";
import { withSqlite } from "./copies.ts";

const CHUNK_BYTES = 1 << 20;
const LARGEST_TEXT_BYTES = 64 << 20;

export type Rewrite = (text: string) => string;

/** Relative paths, without the database and the home's profiles. */
export function filesOf(home: Home): string[] {
  const filesIn = (folder: string): string[] =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isFile()) return relative(home.root, path);
      return entry.isDirectory() && path !== home.profiles ? filesIn(path) : [];
    });
  return filesIn(home.root).filter((path) => !isDatabase(path));
}

/** Each file that holds any of the texts, with those that it holds. */
export function textsByFile(home: Home, texts: string[]): Map<string, string[]> {
  if (texts.length === 0) return new Map();
  const overlap = Math.max(...texts.map((text) => Buffer.byteLength(text)));
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES + overlap);

  function textsIn(path: string): string[] {
    const found = new Set<string>();
    const file = fs.openSync(join(home.root, path), "r");
    try {
      for (let position = 0; ; position += CHUNK_BYTES) {
        const read = chunk.subarray(0, fs.readSync(file, chunk, { position }));
        for (const text of texts) if (read.includes(text)) found.add(text);
        if (read.length < chunk.length) return [...found];
      }
    } finally {
      fs.closeSync(file);
    }
  }

  const all = filesOf(home).map((path): [string, string[]] => [path, textsIn(path)]);
  return new Map(all.filter(([, found]) => found.length > 0));
}

export const filesHolding = (home: Home, texts: string[]): string[] => [...textsByFile(home, texts).keys()];

/** Returns whether it changed, or undefined for a file that is not text. */
export function rewriteFile(path: string, rewrite: Rewrite): boolean | undefined {
  const { size, atime, mtime } = fs.statSync(path);
  const bytes = size <= LARGEST_TEXT_BYTES && fs.readFileSync(path);
  if (!bytes || !isText(bytes)) return undefined;
  const before = bytes.toString();
  const after = rewrite(before);
  if (after === before) return false;
  writeWhole(path, after);
  fs.utimesSync(path, atime, mtime);
  return true;
}

/** Every text in every table, or in the one named. Returns the tables that changed. */
export function rewriteDatabase({ database }: Home, rewrite: Rewrite, only?: string): string[] {
  if (!fs.existsSync(database)) return [];
  return withSqlite(database, (sqlite) => {
    sqlite.pragma("secure_delete = ON");
    sqlite.pragma("foreign_keys = OFF");
    // Latin-1 leaves all other bytes of a stored file as they are.
    sqlite.function("rewritten", (value: unknown) => {
      const text = Buffer.isBuffer(value) ? value.toString("latin1") : value;
      const after = typeof text === "string" ? rewrite(text) : text;
      if (after === text) return null;
      return Buffer.isBuffer(value) ? Buffer.from(String(after), "latin1") : after;
    });
    const columns = sqlite
      .prepare<[], { table: string; column: string }>(
        `SELECT t.name AS "table", c.name AS "column" FROM pragma_table_list t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite_%' AND c.type NOT IN ('INTEGER', 'REAL')`,
      )
      .all()
      .filter(({ table }) => !only || table === only);
    const changed = columns.filter(({ table, column }) => {
      const sql = `UPDATE "${table}" SET "${column}" = rewritten("${column}") WHERE rewritten("${column}") IS NOT NULL`;
      return sqlite.prepare(sql).run().changes > 0;
    });
    return [...new Set(changed.map(({ table }) => table))];
  });
}
