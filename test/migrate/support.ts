import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";
import { applyPlan, requireHome, withPlan } from "../../src/features/migrate/migrate.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

/** Writes files by their paths. What is neither text nor bytes is written as JSON. */
export function writeTree(files, root = scratch()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(root, path), isRaw ? content : JSON.stringify(content));
  }
  return root;
}

/** Adds rows by table. It stays open, so they are only in its write-ahead log, as while its program runs. */
export function writeTables(path, tables) {
  mkdirSync(dirname(path), { recursive: true });
  const db = new Sqlite(path);
  onTestFinished(() => void db.close());
  db.pragma("journal_mode = WAL");
  const stored = (value) => (value?.constructor === Object || Array.isArray(value) ? JSON.stringify(value) : value);
  db.transaction(() => {
    for (const [table, rows] of Object.entries(tables)) {
      const columns = [...new Set(rows.flatMap(Object.keys))];
      db.exec(`CREATE TABLE IF NOT EXISTS ${table} (${columns})`);
      const insert = db.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`);
      for (const row of rows) insert.run(columns.map((column) => stored(row[column]) ?? null));
    }
  })();
}

/** Every path in a folder, with each file's content. */
export const snapshot = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true }).map((path) => [
      path,
      statSync(join(root, path)).isFile() && readFileSync(join(root, path), "latin1"),
    ]),
  );

/** A zstd frame of one raw block, which needs no compressor. */
export function zstd(text) {
  const data = Buffer.from(text);
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0, 0, 0, 0]);
  head.writeUInt32LE(data.length, 5);
  head.writeUIntLE(data.length * 8 + 1, 9, 3);
  return Buffer.concat([head, data]);
}

export const skill = (name, body = "Look it up.") => `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;

/** A new Limpet home, in this process. */
export function openLimpet(config = { timezone: "UTC" }, env = {}) {
  const app = openTestApp(makeSettings(config, env));
  onTestFinished(app.close);
  const { signal } = new AbortController();
  return {
    ...app,
    read: (path) => readFileSync(join(app.settings.home.root, path), "utf8"),
    job: (name) => app.jobs.table.get(name),
    find: async (text, audience = "private") => (await app.search.find({ text, audience, signal })).hits,
    /** Resolves to the steps that were taken, what was left behind with why, and the progress that was shown. */
    async take(rival, folder, agent = undefined) {
      const result = { steps: [], details: {}, left: {}, said: [] };
      await withPlan(app, { ...requireHome(rival, folder), agent }, async (plan) => {
        await applyPlan(plan, (line) => result.said.push(String(line)), signal);
        result.steps = plan.steps.map(({ what }) => String(what));
        result.details = Object.fromEntries(plan.steps.map(({ what, detail }) => [what, String(detail)]));
        result.left = Object.fromEntries(plan.left.map(({ what, why }) => [what, String(why)]));
      });
      return result;
    },
  };
}
