// Each case has rows on both sides of its limit, so that it fails if too much is pruned, or too little.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { prune, tidyDaily } from "../../src/app/tidy.ts";
import { toMs } from "../../src/base/duration.ts";
import { checkRoom } from "../../src/cli/doctor/room.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { openScheduler } from "../jobs/support.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

const AGES = { old: toMs("30d") + toMs("1h"), recent: toMs("30d") - toMs("1h") };
const to = { channel: "telegram", chat: "1" };

afterEach(() => vi.useRealTimers());

/** Runs `write` as if at each of `ages` ago, and then the gateway's daily work. */
function tidyAfter(write, ages = AGES) {
  const [app, stop, nowMs] = [openTestApp(), new AbortController(), Date.now()];
  onTestFinished(app.close);
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  for (const [age, ms] of Object.entries(ages)) {
    vi.setSystemTime(nowMs - ms);
    write(app.store, age);
  }
  vi.setSystemTime(nowMs);
  tidyDaily(app, stop.signal);
  vi.advanceTimersToNextTimer();
  stop.abort();
  expect(app.warnings).toEqual([]);
  return (sql) => app.store.db.all(sql).flatMap(Object.values);
}

test("the inbox forgets an answered message after 30 days, and never an unanswered one", () => {
  const select = tidyAfter(({ inbox }, age) => {
    const add = (id) => inbox.add("lane", { chat: "local", id }, TERMINAL_ORIGIN).id;
    inbox.markAnswered(add(`${age} answered`));
    add(`${age} open`);
  });
  expect(select("SELECT platformId FROM inbox ORDER BY id")).toEqual(["old open", "recent answered", "recent open"]);
});

test("the outbox drops what was sent or given up after 30 days, and never what is still to send", () => {
  const select = tidyAfter(({ outbox }, age) => {
    const add = (state) => outbox.get(outbox.add({ to, kind: "report", markdown: `${age} ${state}` }));
    outbox.markShown(add("sent"));
    outbox.giveUp(add("failed"), "Blocked");
    outbox.postpone(add("waiting").id, "Offline", 0);
    const edited = add("edited");
    outbox.markShown(edited);
    outbox.rewrite(edited.id, edited.markdown);
  });
  expect(select("SELECT markdown FROM outbox ORDER BY id")).toEqual([
    ...["old waiting", "old edited"],
    ...["recent sent", "recent failed", "recent waiting", "recent edited"],
  ]);
});

test("a dropped message takes its receipts and unsent files with it", () => {
  const select = tidyAfter(({ outbox }, age) => {
    const files = [{ name: age, kind: "document", data: Buffer.from("x") }];
    const id = outbox.add({ to, kind: "report", markdown: age, files });
    outbox.saveReceipt(id, { position: 0, messageId: age, digest: "" });
    outbox.giveUp(outbox.get(id), "Too large");
  });
  expect(select("SELECT messageId FROM receipts UNION ALL SELECT name FROM unsent_files")).toEqual([
    "recent",
    "recent",
  ]);
});

test("overheard talk is dropped after seven days", () => {
  const ages = { old: toMs("7d") + toMs("1h"), recent: toMs("7d") - toMs("1h") };
  const select = tidyAfter(({ lanes }, age) => lanes.overhear("telegram:-5", age, "Ann", age), ages);
  expect(select("SELECT text FROM overheard")).toEqual(["recent"]);
});

test("an approval is dropped 30 days after it expired", () => {
  const sql = `INSERT INTO approvals (key, channel, chat, reason, action, offersAlways, expiresMs)
    VALUES (?, 'telegram', '1', '', '', 0, ?)`;
  const select = tidyAfter(({ db }, age) => db.run(sql, age, Date.now()));
  expect(select("SELECT key FROM approvals")).toEqual(["recent"]);
});

test("a finished one-off and a removed job's runs go after 30 days, and a living job's stay", async () => {
  const world = await openScheduler({ now: "2027-01-04T08:00:00Z" });
  world.add({ name: "once", schedule: "2027-01-04T09:00", reminder: "Go" });
  for (const name of ["removed", "yearly"]) world.add({ name, schedule: "0 9 4 1 *", reminder: "Go" });
  world.add({ name: "later", schedule: "2028-01-01T09:00", reminder: "Go" });
  await world.pass("1h");
  world.jobs.table.delete("removed");
  async function keptAfter(duration) {
    world.jump(duration);
    await world.scheduler.idle();
    world.prune();
    const jobs = ["once", "yearly", "later"].filter((name) => world.jobs.table.get(name));
    return { jobs, runs: ["once", "removed", "yearly"].filter((name) => world.history(name).length > 0) };
  }
  expect(await keptAfter("719h")).toEqual({ jobs: ["once", "yearly", "later"], runs: ["once", "removed", "yearly"] });
  expect(await keptAfter("2h")).toEqual({ jobs: ["yearly", "later"], runs: ["yearly"] });
});

const { signal } = new AbortController();

function open(config = {}) {
  const app = openTestApp(makeSettings(config));
  onTestFinished(app.close);
  return { ...app, select: (sql) => app.store.db.all(sql).flatMap(Object.values) };
}

