import { expect, test } from "vitest";
import { applyFile, exportFile } from "../../src/features/jobs/file.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { makeRun } from "../support/settings.ts";
import { GUEST, OWNER, openScheduler } from "./support.ts";

const FILE = `jobs:
  - name: digest
    schedule: 0 9 * * 1-5
    timezone: Europe/Berlin
    prompt: |
      Read the news.
      Be brief.
    deliver: telegram:-100500
  - name: disk
    schedule: every 6h
    script: df -h "\${HOME}"
    paused: true
  - name: tea
    schedule: in 20m
    reminder: Tea
`;

const apply = async (world, source, options = {}) =>
  (await applyFile(world.jobs, "jobs.yaml", source, { warn() {}, ...options })).map(
    ({ name, change }) => `${name} ${change}`,
  );
const UNCHANGED = ["digest unchanged", "disk unchanged", "tea unchanged"];

test("applying again changes nothing, before or after a one-off has run", async () => {
  const world = await openScheduler();
  expect(await apply(world, FILE)).toEqual(["digest created", "disk created", "tea created"]);
  const before = world.jobs.table.list();
  await world.pass("10m");
  expect(await apply(world, FILE)).toEqual(UNCHANGED);
  expect(world.jobs.table.list()).toEqual(before);
  await world.pass("10m");
  expect(await apply(world, FILE)).toEqual(UNCHANGED);
  expect(await apply(world, FILE.replace("reminder: Tea", "reminder: Coffee"))).toContain("tea updated");
  await world.pass("1h");
  expect(world.reports()).toEqual(["Tea"]);
});

test("an export applies as no change here, and as the same jobs elsewhere", async () => {
  const [here, there] = [
    await openScheduler(),
    await openScheduler({ now: "2027-01-04T08:05Z", config: { timezone: "Asia/Tokyo" } }),
  ];
  await apply(here, FILE);
  const exported = exportFile(here.jobs);
  expect(await apply(here, exported)).toEqual(UNCHANGED);
  await apply(there, exported);
  expect(exportFile(there.jobs)).toBe(exported);
  expect(there.jobs.require("tea").nextRunMs).toBe(Date.parse("2027-01-04T08:20Z"));
  expect(there.jobs.require("disk")).toMatchObject({
    paused: expect.stringContaining("on request"),
    spec: { script: expect.stringContaining("{HOME}") },
  });
});

test("a dry run shows what pruning would remove, and guests' reminders are left alone", async () => {
  const world = await openScheduler();
  world.add({ name: "old", schedule: "every 1h", reminder: "Old" });
  world.add({ name: "theirs", schedule: "every 1h", reminder: "Theirs", deliver: ["telegram:2002"] }, GUEST);
  const names = () =>
    world.jobs.table
      .list()
      .map(({ spec }) => spec.name)
      .sort();
  const rehearsed = await apply(world, FILE, { prune: true, dryRun: true });
  expect(rehearsed).toContain("old removed");
  expect(names()).toEqual(["old", "theirs"]);
  expect(await apply(world, FILE, { prune: true })).toEqual(rehearsed);
  expect(names()).toEqual(["digest", "disk", "tea", "theirs"]);
  expect(exportFile(world.jobs)).not.toContain("theirs");
});

test.each([
  [FILE.replace("every 6h", "6h"), /^jobs.yaml:9: .*ambiguous/],
  [FILE.replace("name: tea", "name: Disk"), /^jobs.yaml:13: .*earlier job has that name/],
  [FILE.replace("Europe/Berlin", "Berlin"), /^jobs.yaml:4: .*must be a time zone/],
  [FILE.replace("telegram:-100500", "slack:C0123"), /^jobs.yaml:2: .*not set up/],
  [FILE.replace("0 9 * * 1-5", "*/5 * * * *"), /^jobs.yaml:3: .*quotes/],
  [FILE.replace("jobs:", "job:"), /jobs is missing/],
  ["", /jobs is missing/],
])("a file with mistake %# changes nothing", async (source, message) => {
  const world = await openScheduler();
  const old = world.add({ schedule: "every 1h", reminder: "Old" });
  await expect(apply(world, source, { prune: true })).rejects.toThrow(message);
  expect(world.jobs.table.list()).toEqual([old]);
});

