// Writes test/fixtures/homes/N for the current format, by using the built program. A released format's is never rewritten.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { build } from "esbuild";

await import("./build.mjs");
const bundle = { entryPoints: ["test/support/model.ts"], bundle: true, format: "esm", platform: "node", write: false };
const [{ text }] = (await build(bundle)).outputFiles;
const { startModel, MODEL_KEY } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
const remember = { name: "memory", arguments: { action: "add", target: "user", content: "Keeps bees" } };
const model = await startModel([{ calls: [remember] }, "Noted: the hives stand by the quince."]);

const home = mkdtempSync(join(tmpdir(), "limpet-"));
const env = { PATH: process.env.PATH, HOME: home, LIMPET_HOME: home, TZ: "UTC", MODEL_URL: model.url, MODEL_KEY };
const limpet = (...args) => promisify(execFile)(process.execPath, ["dist/limpet.js", ...args], { env });
const write = (path, content) => writeFileSync(join(home, path), content);

write(
  "config.yaml",
  "timezone: Asia/Tokyo\nmodel:\n  provider: custom\n  base_url: ${MODEL_URL}\n  api_key: ${MODEL_KEY}\n  default: test-model\n  context_length: 128000\n",
);
mkdirSync(join(home, "workspace/skills/honey"), { recursive: true });
write("workspace/skills/honey/SKILL.md", "---\nname: honey\ndescription: Harvest honey\n---\nSmoke the hive first.\n");
await limpet("chat", "-q", "My hives stand by the quince.");
await limpet("cron", "create", "0 9 1 5 *", "Is it time to harvest?", "--name", "harvest");
await model.close();

const db = new Sqlite(join(home, "state.db"));
const version = db.pragma("user_version", { simple: true });
const fixture = `test/fixtures/homes/${version}`;
rmSync(fixture, { recursive: true, force: true });
for (const name of ["config.yaml", "workspace"]) cpSync(join(home, name), join(fixture, name), { recursive: true });
writeFileSync(join(fixture, "state.sql"), `${dump().join(";\n")};\n`);
db.close();
rmSync(home, { recursive: true });
console.log(`Wrote ${fixture}`);

/** A virtual table makes its own shadow tables, which hold its content. Triggers come last, so that no row sets one off. */
function dump() {
  const objects = db
    .prepare(
      "SELECT s.name, s.sql, coalesce(l.type, s.type) AS type FROM sqlite_schema s LEFT JOIN pragma_table_list l USING (name) WHERE s.sql NOT NULL ORDER BY s.rowid",
    )
    .all();
  const isMadeBySqlite = ({ name, type }) => type === "shadow" || name.startsWith("sqlite_");
  const rowsOf = ({ name }) => {
    const columns = db.pragma(`table_info("${name}")`).map((column) => `quote("${column.name}")`);
    return db
      .prepare(`SELECT 'INSERT INTO ${name} VALUES (' || concat_ws(', ', ${columns}) || ')' FROM ${name}`)
      .pluck()
      .all();
  };
  const tables = objects.filter(({ type }) => type === "table" || type === "shadow");
  return [
    "PRAGMA foreign_keys = OFF",
    ...objects.filter((each) => each.type !== "trigger" && !isMadeBySqlite(each)).map(({ sql }) => sql),
    ...tables.filter((each) => !isMadeBySqlite(each)).flatMap(rowsOf),
    ...tables.filter(isMadeBySqlite).flatMap((table) => [`DELETE FROM ${table.name}`, ...rowsOf(table)]),
    ...objects.filter(({ type }) => type === "trigger").map(({ sql }) => sql),
    `PRAGMA user_version = ${version}`,
  ];
}
