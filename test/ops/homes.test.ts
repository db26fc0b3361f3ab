import { cpSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tidyDaily } from "../../src/app/tidy.ts";
import { tryLock } from "../../src/base/lock.ts";
import { homeAt } from "../../src/config/home.ts";
import { copiesOf, copyDaily, keepCopy } from "../../src/store/copies.ts";
import { Database } from "../../src/store/database.ts";
import { migrations } from "../../src/store/migrations/index.ts";
import { openStore } from "../../src/store/store.ts";
import { limpet } from "../support/limpet.ts";
import { MODEL_KEY, startModel } from "../support/model.ts";
import { scratch } from "../support/system.ts";
import { column, contentOf, damageTable, onDatabase, writeFiles } from "./support.ts";

const FIXTURES = "test/fixtures/homes";
const REMAKE = "A released migration is never edited. For a new one, run: node scripts/make-home-fixture.mjs";
const schemaOf = (path) =>
  column(path, "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name").map((sql) => sql.replace(/--.*/g, ""));
const copiesIn = (home) => readdirSync(copiesOf(home.database)).sort();

function homeOfFormat(version) {
  const home = homeAt(scratch());
  const sql = `${migrations.slice(0, version).join("")}; PRAGMA journal_mode = WAL; PRAGMA user_version = ${version};
    INSERT INTO state VALUES ('kept', 'yes')`;
  onDatabase(home.database, (sqlite) => sqlite.exec(sql));
  return home;
}

test("the current format has a fixture", () => {
  expect(readdirSync(FIXTURES), REMAKE).toContain(String(migrations.length));
});

test.each(readdirSync(FIXTURES))("a home of format %s opens whole", async (version) => {
  const home = homeAt(scratch());
  cpSync(join(FIXTURES, version), home.root, { recursive: true });
  onDatabase(home.database, (sqlite) => sqlite.unsafeMode().exec(readFileSync(join(home.root, "state.sql"), "utf8")));
  new Database(home.database).close();
  expect(schemaOf(home.database), REMAKE).toEqual(schemaOf(homeOfFormat(migrations.length).database));

  const model = await startModel(["Still here."]);
  onTestFinished(model.close);
  const run = async (...args) => {
    const { stdout, stderr } = await limpet(home, args, { env: { MODEL_URL: model.url, MODEL_KEY } });
    expect(stderr).toBe("");
    return stdout;
  };
  expect(await run("sessions", "search", "quince")).toContain("hives");
  expect(JSON.parse(await run("cron", "list", "--json"))).toMatchObject([{ name: "harvest", timezone: "Asia/Tokyo" }]);
  expect(await run("journey")).toContain("Keeps bees");
  expect(await run("chat", "-q", "Hello")).toBe("Still here.\n");
  expect(JSON.stringify(model.requests.at(-1))).toContain("Keeps bees");
  expect(JSON.stringify(model.requests.at(-1))).toContain("Harvest honey");
  expect(column(home.database, "PRAGMA integrity_check")).toEqual(["ok"]);
  expect(column(home.database, "PRAGMA foreign_key_check")).toEqual([]);
});

test.each(migrations.map((_, version) => version).slice(1))("format %i is copied, then migrated", (version) => {
  const home = homeOfFormat(version);
  const before = schemaOf(home.database);
  new Database(home.database).close();
  expect(schemaOf(home.database)).toEqual(schemaOf(homeOfFormat(migrations.length).database));
  expect(copiesIn(home)).toEqual([`format-${version}.db`]);
  const copy = join(copiesOf(home.database), `format-${version}.db`);
  expect(schemaOf(copy)).toEqual(before);
  expect(column(copy, "PRAGMA user_version")).toEqual([version]);
  for (const path of [copy, home.database]) expect(column(path, "SELECT value FROM state")).toEqual(["yes"]);
});

test("an older home gets a .gitignore once, unless it has its own", () => {
  const [bare, own] = [homeOfFormat(5), homeOfFormat(5)];
  const gitignore = ({ root }) => join(root, ".gitignore");
  writeFileSync(gitignore(own), "mine");
  for (const home of [bare, own]) openStore(home).db.close();
  expect(readFileSync(gitignore(bare), "utf8")).toContain("\n/*\n");
  expect(readFileSync(gitignore(own), "utf8")).toBe("mine");

  rmSync(gitignore(bare));
  openStore(bare).db.close();
  keepCopy(bare.database, "daily", 1);
  keepCopy(bare.database, "format", 6);
  expect(existsSync(gitignore(bare))).toBe(false);
});