test("a key that jobs do not have is a mistake, since the job would run otherwise than it says", async () => {
  const world = await openScheduler();
  const source = FILE.replace("paused: true", "enabled: false");
  await expect(apply(world, source)).rejects.toThrow(/^jobs.yaml:\d+: jobs.1.enabled is not a key of a job.* paused$/);
  expect(world.jobs.table.list()).toEqual([]);
});

test.each([
  ["Pay invoice #42 by Friday", /^jobs.yaml:15: .*would lose "#42 by Friday".*quotes/],
  ["#42 is due", /^jobs.yaml:15: .*would lose "#42 is due"/],
  ["*Pills*", /^jobs.yaml:15: .*Pills/],
  ["!Pills now", /^jobs.yaml:15: .*would lose "!Pills"/],
  ["&more tea", /^jobs.yaml:15: .*would lose "&more"/],
])("the reminder %s is refused with its line", async (text, message) => {
  const world = await openScheduler();
  await expect(apply(world, FILE.replace("reminder: Tea", `reminder: ${text}`))).rejects.toThrow(message);
  await apply(world, FILE.replace("reminder: Tea", `reminder: "${text}" # quoted`));
  expect(world.jobs.require("tea").spec.reminder).toBe(text);
});

test("a comment is no mistake, and a time that has passed is left out", async () => {
  const source = FILE.replace("name: tea", "name: tea # green").replace("in 20m", "2026-01-01T09:00");
  expect(await apply(await openScheduler(), source)).toContain("tea past");
});

test("a prune spares reminders made in any chat, and one undo takes back all that the file did", async () => {
  const world = await openScheduler();
  const remind = (name, origin) =>
    world.requests.perform({ action: "create", name, schedule: "in 9h", reminder: "Go" }, makeRun({ origin }));
  await remind("dentist", OWNER);
  await remind("vet", TERMINAL_ORIGIN);
  world.add({ name: "old", schedule: "in 5h", reminder: "Old" });
  world.add({ name: "disk", schedule: "every 1h", script: "df" });
  const before = exportFile(world.jobs);
  const changes = ["digest created", "disk updated", "tea created", "old removed", "dentist spared", "vet spared"];
  expect(await apply(world, FILE, { prune: true, dryRun: true })).toEqual(changes);
  expect([exportFile(world.jobs), world.store.journey.list().length]).toEqual([before, 2]);
  expect(await apply(world, FILE, { prune: true })).toEqual(changes);
  await apply(world, FILE, { prune: true });
  world.store.journey.undo(world.store.journey.list()[0].id);
  expect(exportFile(world.jobs)).toBe(before);
});

test("case and the encoding of accents make no second name, in any script", async () => {
  const world = await openScheduler();
  for (const name of ["Übung", "übung", "U\u0308BUNG"]) world.add({ name, schedule: "every 1h", reminder: name });
  expect(await apply(world, exportFile(world.jobs))).toEqual(["Übung unchanged"]);
  await expect(apply(world, FILE.replace("digest", "Чай").replace("name: tea", "name: чай"))).rejects.toThrow(
    "earlier job",
  );
  world.jobs.remove("übung");
  expect(world.jobs.table.list()).toEqual([]);
});

test("a model that the server lacks is refused with its line, and no job changes", async () => {
  const world = await openScheduler();
  const source = (model) => `${FILE}  - { name: news, schedule: "@daily", prompt: News, model: ${model} }\n`;
  await expect(apply(world, source("test-modle"))).rejects.toThrow(/^jobs.yaml:\d+: .*\(news\).*test-model/);
  expect(await apply(world, source("test-model"))).toContain("digest created");
});
