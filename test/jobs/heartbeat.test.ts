import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lastText } from "../support/limpet.ts";
import { openScheduler } from "./support.ts";

const fileOf = (world) => join(world.home.workspace, "HEARTBEAT.md");

async function withChecks(heartbeat, script = []) {
  const world = await openScheduler({
    config: { heartbeat, timezone: "Asia/Tokyo" },
    now: "2027-01-04T12:00+09:00",
    script,
  });
  world.model.respondWith(() => "HEARTBEAT_OK");
  writeFileSync(fileOf(world), "# Checks\n<!-- a note -->\n- Is the disk full?\n");
  return world;
}

const hoursOf = (world) => world.history().map((run) => (new Date(run.startedMs).getUTCHours() + 9) % 24);

test("idle days call no model: with the shipped file, an empty list, or none", async () => {
  const world = await openScheduler();
  await world.pass("1d");
  writeFileSync(
    fileOf(world),
    "\uFEFF# Checks\r\n\r\nLater\r\n=====\r\n- \r\n* [ ]\r\n1.\r\n---\r\n<!--\r\n- old\r\n-->\r\n",
  );
  await world.pass("1d");
  writeFileSync(fileOf(world), "---\ntags:\n  - daily\n---\n# Checks\n[//]: # (old)\n%% an\nidea %%\n>\n");
  await world.pass("1d");
  rmSync(fileOf(world));
  await world.pass("1d");
  expect([world.model.requests, world.posts, world.history(), world.jobs.table.list()]).toEqual([[], [], [], []]);
});

test("by default it beats every half hour from 08:00 to 22:00, and HEARTBEAT_OK sends nothing", async () => {
  const world = await withChecks({});
  await world.pass("1d");
  expect(world.model.requests).toHaveLength(28);
  expect(lastText(world.model.requests[0])).toMatch(/# Checks\s+- Is the disk full\?/);
  expect(world.posts).toEqual([]);
});

test.each([
  ["22:00-02:00", "1h", [22, 23, 0, 1]],
  ["22:00-24:00", "1h", [22, 23]],
  ["00:00-24:00", "8h", [20, 4, 12]],
  ["8:00-9:00", "13h", [8]],
])("active hours %s, every %s", async (active_hours, every, hours) => {
  const world = await withChecks({ active_hours, every });
  await world.pass("1d");
  expect(hoursOf(world)).toEqual(hours);
});

test("the same alert is not repeated within a day, even after another one or a restart", async () => {
  const script = ["Disk is full", "Site is down", "disk is  full", "Disk is full", "Disk is full"];
  const world = await withChecks({ every: "6h", active_hours: "00:00-24:00", deliver: "telegram:-100500" }, script);
  await world.pass("13h");
  await world.restartAfter("0s");
  await world.pass("17h");
  expect(world.reports()).toEqual(["Disk is full", "Site is down", "Disk is full"]);
  expect(world.statuses()).toEqual(["ok", "ok", "unchanged", "unchanged", "ok"]);
  expect(world.posts[0].to.chat).toBe("-100500");
});

test("an alert beside the all-clear is asked for again, and sent if it comes the same way", async () => {
  const mixed = "Backup: FAILED last night.\nDisk: HEARTBEAT_OK";
  const script = ["All is well. HEARTBEAT_OK", "HEARTBEAT_OK", mixed, "The backup failed.", mixed, mixed];
  const world = await withChecks({ every: "1h" }, script);
  await world.pass("3h");
  expect(world.statuses()).toEqual(["silent", "ok", "ok"]);
  expect(world.reports()).toEqual(["The backup failed.", expect.stringContaining("Backup: FAILED")]);
});

test("an alert that comes back after an all-clear is sent again", async () => {
  const world = await withChecks({ every: "1h" }, ["Site is down", "HEARTBEAT_OK", "Site is down"]);
  await world.pass("3h");
  expect(world.reports()).toEqual(["Site is down", "Site is down"]);
});

test("it follows the settings, and outlasts an outage with one notice", async () => {
  const world = await withChecks({ every: "0s" }, [...Array(4).fill({ status: 400 }), "Disk is full"]);
  await world.pass("2h");
  expect(world.model.requests).toEqual([]);
  world.settings.change([[["heartbeat", "every"], "1h"]]);
  await world.pass("5h");
  expect(world.alerts()).toHaveLength(1);
  expect(world.posts.at(-1)).toMatchObject({ markdown: "Disk is full", to: { chat: "1001" } });
});

test("long alerts that differ only at their ends are both sent", async () => {
  const start = "disk ".repeat(900);
  const world = await withChecks({ every: "1h" }, [`${start}full`, `${start}gone`]);
  await world.pass("2h");
  expect(world.statuses()).toEqual(["ok", "ok"]);
});
