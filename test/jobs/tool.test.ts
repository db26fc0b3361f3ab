import { expect, test } from "vitest";
import { specOf } from "../../src/agent/catalog.ts";
import { cronjobTool } from "../../src/features/jobs/requests.ts";
import { makeRun } from "../support/settings.ts";
import { GUEST, OWNER, OWNER_IN_GROUP, openScheduler } from "./support.ts";

async function open(options?) {
  const world = await openScheduler(options);
  const tool = cronjobTool(world.requests);
  const runOf = (origin, isMarked) => makeRun({ origin, holdsOutsideText: () => isMarked });
  const use = async (args, origin = OWNER, isMarked = false) =>
    tool.run(tool.input.parse({ action: "create", ...args }), runOf(origin, isMarked));
  const asks = (args, isMarked = false, origin = OWNER) =>
    tool.approval(tool.input.parse({ action: "create", ...args }), runOf(origin, isMarked));
  return { world, tool, use, asks };
}

test("creating answers with the schedule in words, the zone, three runs and the audience", async () => {
  const { world, tool, use } = await open({ config: { timezone: "Pacific/Auckland" } });
  expect(
    await use(
      { name: "", schedule: "0 13 * * 1-5", prompt: "Read the news today", deliver: "" },
      { ...OWNER_IN_GROUP, thread: "7" },
    ),
  ).toBe(
    [
      'Created job "read-the-news". It runs its prompt.',
      "Schedule: At 13:00, Monday through Friday (0 13 * * 1-5), time zone Pacific/Auckland",
      "Next: 2027-01-05 13:00 Tue, 2027-01-06 13:00 Wed, 2027-01-07 13:00 Thu",
      "Delivers to: telegram:-100500:7",
      "Others can read its reports, so it runs without private memory and history. /trust in a group lifts that there.",
    ].join("\n"),
  );
  await world.pass("2027-01-05T00:00Z");
  expect(world.posts).toMatchObject([{ to: { chat: "-100500", thread: "7" }, kind: "report" }]);
  expect(Buffer.byteLength(JSON.stringify(specOf(tool)))).toBeLessThan(1350);
});

test.each([
  [{ schedule: "0 9 30 2 *" }, "can never fire"],
  [{ schedule: "2026-01-01T09:00" }, "in the past. It is now 2027-01-04 08:00"],
  [{ schedule: "0,30 0 9 * * *" }, "at most every 1m"],
  [{ schedule: "every 59s" }, "at most every 1m"],
  [{ schedule: undefined }, "schedule is missing"],
  [{ timezone: "Mars/Olympus" }, "must be a time zone"],
  [{ deliver: "slack:C0123" }, "slack channel is not set up"],
  [{ name: "Heartbeat" }, "is taken"],
  [{ reminder: "Both" }, "needs either"],
  [{ commands: Array.from("abcdefghijk") }, "may list 10 commands"],
  [{ action: "update", name: "nothing" }, 'no job "nothing"'],
])("%j is refused", async (args, reason) => {
  const { world, use } = await open();
  await expect(use({ schedule: "every 1h", prompt: "Check", ...args })).rejects.toThrow(reason);
  expect(world.jobs.table.list()).toEqual([]);
});

test("the number of jobs is capped, but one that exists can still be updated", async () => {
  const { use } = await open({ config: { jobs: { max: 1 } } });
  await use({ name: "a", schedule: "in 1h", reminder: "A" });
  await expect(use({ name: "b", schedule: "in 1h", reminder: "B" })).rejects.toThrow("jobs.max");
  expect(await use({ name: "a", schedule: "in 2h" })).toContain("Updated");
});

test("a reminder that has fired can be snoozed, and its name used anew", async () => {
  const { world, use } = await open();
  await use({ name: "tea", schedule: "in 10m", reminder: "Tea" });
  await world.pass("10m");
  await use({ action: "update", name: "tea", schedule: "in 10m" });
  await world.pass("10m");
  expect(await use({ name: "tea", schedule: "in 10m", reminder: "More tea" })).toContain("Created");
  await world.pass("1h");
  expect(world.reports()).toEqual(["Tea", "Tea", "More tea"]);
});

test("an update amends the task, and creating again replaces it", async () => {
  const { world, use } = await open();
  const specAfter = async (args) => {
    await use({ name: "job", ...args });
    const { prompt, script, reminder, schedule } = world.jobs.require("job").spec;
    return [schedule, prompt, script, reminder].filter(Boolean);
  };
  expect(await specAfter({ schedule: "every 1h", script: "uptime" })).toEqual(["every 1h", "uptime"]);
  expect(await specAfter({ action: "update", prompt: "Judge" })).toEqual(["every 1h", "Judge", "uptime"]);
  expect(await specAfter({ prompt: "Check" })).toEqual(["every 1h", "Check"]);
  expect(await specAfter({ action: "update", reminder: "Look" })).toEqual(["every 1h", "Look"]);
  expect(await specAfter({ action: "update", prompt: "Check" })).toEqual(["every 1h", "Check"]);
});