test("no migration runs without its copy, and one that fails changes nothing", () => {
  const uncopiable = homeOfFormat(1);
  writeFileSync(copiesOf(uncopiable.database), "in the way");
  const clashing = homeOfFormat(1);
  onDatabase(clashing.database, (sqlite) => sqlite.exec("CREATE TABLE jobs (name)"));
  for (const { database } of [uncopiable, clashing]) {
    const before = schemaOf(database);
    expect(() => new Database(database)).toThrow(/already exists/);
    expect(schemaOf(database)).toEqual(before);
    expect(column(database, "PRAGMA user_version")).toEqual([1]);
  }
});

test("nothing is migrated under an older gateway that still runs", () => {
  const { root, database } = homeOfFormat(migrations.length - 1);
  const stopGateway = tryLock(join(root, "gateway.lock"));
  onTestFinished(stopGateway);
  expect(() => new Database(database)).toThrow(/older Limpet is still running.*limpet service stop/s);
  expect(column(database, "PRAGMA user_version")).toEqual([migrations.length - 1]);
  stopGateway();
  new Database(database).close();
  expect(column(database, "PRAGMA user_version")).toEqual([migrations.length]);
});

test("a new or current database is opened with no copy", () => {
  const home = homeAt(scratch());
  new Database(home.database).close();
  new Database(home.database).close();
  expect(existsSync(copiesOf(home.database))).toBe(false);
});

test.each(["gateway", "backup"])("%s refuses a newer Limpet's database untouched", async (command) => {
  const home = homeOfFormat(migrations.length + 1);
  const before = readFileSync(home.database);
  const { status, stderr } = await limpet(home, [command], { cwd: scratch() });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/newer Limpet.*Upgrade Limpet\.\n$/)]);
  expect(readFileSync(home.database).equals(before)).toBe(true);
  expect(readdirSync(home.root).filter((name) => /^(state|copies)/.test(name))).toEqual(["state.db"]);
});

test("three daily copies are kept, one a day, and what a killed copy left is cleared", async () => {
  const home = homeOfFormat(migrations.length);
  keepCopy(home.database, "format", 1);
  const old = ["unfinished-1", "daily-2020-01-01.db", "daily-2020-01-02.db", "daily-2020-01-03.db"];
  for (const [at, name] of old.entries()) {
    writeFiles(copiesOf(home.database), { [name]: "" });
    utimesSync(join(copiesOf(home.database), name), at + 1, at + 1);
  }
  await copyDaily(home.database, new AbortController().signal);
  expect(copiesIn(home)).toEqual([...old.slice(2), expect.stringMatching(/^daily-/), "format-1.db"]);

  const before = contentOf(copiesOf(home.database));
  onDatabase(home.database, (sqlite) => sqlite.exec("DELETE FROM state"));
  await copyDaily(home.database, new AbortController().signal);
  expect(contentOf(copiesOf(home.database))).toEqual(before);
});

/** Runs the gateway's daily work once. Returns what the owner is told. */
function tidyOnce(home) {
  const [told, stop, store] = [[], new AbortController(), openStore(home)];
  onTestFinished(() => [stop.abort(), store.db.close()]);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const outbox = { notifyOwner: (line) => told.push(String(line)) };
  tidyDaily({ settings: { home }, store, outbox, log: { error() {} } }, stop.signal);
  vi.advanceTimersToNextTimer().useRealTimers();
  return told;
}

test("the gateway makes the daily copy", async () => {
  const home = homeOfFormat(migrations.length);
  tidyOnce(home);
  await expect.poll(() => copiesIn(home)).toEqual([expect.stringMatching(/^daily-/)]);
  expect(
    column(join(copiesOf(home.database), copiesIn(home)[0]), "SELECT value FROM state WHERE key != 'tidy.last'"),
  ).toEqual(["yes"]);
});

test("a damaged database displaces no copy, and the owner is told", async () => {
  const home = homeOfFormat(migrations.length);
  for (const day of [1, 2, 3]) keepCopy(home.database, "daily", day);
  damageTable(home.database, "usage");
  const told = tidyOnce(home);
  await expect.poll(() => told).toEqual([expect.stringMatching(/daily copy.*database is damaged/)]);
  expect(copiesIn(home)).toEqual(["daily-1.db", "daily-2.db", "daily-3.db"]);
});
