import { expect, test, vi } from "vitest";
import { openScheduler } from "./support.ts";

const stallOf = ({ scheduler }) => scheduler.stall().join();

test("a slot that nobody claims is a stall, but not just after sleep", async () => {
  const world = await openScheduler();
  world.add({ schedule: "every 1h", reminder: "Stretch" });
  await world.pass("90m");
  expect(stallOf(world)).toBe("");

  const wake = vi.spyOn(world.scheduler, "wake").mockImplementation(() => {});
  world.jump("5h");
  expect(stallOf(world)).toBe("");
  world.jump("3m");
  expect(stallOf(world)).toContain("has stalled");
  wake.mockRestore();
  await world.pass("1m");
  expect(stallOf(world)).toBe("");
});

test("so is a table of jobs that cannot be read", async () => {
  const world = await openScheduler();
  vi.spyOn(world.jobs.table, "due").mockImplementationOnce(() => {
    throw new Error("Unreadable");
  });
  world.add({ schedule: "every 1h", reminder: "Stretch" });
  await world.scheduler.idle();
  expect(stallOf(world)).toBe("Jobs cannot be started. Unreadable");
  await world.pass("2m");
  expect(stallOf(world)).toBe("");
});
