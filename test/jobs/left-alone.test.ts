// A home is left alone for a year. `npm run test:year` lives through every hour of it, and `npm test` through one a day.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { followFiles } from "../../src/app/follow.ts";
import { prune } from "../../src/app/tidy.ts";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { lastText } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const START = Date.parse("2027-01-01T00:00:30Z");
const IS_WHOLE = import.meta.env.MODE === "year";
const HOURS = IS_WHOLE ? Array.from({ length: 24 }, (_, hour) => hour) : [9];
const ATTACHMENT_BYTES = 100_000;
/** 500 characters, which differ from day to day. */
const wordsOf = (seed) =>
  Array.from({ length: 84 }, (_, n) => `w${1000 + ((seed * 131 + n * n) % 5000)}`)
    .join(" ")
    .slice(0, 500);

test("a year of chats, jobs, wrong clocks, a full disk and broken settings", { timeout: 1_800_000 }, async () => {
  vi.useFakeTimers({ now: START, toFake: ["Date"], shouldAdvanceTime: true });
  const model = await startModel();
  model.respondWith((request) => {
    model.requests.length = 0;
    const day = /.*Day (\d+):/s.exec(lastText(request))?.[1];
    return { text: day ? `Answer ${day}. ${wordsOf(day * 2)}` : "[SILENT]", chunkSize: 1000 };
  });
  const quiet = { skills: { learn: false }, dashboard: { enabled: false }, terminal: { backend: "local" } };
  const settings = makeSettings({ timezone: "UTC", model: model.settings, ...quiet });
  const app = openTestApp(settings);
  const { jobs, scheduler, store } = app;
  const gateway = new Gateway(app, chatCommands);
  const reloadSettings = followFiles(app, gateway.signal);
  await Promise.all(app.extensions.all.map((feature) => feature.start?.(gateway)));
  onTestFinished(async () => {
    await Promise.all([...app.extensions.all.map((feature) => feature.stop?.()), gateway.stop()]);
    await Promise.all([app.close(), model.close()]);
    vi.useRealTimers();
  });
  let shown = [];
  const terminal = gateway.join("terminal", (event) => void shown.push(JSON.stringify(event)));
  const count = (text) => shown.filter((event) => event.includes(text)).length;
  const one = (sql) => Object.values(store.db.get(sql))[0];

  async function setClock(atMs) {
    vi.setSystemTime(atMs);
    scheduler.wakeSoon();
    await scheduler.idle();
    await gateway.sender.settled();
  }
  const config = readFileSync(settings.home.config, "utf8");
  function writeSettings(text) {
    writeFileSync(settings.home.config, text);
    reloadSettings();
  }
  const mishaps = {
    async 40(nowMs) {
      await setClock(nowMs + 365 * DAY);
      const kept = one("SELECT count(*) FROM inbox");
      await prune(app, gateway.signal);
      expect(one("SELECT count(*) FROM inbox")).toBe(kept);
      await setClock(nowMs);
    },
    async 100(nowMs) {
      await setClock(nowMs - 2 * HOUR);
      await setClock(nowMs);
    },
    async 150(nowMs) {
      await setClock(1000);
      await setClock(nowMs);
    },
    async 200(nowMs) {
      // SQLite's own error for a full disk, at every write that a job's run begins with.
      store.db.sqlite.pragma(`max_page_count = ${one("PRAGMA page_count")}`);
      store.db.sqlite.exec(`CREATE TEMP TRIGGER full BEFORE INSERT ON main.job_runs
        BEGIN INSERT INTO state VALUES ('filler', zeroblob(1e6)); END`);
      await setClock(nowMs + DAY);
      expect(String(scheduler.stall())).toMatch(/full/);
      store.db.sqlite.exec("DROP TRIGGER full; PRAGMA max_page_count = 100000000");
    },
    250: () => writeSettings(`${config}\nlimits: [`),
    260: () => writeSettings(config),
  };

  jobs.create({ name: "watch", schedule: "0 * * * *", prompt: `Say if the site is down. ${wordsOf(0).repeat(4)}` });
  jobs.create({ name: "pills", schedule: "0 9 * * *", reminder: "Pills" });
  for (let day = 15; day < 365; day += 30)
    jobs.create({ schedule: new Date(START + day * DAY + 8 * HOUR).toISOString(), reminder: `Appointment ${day}.` });
  const file = join(scratch(), "scan.bin");
  writeFileSync(file, Buffer.alloc(ATTACHMENT_BYTES));

  for (let day = 0; day < 365; day++) {
    shown = [];
    for (const hour of HOURS) await setClock(START + day * DAY + hour * HOUR);
    const attachments = day % 7 === 6 ? [{ kind: "document", name: "scan.bin", ref: file }] : [];
    terminal.say({ text: `Day ${day}: ${wordsOf(day * 2 + 1)}`, attachments });
    await gateway.queue.settled();
    await new Promise(setImmediate);
    await gateway.sender.settled();
    expect([count("Pills"), count(`Answer ${day}.`) > 0], `day ${day}`).toEqual([1, true]);
    expect(count("Appointment"), `day ${day}`).toBe(day % 30 === 15 ? 1 : 0);
    await prune(app, gateway.signal);
    await mishaps[day]?.(Date.now());
  }
  expect(app.notices.filter((notice) => /config.yaml/.test(notice))).not.toEqual([]);
  expect(
    jobs.table
      .list()
      .map(({ spec, paused }) => [spec.name, paused])
      .sort(),
  ).toEqual([
    ["pills", null],
    ["watch", null],
  ]);
  expect(one("SELECT count(*) FROM sessions WHERE kind = 'chat'")).toBe(365);

  // What is left is what was said, the attachments, and a little for each run.
  await app.search.indexer.catchUp(gateway.signal);
  const inbox = join(settings.home.files, "inbox");
  expect(readdirSync(inbox).map((name) => statSync(join(inbox, name)).size)).toEqual(Array(52).fill(ATTACHMENT_BYTES));
  const bytes = () => one("PRAGMA page_count") * one("PRAGMA page_size");
  const [whole, runs] = [bytes(), one("SELECT count(*) FROM sessions WHERE kind = 'job'")];
  expect(runs).toBeGreaterThanOrEqual(365 * HOURS.length - 25);
  store.db.sqlite.exec("DELETE FROM sessions WHERE kind = 'job'; VACUUM");
  const [perRun, perDay] = [(whole - bytes()) / runs, bytes() / 365];
  console.log({ database: whole, runs, perRun, perDay });
  expect(perRun).toBeLessThan(2000);
  expect(perDay).toBeLessThan(10_000);
});
