import { expect, test } from "vitest";
import { openScheduler } from "./support.ts";

const [NOW, AHEAD] = ["2027-01-04T08:00:00Z", "2028-01-04T08:00:00Z"];
const open = () => openScheduler({ now: NOW, config: { heartbeat: { every: "0s" } } });

test.each([
  ["while it runs", (world, time) => world.jump(time)],
  ["while it is off", (world, time) => world.restartAfter(time)],
])("jobs go on after a clock that was a year ahead is put right %s", async (_, setClock) => {
  const world = await open();
  world.add({ name: "minute", schedule: "every 1m", reminder: "Minute" });
  world.add({ name: "daily", schedule: "0 9 * * *", reminder: "Daily" });
  world.add({ name: "dentist", schedule: "2027-01-04T09:30", reminder: "Dentist" });
  await setClock(world, AHEAD);
  world.add({ name: "tea", schedule: "in 20m", reminder: "Tea" });
  world.add({ name: "egg", schedule: "in 1m", reminder: "Egg" });
  world.add({ name: "hourly", schedule: "every 1h", reminder: "Hourly" });
  await world.pass("5m");
  world.posts.length = 0;
  await setClock(world, "2027-01-04T08:05:00Z");
  await world.pass("90m");
  expect(world.reports().filter((text) => text === "Minute")).toHaveLength(90);
  const others = world.reports().filter((text) => text !== "Minute");
  expect(others.sort()).toEqual(["Daily", "Dentist", "Hourly", "Tea"]);
});

test("a clock that starts in 1970 and is then put right brings nothing early, and nothing again", async () => {
  const world = await open();
  world.add({ name: "birthday", schedule: "0 9 1 3 *", reminder: "Birthday" });
  world.add({ name: "passport", schedule: "in 30d", reminder: "Passport" });
  world.add({ name: "done", schedule: "2027-01-04T08:30", reminder: "Done" });
  await world.pass("1h");
  await world.restartAfter("1970-01-01T00:00:00Z");
  await world.pass("2m");
  world.jump("2027-01-04T09:05:00Z");
  await world.pass("2027-02-03T07:59:00Z");
  expect(world.reports()).toEqual(["Done"]);
  await world.pass("60d");
  expect(world.reports()).toEqual(["Done", "Passport", "Birthday"]);
});
