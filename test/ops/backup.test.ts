import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { deflateSync, gunzipSync, gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { create as createTar, Header } from "tar";
import { expect, test, vi } from "vitest";
import { completeHome, homeAt } from "../../src/config/home.ts";
import { liftSecrets } from "../../src/config/literal-secrets.ts";
import { holdOverdue } from "../../src/features/jobs/restored.ts";
import { settingsApplier } from "../../src/features/settings/tool.ts";
import { backUp } from "../../src/store/backup.ts";
import { restore } from "../../src/store/backup-restore.ts";
import { copiesOf, keepCopy } from "../../src/store/copies.ts";
import { openStore } from "../../src/store/store.ts";
import { lastText, limpet, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { openTestApp, settingsOf, writeHome } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { column, contentOf, damageTable, onDatabase, writeFiles } from "./support.ts";

/** The disk's failures: root can read any file, and a real kill cannot be aimed at one rename. */
const faults = vi.hoisted(() => ({}));
vi.mock("node:fs", async (original) => {
  const real = await original();
  const fail = (code) => {
    throw Object.assign(new Error(code), { code });
  };
  return {
    ...real,
    renameSync: (from, to) => (faults.when?.(from) ? fail("EIO") : real.renameSync(from, to)),
    copyFileSync: (from, ...rest) => (from === faults.unreadable ? fail("EACCES") : real.copyFileSync(from, ...rest)),
  };
});

const agree = async () => {};
const newHome = () => homeAt(join(scratch(), "home"));

function usedHome(mark, config = {}, files = {}) {
  const home = writeHome(config, { SOME_TOKEN: `SECRET-${mark}` });
  completeHome(home);
  const { state, db } = openStore(home);
  state.set("mark", mark);
  db.close();
  writeFiles(home.root, { "workspace/MEMORY.md": mark, ...files });
  return home;
}

async function archiveOf(home, options?) {
  const archive = join(scratch(), "home.tar.gz");
  return { archive, ...(await backUp(home, archive, options)) };
}

test("a backup taken under load restores to a working home", async () => {
  const telegram = await startTelegram();
  const people = Array.from({ length: 6 }, (_, at) => telegram.addPerson(`Person ${at}`));
  const owners = [telegram.owner, ...people].map(({ id }) => id);
  const bot = await startLimpet({ platforms: [telegram], config: { channels: { telegram: { owners } } } });
  bot.model.respondWith(
    (request) =>
      `re ${lastText(request)
        .match(/note\d+x\d+/g)
        ?.at(-1)}`,
  );
  await bot.ask(telegram, "The key is under the heron.", "re");
  await bot.run("cron", "create", "0 9 1 1 *", "Greet the year", "--name", "year");

  let isLoaded = true;
  const answered = [];
  const load = people.map(async (from, at) => {
    for (let count = 0; isLoaded; count++) {
      const text = `note${at}x${count}`;
      fs.writeFileSync(join(bot.home.files, "busy"), "x".repeat(count % 2 ? 10 : 2_000_000));
      await bot.ask(telegram, { text, from }, `re ${text}`);
      answered.push(text);
    }
  });
  await expect.poll(() => answered.length).toBeGreaterThan(12);
  const answeredBefore = [...answered];
  const archive = join(scratch(), "loaded.tar.gz");
  const backup = await bot.run("backup", archive);
  const answeredMeanwhile = answered.length - answeredBefore.length;
  isLoaded = false;
  await Promise.all(load);
  expect([backup.status, backup.stderr]).toEqual([0, ""]);
  expect(answeredMeanwhile).toBeGreaterThan(0);
  expect(await bot.run("restore", archive, "--yes")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Stop it first"),
  });
  await bot.stop();

  const unasked = await bot.run("restore", archive);
  expect([unasked.status, unasked.stderr]).toEqual([1, expect.stringContaining("add --yes")]);
  for (const name of ["state.db", "workspace"]) fs.rmSync(join(bot.home.root, name), { recursive: true });
  expect(await bot.run("restore", archive, "--yes")).toMatchObject({ status: 0, stderr: "" });
  const logged = column(bot.home.database, "SELECT body FROM log").join();
  for (const text of answeredBefore) expect(logged).toContain(`${text}"`);

  await bot.start();
  await bot.ask(telegram, "note9x9", "re note9x9");
  expect(JSON.stringify(bot.model.requests.findLast((each) => lastText(each).includes("note9x9")))).toContain("heron");
  expect((await bot.run("sessions", "search", "heron")).stdout).toContain("under the");
  expect((await bot.run("cron", "list")).stdout).toContain("year");
  expect(bot.model.refused).toEqual([]);
});

const SECRET_SETTINGS = `# api_key: SECRET-old
model:
  provider: openai
  api_key: SECRET-model # mine
channels: { telegram: { token: "1:SECRET-bot", owners: [1001] } }
mcp_servers:
  web:
    url: http://127.0.0.1:1/mcp?key=SECRET-query
    headers:
      X-Odd: >-
        SECRET-header
      Authorization: Bearer \${SOME_TOKEN}
  local:
    command: notes
    args: [--token, SECRET-arg, --password=SECRET-joined, --port, 80]
    env: { GITHUB_PAT: SECRET-pat, DB: "postgres://me:SECRET-db@127.0.0.1/x", DEBUG: "1" }
`;
const SECRET_FILES = {
  "mcp/web.json": "SECRET-oauth",
  "channels/weixin/login": "SECRET-login",
  "workspace/files/app/.env": "SECRET-app",
};
const LOCAL_FILES = Object.fromEntries(
  [
    "profiles/work/logs/a",
    "logs/limpet.log",
    "locks/a",
    "chat-history.json",
    "extras/modal/a",
    "copies/daily-1.db",
  ].map((path) => [path, "OF-THIS-MACHINE"]),
);

test("secrets are left out unless asked for, and what is local always", async () => {
  const home = usedHome("a", SECRET_SETTINGS, { ...SECRET_FILES, ...LOCAL_FILES });
  const { journey, db } = openStore(home);
  journey.register("settings", settingsApplier(settingsOf(home)));
  const edit = { path: "config.yaml", before: SECRET_SETTINGS, after: `${SECRET_SETTINGS}timezone: UTC\n` };
  journey.apply({ audience: "private", kind: "settings", subject: "timezone", summary: "Set timezone", edits: [edit] });
  db.close();
  const { config } = settingsOf(home);

  const { archive, secretsLeftOut } = await archiveOf(home);
  expect(
    gunzipSync(fs.readFileSync(archive))
      .toString("latin1")
      .match(/SECRET-\w+|OF-THIS-MACHINE/g),
  ).toBeNull();
  expect(secretsLeftOut).toEqual(expect.arrayContaining([".env", "mcp", "MODEL_API_KEY", "TELEGRAM_BOT_TOKEN"]));
  expect(fs.statSync(archive).mode & 0o777).toBe(0o600);

  const [whole, elsewhere] = [await archiveOf(home, { secrets: true }), newHome()];
  await restore(elsewhere, whole.archive, () => expect.unreachable("An empty home needs no asking"));
  expect(contentOf(elsewhere.root)).toMatchObject({ ...SECRET_FILES, "config.yaml": edit.after });
  expect(Object.values(contentOf(elsewhere.root))).not.toContain("OF-THIS-MACHINE");
  expect(fs.statSync(elsewhere.env).mode & 0o777).toBe(0o600);

  // Back on the same home, every secret is still in force, and the change can still be undone.
  await restore(home, archive, agree);
  expect(settingsOf(home).config).toEqual(config);
  expect(contentOf(home.root)).toMatchObject({ ...LOCAL_FILES, "mcp/web.json": "SECRET-oauth" });
  expect((await limpet(home, ["undo"])).status).toBe(0);
  expect(fs.readFileSync(home.config, "utf8")).not.toContain("timezone");
});

test("a known secret is taken out wherever it was written, and put back by a restore", async () => {
  const token = "SECRET-token42";
  const script = `curl -H "Token: ${token}" example.invalid`;
  const files = { "workspace/files/run.sh": script, "workspace/files/planted": "[secret:SOME_TOKEN#0]" };
  const home = usedHome("token42", {}, { ...files, ".env~": "OLD=SECRET-old", "workspace/files/a.bin": `\0${token}` });
  await limpet(home, ["cron", "create", "every 1h", "--script", script, "--name", "ping"]);
  const jobs = () => JSON.stringify(onDatabase(home.database, (db) => db.prepare("SELECT * FROM jobs").all()));
  const before = jobs();
  expect(before).toContain(token);

  const { archive, secretsLeftOut, secretsTakenFrom, sealed } = await archiveOf(home);
  expect(gunzipSync(fs.readFileSync(archive)).toString("latin1")).not.toMatch(/SECRET-|token42"/);
  expect(secretsLeftOut).toContain(".env~");
  expect(sealed).toEqual(["workspace/files/a.bin"]);
  expect(secretsTakenFrom).toEqual(expect.arrayContaining(["workspace/files/run.sh", "state.db (jobs)"]));
  expect((await restore(newHome(), archive, agree)).masked).toEqual(["workspace/files/run.sh", "state.db"]);
  expect((await restore(home, archive, agree)).masked).toEqual([]);
  expect(contentOf(home.root)).toMatchObject({ ...files, "workspace/files/a.bin": `\0${token}` });
  expect(jobs()).toBe(before);
});

test("a compressed file with a secret inside is sealed, and one that does not open is kept and named", async () => {
  const zipOf = (data) => Buffer.from(zipSync({ "a.txt": Buffer.from("first"), "word/document.xml": data }));
  function tarOf(data) {
    const cwd = scratch();
    writeFiles(cwd, { first: "first", last: data });
    return createTar({ cwd, sync: true }, ["first", "last"]).read();
  }
  function packings(name, text) {
    const data = Buffer.from(`${"padding ".repeat(99)}${text}`);
    const packed = {
      gz: gzipSync(data),
      docx: zipOf(data),
      object: deflateSync(data),
      zlib: deflateSync(data, { level: 3 }),
      "tar.gz": gzipSync(tarOf(data)),
      tar: tarOf(zipOf(gzipSync(data))),
    };
    return Object.fromEntries(Object.entries(packed).map(([kind, bytes]) => [`received/${name}.${kind}`, bytes]));
  }
  const [leaking, clean] = [packings("leaking", "SECRET-packed"), packings("clean", "nothing")];
  const locked = zipOf(Buffer.from("text"));
  locked[6] |= 1;
  const closed = {
    "received/a.xz": Buffer.from("fd377a585a000004", "hex"),
    "received/cut.gz": gzipSync("some text").subarray(0, 14),
    "received/huge.gz": Buffer.concat(Array(257).fill(gzipSync(Buffer.alloc(1 << 20)))),
    "received/locked.zip": locked,
  };
  const home = usedHome("packed", {}, { ...leaking, ...clean, ...closed });
  const { db } = openStore(home);
  const files = [leaking, clean].map((each, at) => ({ name: `${at}.gz`, data: Object.values(each)[0] }));
  db.sqlite.pragma("foreign_keys = OFF");
  for (const { name, data } of files)
    db.run("INSERT INTO unsent_files (outboxId, name, kind, data) VALUES (1, ?, 'file', ?)", name, data);
  db.close();

  const { archive, sealed, dropped, unopened } = await archiveOf(home);
  expect([sealed.sort(), dropped]).toEqual([Object.keys(leaking).sort(), ["state.db (0.gz)"]]);
  expect(unopened.sort()).toEqual(Object.keys(closed));
  const restored = newHome();
  expect((await limpet(restored, ["restore", archive, "--yes"])).stderr).toMatch(
    /stay encrypted.*leaking\.docx \(SOME_TOKEN\).*lacks these.*0\.gz/s,
  );
  const kept = { ...clean, ...closed };
  expect(fs.readdirSync(join(restored.root, "received"))).toHaveLength(Object.keys(kept).length);
  fs.copyFileSync(home.env, restored.env);
  await restore(restored, archive, agree);
  for (const [path, bytes] of Object.entries({ ...kept, ...leaking }))
    expect(fs.readFileSync(join(restored.root, path)).equals(bytes), path).toBe(true);
  expect(column(restored.database, "SELECT name FROM unsent_files")).toEqual(["1.gz"]);
  expect(await limpet(home, ["backup", scratch()])).toMatchObject({
    stdout: expect.stringMatching(/are encrypted.*leaking\.docx/s),
    stderr: expect.stringMatching(/lacks these.*0\.gz.*could not be searched.*a\.xz/s),
  });
  expect(await archiveOf(home, { secrets: true })).toMatchObject({ sealed: [], dropped: [], unopened: [] });
});

test.skipIf(missing("git"))("a git repository and a big file that hold a secret come back whole", async () => {
  const big = Buffer.alloc(65 << 20, "text ");
  big.write("SECRET-git", (3 << 20) - 4);
  const home = usedHome("git", {}, { "workspace/big.txt": big, "workspace/files/run.sh": "login SECRET-git\n" });
  const git = ({ files }, line) =>
    execFileSync("git", `-c user.name=ann -c user.email=ann ${line}`.split(" "), {
      cwd: files,
      stdio: "pipe",
    }).toString();
  for (const line of ["init", "add -A", "commit -m SECRET-git"]) git(home, line);
  const { archive, sealed } = await archiveOf(home);
  expect(sealed.filter((path) => path.includes(".git/objects"))).toHaveLength(2);
  expect(gunzipSync(fs.readFileSync(archive)).includes("SECRET-git")).toBe(false);

  const restored = newHome();
  writeFiles(restored.root, { ".env": "SOME_TOKEN=SECRET-git" });
  expect(await restore(restored, archive, agree)).toMatchObject({ masked: [], sealed: [] });
  expect([git(restored, "fsck --full --strict"), git(restored, "status --short")]).toEqual(["", ""]);
  expect(git(restored, "show HEAD:run.sh")).toBe("login SECRET-git\n");
  expect(fs.readFileSync(join(restored.workspace, "big.txt")).equals(big)).toBe(true);
  expect(fs.existsSync(join(restored.root, "sealed"))).toBe(false);
});

test("a sealed file waits for the old values of all its secrets, also through a later backup", async () => {
  const both = `hooks/${"n".repeat(255)}`;
  const files = { "hooks/one": "\0SECRET-old", "hooks/redone": "\0SECRET-old", [both]: "\0SECRET-old a%20b%20SECRET" };
  const home = usedHome("old");
  writeFiles(home.root, files, 0o700);
  writeFiles(home.root, { ".env": "SOME_TOKEN=SECRET-old\nDB_PASSWORD=a b SECRET\n" });
  fs.utimesSync(join(home.hooks, "one"), 1000, 1000);
  const { archive } = await archiveOf(home);

  writeFiles(home.root, { ".env": "SOME_TOKEN=SECRET-new\n" });
  const waiting = async (file) =>
    (await restore(home, file, agree)).sealed.map((line) => line.replace(/.*\//, "hooks/")).sort();
  const needs = [`${both} (DB_PASSWORD, SOME_TOKEN)`, "hooks/one (SOME_TOKEN)", "hooks/redone (SOME_TOKEN)"];
  expect(await waiting(archive)).toEqual(needs);
  expect(fs.readdirSync(home.hooks)).toEqual([]);

  writeFiles(home.root, { ".env": "SOME_TOKEN=SECRET-old\n", "hooks/redone": "newer" });
  expect(await waiting((await archiveOf(home)).archive)).toEqual([needs[0], needs[2]]);
  expect(contentOf(home.hooks)).toEqual({ one: files["hooks/one"], redone: "newer" });
  expect(fs.statSync(join(home.hooks, "one"))).toMatchObject({ mode: 0o100700, mtimeMs: 1e6 });

  fs.appendFileSync(home.env, "DB_PASSWORD=a b SECRET\n");
  expect(await waiting(archive)).toEqual([]);
  expect(contentOf(home.root)).toMatchObject(files);
});

test("a backup that left a file out for its secret restores, and says so", async () => {
  const [home, archive] = [usedHome("a"), join(scratch(), "earlier.tar.gz")];
  const data = JSON.stringify({ created: "", secrets: false, files: 1, seal: "abc123", dropped: "a.bin" });
  fs.writeFileSync(
    archive,
    tarOf({ path: "limpet-backup.json", data }, { path: "a.txt", data: "[secret:SOME_TOKEN#abc1230]" }),
  );
  expect(await restore(home, archive, agree)).toMatchObject({ dropped: "a.bin", masked: [], sealed: [] });
  expect(contentOf(home.root)["a.txt"]).toBe("SECRET-a");
});

test("settings with no secret in them are kept letter for letter", () => {
  for (const source of [fs.readFileSync("config.yaml", "utf8"), "model: { api_key: '${KEY}' } # api_key: ${OLD}\n", ""])
    expect(liftSecrets("config.yaml", source)).toEqual({ yaml: source, variables: {} });
});

test("broken settings are backed up only with --secrets", async () => {
  const home = usedHome("a", "model: [\n  api_key: SECRET");
  await expect(archiveOf(home)).rejects.toThrow(/config.yaml:\d.*add --secrets/s);
  expect((await archiveOf(home, { secrets: true })).files).toBeGreaterThan(3);
});

test("odd names, modes and links come back, and a command's link to a secret is not followed", async () => {
  const odd = { [`workspace/files/${"long ".repeat(30)}é/@a b.txt`]: "odd", "workspace/files/zeros": "\0".repeat(8e6) };
  const [home, dotfiles] = [usedHome("a", {}, odd), scratch()];
  writeFiles(home.files, { "bin/run": "#!/bin/sh" }, 0o755);
  writeFiles(home.files, { "two\nlines": "" });
  writeFiles(dotfiles, { "brew/SKILL.md": "linked" });
  fs.symlinkSync(join(dotfiles, "brew"), join(home.ownSkills, "brew"));
  fs.symlinkSync("../bin/run", join(home.files, "bin/again"));
  fs.symlinkSync(home.env, join(home.files, "leak"));
  const { archive, skipped } = await archiveOf(home);
  expect(skipped.sort()).toEqual(['"workspace/files/two\\nlines"', "workspace/files/leak"]);

  const restored = newHome();
  await restore(restored, archive, agree);
  expect(contentOf(restored.root)).toMatchObject({ ...odd, "workspace/skills/brew/SKILL.md": "linked" });
  expect(fs.readlinkSync(join(restored.files, "bin/again"))).toBe("../bin/run");
  expect(fs.statSync(join(restored.files, "bin/run")).mode & 0o100).toBe(0o100);
});

test("a home with a broken database and broken settings is restored, and kept aside", async () => {
  const { archive } = await archiveOf(usedHome("good"));
  const broken = { "state.db": "junk", "state.db-wal": "junk", "config.yaml": "a: [", "workspace/extra.md": "later" };
  const home = usedHome("bad", {}, broken);
  expect(await limpet(home, ["restore", archive, "-y"])).toMatchObject({ status: 0, stderr: "" });
  expect(column(home.database, "SELECT value FROM state WHERE key = 'mark'")).toEqual(["good"]);
  expect(fs.readFileSync(home.env, "utf8")).toContain("SECRET-bad");
  expect(fs.existsSync(join(home.workspace, "extra.md"))).toBe(false);
  const [aside] = fs.readdirSync(join(home.root, "replaced"));
  expect(contentOf(join(home.root, "replaced", aside))).toMatchObject(broken);
});

test("profiles move along, paths into the old home are mended or named, and overdue jobs wait", async () => {
  const home = usedHome("a", {}, { "profiles/work/config.yaml": "timezone: UTC\n", "profiles/work/.env": "A=1\n" });
  writeFiles(home.root, { "config.yaml": `terminal: { mounts: [${home.root}/notes] }\n`, "hooks/x.txt": home.root });
  const app = openTestApp(settingsOf(home));
  for (const [name, schedule] of Object.entries({ pay: "in 1h", water: "every 1h" }))
    app.jobs.table.put({ ...app.jobs.create({ name, schedule, script: `${home.files}/run` }).job, nextRunMs: 1 });
  await app.close();
  const { archive, profiles, local } = await archiveOf(home, { secrets: true });
  expect([profiles, local]).toEqual([["work"], ["logs"]]);

  const moved = newHome();
  expect(await restore(moved, archive, agree)).toMatchObject({
    updated: ["config.yaml", "state.db (jobs)"],
    unchanged: ["hooks/x.txt"],
  });
  expect(contentOf(moved.root)).toMatchObject({ "profiles/work/.env": "A=1\n" });
  const after = openTestApp(settingsOf(moved));
  holdOverdue(after.jobs);
  expect(after.jobs.require("pay").spec.script).toBe(`${moved.files}/run`);
  expect(after.jobs.table.due(Date.now(), 9)).toEqual([]);
  expect(after.notices.join()).toMatch(/cron resume pay.*cron run water/s);
  expect(after.jobs.resume("pay").nextRunMs).not.toBeNull();
  await after.close();
});

test("a restore that is cut off at any rename loses nothing, and nothing starts on half of it", async () => {
  const config = { model: { api_key: "SECRET-written" } };
  const { archive } = await archiveOf(usedHome("good", config));
  for (let cutAt = 0, isCut = true; isCut; cutAt++) {
    const home = usedHome("bad", config);
    let renames = 0;
    faults.when = (from) => from.startsWith(home.root) && renames++ >= cutAt;
    isCut = await restore(home, archive, agree).then(
      () => false,
      () => true,
    );
    faults.when = undefined;
    if (isCut) {
      expect(() => completeHome(home)).toThrow("has not finished");
      await restore(home, archive, agree);
    } else expect(cutAt).toBeGreaterThan(8);
    expect(fs.readFileSync(home.env, "utf8")).toBe("SOME_TOKEN=SECRET-bad\nMODEL_API_KEY=SECRET-written\n");
    expect(column(home.database, "SELECT value FROM state WHERE key = 'mark'")).toEqual(["good"]);
    expect(Object.values(contentOf(join(home.root, "replaced")))).toContain("bad");
  }
});

test("a file that cannot be read is listed, and a killed backup's leftovers are cleared", async () => {
  const leftover = join(scratch(), "old.tar.gz.unfinished");
  const home = usedHome("a", {}, { ".backup/unfinished": leftover, ".backup/home/state.db": "half", "hooks/shut": "" });
  fs.writeFileSync(leftover, "half");
  faults.unreadable = join(home.hooks, "shut");
  expect((await archiveOf(home)).skipped).toEqual(["hooks/shut"]);
  expect([leftover, join(home.root, ".backup")].filter(fs.existsSync)).toEqual([]);
});

test("a daily copy replaces only the database", async () => {
  const home = usedHome("good");
  keepCopy(home.database, "daily", 1);
  writeFiles(home.root, { "state.db": "junk".repeat(500), "workspace/MEMORY.md": "later" });
  expect((await limpet(home, ["status"])).stderr).toMatch(/damaged.*limpet restore/);
  await restore(home, join(copiesOf(home.database), "daily-1.db"), agree);
  expect(column(home.database, "SELECT value FROM state WHERE key = 'mark'")).toEqual(["good"]);
  expect(contentOf(home.root)).toMatchObject({
    "workspace/MEMORY.md": "later",
    "copies/daily-1.db": expect.any(String),
  });
});

function tarOf(...entries) {
  const blocks = entries.flatMap(({ data = "", type = "File", ...fields }) => {
    const header = new Header({ mode: 0o600, size: data.length, type, ...fields });
    header.encode();
    return [header.block, Buffer.from(data), Buffer.alloc(-data.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

const manifest = (files) => ({
  path: "limpet-backup.json",
  data: JSON.stringify({ created: "", secrets: false, files }),
});
const holding = (entry) => () => tarOf(manifest(entry.type ? 0 : 1), entry);
const withDatabase = (spoil) => () => {
  const { database } = usedHome("other");
  spoil(database);
  return tarOf(manifest(1), { path: "state.db", data: fs.readFileSync(database) });
};

test.each([
  ["text", () => "hello", /no archive/],
  ["an empty file", () => "", /no archive/],
  ["zipped text", () => gzipSync("hello ".repeat(400)), /no archive/],
  ["half an archive", (good) => good.subarray(0, good.length / 2), /damaged/],
  ["a wrong checksum", (good) => good.fill(good.at(-6) ^ 1, good.length - 6, good.length - 5), /damaged/],
  ["another program's archive", () => tarOf({ path: "a.txt" }), /not made by/],
  ["a missing file", () => tarOf(manifest(2), { path: "a.txt" }), /has 1 files/],
  ["a path upwards", holding({ path: "../escaped" }), /leads out/],
  ["an absolute path", () => holding({ path: join(scratch(), "escaped") })(), /leads out/],
  ["a link outwards", holding({ path: "workspace/files/a", type: "SymbolicLink", linkpath: "../../.." }), /is a link/],
  ["a link as the database", holding({ path: "state.db", type: "SymbolicLink", linkpath: "a" }), /is a link/],
  ["a hard link", holding({ path: "a", type: "Link", linkpath: "config.yaml" }), /neither a file/],
  ["a lock", holding({ path: "./profiles/work/gateway.lock" }), /no place/],
  ["a damaged database", withDatabase((path) => damageTable(path, "usage")), /database is damaged/],
  ["an empty database", withDatabase((path) => fs.truncateSync(path)), /not Limpet's/],
  [
    "a newer database",
    withDatabase((path) => onDatabase(path, (db) => db.pragma("user_version = 999"))),
    /newer Limpet/,
  ],
])("restore refuses %s, and changes nothing", async (_, make, message) => {
  const home = usedHome("mine");
  const { archive } = await archiveOf(home);
  fs.writeFileSync(archive, make(fs.readFileSync(archive)));
  const before = contentOf(home.root);
  await expect(restore(home, archive, agree)).rejects.toThrow(message);
  expect(contentOf(home.root)).toEqual(before);
});
