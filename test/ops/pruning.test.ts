// Each case has rows on both sides of its limit, so that it fails if too much is pruned, or too little.
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tidyDaily } from "../../src/app/tidy.ts";
import { toMs } from "../../src/base/duration.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { openScheduler } from "../scheduler/support.ts";
import { openTestApp } from "../support/settings.ts";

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
    const jobs = ["once", "yearly", "later"].filter((name) => world.jobs.table.get(name));
    return { jobs, runs: ["once", "removed", "yearly"].filter((name) => world.history(name).length > 0) };
  }
  expect(await keptAfter("719h")).toEqual({ jobs: ["once", "yearly", "later"], runs: ["once", "removed", "yearly"] });
  expect(await keptAfter("2h")).toEqual({ jobs: ["yearly", "later"], runs: ["yearly"] });
});