test("commands, scripts and new tasks for a job with grants need a yes", async () => {
  const { world, asks } = await open({ env: { SHOP_TOKEN: "0123456789" } });
  const job = { schedule: "every 1h", prompt: "Check" };
  expect(asks(job)).toBeUndefined();
  expect(asks({ ...job, commands: ["gh pr list"] }).action).toContain("- gh pr list");
  expect(asks({ schedule: "every 1h", script: "uptime" }).action).toContain("script: uptime");
  world.add({ ...job, secrets: ["SHOP_TOKEN"] });
  expect(asks({ action: "update", name: "job", schedule: "every 2h" })).toBeUndefined();
  expect(asks({ action: "update", name: "job", prompt: "Something else" }).reason.toString()).toContain("secrets");
  expect(asks({ action: "update", name: "job", deliver: "telegram:-100500" })).toBeDefined();
});

test("with outside text, only plain reminders to this chat or an owner need no yes, and they carry the mark", async () => {
  const { world, asks, use } = await open();
  const reminder = { schedule: "in 1h", reminder: "Call back" };
  expect(asks({ schedule: "in 1h", prompt: "Check" }, true).reason.toString()).toContain("because I have read");
  expect(asks({ ...reminder, deliver: "telegram:-100500" }, true).reason.toString()).toContain("another chat");
  expect(asks(reminder, true, OWNER_IN_GROUP)).toBeUndefined();
  expect(asks({ ...reminder, deliver: "telegram:1001" }, true, OWNER_IN_GROUP)).toBeUndefined();
  await use({ ...reminder, name: "call" }, OWNER, true);
  await use({ action: "update", name: "call", schedule: "in 2h" });
  expect(await use({ action: "list" })).toMatchObject({ outside: true });
  await world.pass("2h");
  expect(world.posts).toMatchObject([{ markdown: "Call back", outside: true }]);
});

test("a guest has only plain reminders, of their own, in their own chat", async () => {
  const { world, use } = await open();
  const other = { ...GUEST, chat: "2003", sender: "2003", person: "telegram:2003", audience: "guest:telegram:2003" };
  await use({ name: "water", schedule: "every 1d", prompt: "A private matter" });
  await use({ name: "water", schedule: "in 1h", prompt: "Drink" }, GUEST);
  await expect(use({ schedule: "in 1h", script: "id" }, GUEST)).rejects.toThrow("only set plain reminders");
  await expect(use({ schedule: "in 1h", reminder: "Hi", deliver: "telegram:1001" }, GUEST)).rejects.toThrow(
    "this chat",
  );
  for (const name of ["water", "water (telegram:2002)", "heartbeat"])
    await expect(use({ action: "remove", name }, other)).rejects.toThrow(/^There is no job "[^"]+"\.$/);
  expect((await use({ action: "list" }, GUEST)).text).toMatch(/^water \(telegram:2002\): [^\n]*Drink$/);
  await world.pass("1h");
  expect(world.posts).toMatchObject([{ to: { chat: "2002" }, markdown: "Drink" }]);
  expect(world.model.requests).toEqual([]);
  for (let count = 0; count < 20; count++) await use({ schedule: "in 1h", reminder: "Again" }, GUEST);
  await expect(use({ schedule: "in 1h", reminder: "Again" }, GUEST)).rejects.toThrow("may have 20");
});

test("an untrusted group neither sees nor changes private jobs", async () => {
  const { use } = await open();
  await use({ name: "gift", schedule: "every 1d", prompt: "A private matter" });
  expect((await use({ action: "list" }, OWNER_IN_GROUP)).text).toBe("There are no jobs.");
  await expect(use({ name: "gift", schedule: "in 1h" }, OWNER_IN_GROUP)).rejects.toThrow("is taken");
});

test("each change is in the journey, and can be undone in turn", async () => {
  const { world, use } = await open();
  const { journey } = world.store;
  const states = [];
  for (const args of [
    { schedule: "every 1h", prompt: "Check" },
    { action: "update", schedule: "0 9 * * *" },
    { action: "pause" },
    { action: "remove" },
  ]) {
    states.unshift(world.jobs.table.get("job"));
    await use({ name: "job", ...args });
  }
  const changes = journey.list({ kind: "job" });
  expect(changes.map(({ summary }) => String(summary))).toEqual(
    ["Removed", "Paused", "Updated", "Created"].map((verb) => `${verb} job "job"`),
  );
  expect(() => journey.undo(changes[2].id)).toThrow("has been changed since");
  for (const [index, { id }] of changes.entries()) {
    journey.undo(id);
    const job = world.jobs.table.get("job");
    expect(job && { ...job, state: {} }).toEqual(states[index] && { ...states[index], state: {} });
  }
  expect(world.posts).toEqual([]);
});

test("an update keeps the job's name, however it was spelt", async () => {
  const { world, use } = await open();
  await use({ name: "My Job", schedule: "every 1h", prompt: "News" });
  await use({ action: "update", name: '"my job"', schedule: "every 2h" });
  expect(world.jobs.table.list().map(({ spec }) => [spec.name, spec.schedule])).toEqual([["My Job", "every 2h"]]);
});

test("a second reminder of one name leaves the first, and the same request twice makes one", async () => {
  const { world, use } = await open();
  const first = { name: "dentist", schedule: "2027-01-05T09:00", reminder: "Dentist" };
  await use(first);
  await use(first);
  expect(await use({ ...first, schedule: "2027-01-07T09:00" })).toMatch(/Created job "dentist-2".*"dentist" .*stays/s);
  await use({ ...first, name: "Dentist", reminder: "Call them" });
  await world.pass("7d");
  expect(world.reports().sort()).toEqual(["Call them", "Dentist", "Dentist"]);
});