test("the manual has a rule for every table", () => {
  const [, rules] = /^## Room$(.*?)^## /ms.exec(readFileSync("docs/data.md", "utf8"));
  const tables = open().select(`SELECT name FROM pragma_table_list WHERE type != 'shadow' AND type != 'view'
    AND name NOT LIKE 'sqlite%'`);
  expect(tables).toContain("log");
  expect(tables.filter((name) => !rules.includes(`\`${name}\``))).toEqual([]);
});

test("a message's last version is forgotten after 30 days", () => {
  const select = tidyAfter(({ inbox }, id) =>
    inbox.noteVersion("telegram", { chat: "1", id, text: "", addressed: true, sentAtMs: Date.now() }),
  );
  expect(select("SELECT platformId FROM message_versions")).toEqual(["recent"]);
});

test("a task goes seven days after its end, and never while it runs", () => {
  const sql = `INSERT INTO background_tasks (kind, title, origin, start, state, startedMs, deadlineMs, endedMs)
    VALUES ('goal', ?, '{}', '{}', '{}', 0, 0, ?)`;
  const select = tidyAfter(
    ({ db }, age) => [db.run(sql, `${age} ended`, Date.now()), db.run(sql, `${age} running`, null)],
    { old: toMs("169h"), recent: toMs("167h") },
  );
  expect(select("SELECT title FROM background_tasks")).toEqual(["old running", "recent ended", "recent running"]);
});

test("by default no session goes, but for scripts' after 90 days", () => {
  const select = tidyAfter(
    ({ sessions }, age) =>
      ["chat", "job", "script"].map((kind) => sessions.create(kind, TERMINAL_ORIGIN, `${age} ${kind}`)),
    { old: toMs("91d"), recent: toMs("89d") },
  );
  expect(select("SELECT id FROM sessions ORDER BY id").join()).toBe(
    "old chat,old job,recent chat,recent job,recent script",
  );
});

test("sessions go when the owner says so, with their files and facts, and a prompt with the last that has it", async () => {
  const app = open({ sessions: { keep_chats: "100d", keep_jobs: "10d" } });
  const { sessions } = app.store;
  const inbox = join(app.settings.home.files, "inbox");
  mkdirSync(inbox);
  for (const [kind, days] of [
    ["chat", 101],
    ["chat", 99],
    ["job", 11],
    ["job", 9],
  ]) {
    const [id, atMs] = [`${kind}${days}`, Date.now() - toMs(`${days}d`)];
    sessions.create(kind, TERMINAL_ORIGIN, id, atMs);
    sessions.noteRead(id, "outside");
    for (const system of ["Common", `Own ${id}`]) sessions.append(id, { type: "prefix", system }, atMs);
    if (kind === "job") continue;
    writeFileSync(join(inbox, `${days}-a.txt`), "x");
    sessions.append(
      id,
      { type: "user", said: "", text: `[Attached: inbox/${days}-a.txt, 1 bytes, saved in your working folder]` },
      atMs,
    );
  }
  await prune(app, signal);
  expect(app.select("SELECT id FROM sessions ORDER BY id")).toEqual(["chat99", "job9"]);
  expect(app.select("SELECT sessionId FROM session_facts")).toEqual(["chat99", "job9"]);
  expect(app.select("SELECT body ->> 'system' FROM log_parts ORDER BY id")).toEqual([
    "Common",
    "Own chat99",
    "Own job9",
  ]);
  expect([101, 99].map((days) => existsSync(join(inbox, `${days}-a.txt`)))).toEqual([false, true]);
});

test("a clock that is a year ahead deletes nothing, until it has held for a week", async () => {
  const app = open();
  app.store.lanes.overhear("telegram:-5", "1", "Ann", "Hello");
  await prune(app, signal);
  vi.setSystemTime(Date.now() + toMs("365d"));
  for (let day = 0; day < 7; day++) await prune(app, signal);
  expect(app.select("SELECT text FROM overheard")).toEqual(["Hello"]);
  await prune(app, signal);
  expect(app.select("SELECT text FROM overheard")).toEqual([]);
});

test.each(["FULL", "NONE"])("a sent file gives its room back, in a database with auto_vacuum %s", async (mode) => {
  const app = open();
  const { db, outbox } = app.store;
  if (mode === "NONE") db.sqlite.exec("PRAGMA auto_vacuum = NONE; VACUUM");
  const id = outbox.add({
    to,
    kind: "message",
    markdown: "",
    files: [{ name: "a", kind: "document", data: Buffer.alloc(5e6) }],
  });
  outbox.dropFile(outbox.nextFile(id).id);
  if (mode === "NONE") await prune(app, signal);
  db.sqlite.pragma("wal_checkpoint");
  expect(statSync(app.settings.home.database).size).toBeLessThan(1e6);
});

test("doctor names what takes the room", () => {
  const { settings, store } = open();
  mkdirSync(join(settings.home.files, "inbox"));
  writeFileSync(join(settings.home.files, "inbox", "film"), Buffer.alloc(9e6));
  store.state.set("large", "x".repeat(2e6));
  expect(checkRoom(settings.home).map(({ text }) => String(text))).toEqual([
    expect.stringMatching(/^The home takes 1\d(\.\d)? MB: workspace.files.inbox 9 MB, /),
    expect.stringContaining("tables: state 2 MB"),
    expect.stringContaining("free"),
  ]);
});
