// A *wall time* is what a clock shows, counted in milliseconds as if that clock were in UTC.

import { DAY_MS } from "./duration.ts";
import { UserError } from "./errors.ts";
import { formatTime } from "./time.ts";

/** How far its clocks are ahead of UTC at a moment, in milliseconds. */
export type Zone = (atMs: number) => number;

export const UTC: Zone = () => 0;

export const zoneNamed =
  (name: string): Zone =>
  (atMs) =>
    Date.parse(`${formatTime(atMs, name).slice(0, 16)}Z`) - Math.floor(atMs / 60_000) * 60_000;

export const toWall = (atMs: number, zone: Zone): number => atMs + zone(atMs);

export const startOfDay = (wall: number): number => Math.floor(wall / DAY_MS) * DAY_MS;

/** A time that comes twice is the first, and one that is skipped keeps the offset from before, as in RFC 5545. */
export function fromWall(wall: number, zone: Zone): number {
  const early = wall - zone(wall - DAY_MS);
  if (toWall(early, zone) === wall) return early;
  const late = wall - zone(wall + DAY_MS);
  return toWall(late, zone) === wall ? late : early;
}

/** The start of the day that is `days` after that of `atMs`. */
export const midnightAfter = (atMs: number, days: number, zone: Zone): number =>
  fromWall(startOfDay(toWall(atMs, zone)) + days * DAY_MS, zone);

/** Reads `2026-03-14` or `2026-03-14 09:30` on the clocks of `zone`, unless it has an offset of its own. */
export function readTime(text: string, zone: Zone): { atMs: number; isDay: boolean } {
  const [, day, time, offset] =
    /^([12]\d{3}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(text.trim()) ?? [];
  const read = Date.parse(`${day}T${time ?? "00:00"}${offset ?? "Z"}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(read) || !new Date(`${day}`).toISOString().startsWith(`${day}`))
    throw new UserError(`"${text}" is not a date or time, such as 2026-03-14 or 2026-03-14 09:30.`);
  return { atMs: offset ? read : fromWall(read, zone), isDay: !time };
}
