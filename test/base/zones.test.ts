import { expect, test } from "vitest";
import { readTime, zoneNamed } from "../../src/base/zones.ts";

test.each([
  ["2026-03-14", "2026-03-13T23:00:00.000Z"],
  ["2026-03-14 09:30", "2026-03-14T08:30:00.000Z"],
  ["2026-03-14 09:30:15.25", "2026-03-14T08:30:15.250Z"],
  ["2026-03-14T09:30:15.678Z", "2026-03-14T09:30:15.678Z"],
])("%s is read in Berlin as %s", (written, meant) => {
  expect(new Date(readTime(written, zoneNamed("Europe/Berlin")).atMs).toISOString()).toBe(meant);
});
