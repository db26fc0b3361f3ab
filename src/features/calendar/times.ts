// The times in one calendar file. None of them depends on the zone of this machine.

import { RRuleTemporal } from "rrule-temporal";
import { findIana } from "windows-iana";
import { DAY_MS } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { fromWall, toWall, UTC, type Zone, zoneNamed } from "../../base/zones.ts";
import { isTimeZone } from "../../config/schema/values.ts";
import { Component, type Property, paramOf } from "./ical.ts";

export interface Time {
  wall: number;
  zone: Zone;
  isDay: boolean;
}

export const instantOf = ({ wall, zone }: Time): number => fromWall(wall, zone);

/** Such as `20260314T093000`. */
export const compact = (wall: number): string => new Date(wall).toISOString().replace(/[-:]|\..*/g, "");

function wallOf(value: string): number {
  const [, year, month, day, hour = "00", minute = "00", second = "00"] =
    /^(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d))?Z?$/.exec(value.trim()) ?? [];
  const wall = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
  if (Number.isNaN(wall)) throw new UserError(`"${value}" is not a time`);
  return wall;
}

/** The wall times that a rule gives between two others. */
export function repeat(rule: string, start: Time, from: number, to: number): number[] {
  const parts = rule.toUpperCase().trim().split(";").filter(Boolean);
  const until = parts.find((part) => part.startsWith("UNTIL="))?.slice(6) ?? "99990101";
  // The library is given wall times alone, so it cannot judge an end in UTC.
  const endOfDay = until.includes("T") ? 0 : DAY_MS - 1;
  const last = Math.min(to, until.endsWith("Z") ? toWall(wallOf(until), start.zone) : wallOf(until) + endOfDay);
  if (last < Math.max(from, start.wall)) return [];
  const rruleString = `DTSTART:${compact(start.wall)}Z\nRRULE:${parts.filter((part) => !part.startsWith("UNTIL=")).join(";")}`;
  return new RRuleTemporal({ rruleString })
    .between(new Date(from), new Date(last), true)
    .map(({ epochMilliseconds }) => epochMilliseconds);
}

function offsetOf(written: string): number {
  const [, sign, hours, minutes] = /^([+-])(\d\d)(\d\d)/.exec(written) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** For a zone that only its file knows, such as Outlook's "Customized Time Zone". */
function zoneDefinedBy({ parts }: Component): Zone {
  const changesUpTo = (end: number) =>
    parts.flatMap((part) => {
      const [before, after] = [offsetOf(part.text("TZOFFSETFROM")), offsetOf(part.text("TZOFFSETTO"))];
      const start = { wall: wallOf(part.text("DTSTART")), zone: () => before, isDay: false };
      const listed = part.all("RDATE").flatMap(({ value }) => value.split(",").map(wallOf));
      const ruled = part.all("RRULE").flatMap(({ value }) => repeat(value, start, 0, end));
      return [start.wall, ...listed, ...ruled].map((wall) => ({ atMs: wall - before, before, after }));
    });
  let known = { end: Number.NEGATIVE_INFINITY, changes: [] as ReturnType<typeof changesUpTo> };
  return (atMs) => {
    const end = atMs + 3650 * DAY_MS;
    if (atMs + DAY_MS > known.end) known = { end, changes: changesUpTo(end).sort((a, b) => a.atMs - b.atMs) };
    return known.changes.findLast((change) => change.atMs <= atMs)?.after ?? known.changes[0]?.before ?? 0;
  };
}

/** A repeating event's file must define its zone. This lists the changes of the next 20 years. */
export function defineZone(name: string, fromMs: number): Component {
  const zone = zoneNamed(name);
  const written = (offset: number) => ({ value: (offset < 0 ? "-" : "+") + compact(Math.abs(offset)).slice(9, 13) });
  const change = (atMs: number, before: number, after: number): Component =>
    new Component(after > before ? "DAYLIGHT" : "STANDARD")
      .add("DTSTART", { value: compact(atMs + before) })
      .add("TZOFFSETFROM", written(before))
      .add("TZOFFSETTO", written(after));
  const [week, quarterHour] = [7 * DAY_MS, 900_000];
  const first = Math.floor(fromMs / week - 1) * week;
  const parts = [change(first, zone(first), zone(first))];
  for (let atMs = first; atMs < first + 20 * 53 * week; atMs += week) {
    const before = zone(atMs);
    if (zone(atMs + week) === before) continue;
    let exact = atMs;
    for (const step of [DAY_MS, quarterHour]) while (zone(exact + step) === before) exact += step;
    parts.push(change(exact + quarterHour, before, zone(atMs + week)));
  }
  return new Component("VTIMEZONE", [], parts).add("TZID", { value: name });
}

export class Times {
  private readonly zones = new Map<string, Zone>();

  /** `home` is the owner's zone, which holds for whole days and for times that name none. */
  constructor(
    private readonly file: Component,
    readonly home: Zone,
  ) {}

  read(property: Property, value = property.value, floating = this.home): Time {
    const [wall, isDay, name] = [wallOf(value), !value.includes("T"), paramOf(property, "TZID")];
    if (isDay) return { wall, zone: this.home, isDay };
    return { wall, zone: value.trim().endsWith("Z") ? UTC : name ? this.zoneOf(name) : floating, isDay };
  }

  /** A moment in the form and zone of another property. */
  writeLike(model: Property, atMs: number): Omit<Property, "name"> {
    const { zone, isDay } = this.read(model);
    const written = compact(toWall(atMs, zone));
    return { params: model.params, value: isDay ? written.slice(0, 8) : written + (zone === UTC ? "Z" : "") };
  }

  /** A well-known name wins over the file's definition, which may be from before the law changed. */
  private zoneOf(name: string): Zone {
    const cached = this.zones.get(name);
    if (cached) return cached;
    const known = [name, ...findIana(name, "001")].find(isTimeZone);
    const defined = this.file.parts.find((part) => part.name === "VTIMEZONE" && part.text("TZID") === name);
    const zone = known ? zoneNamed(known) : defined && zoneDefinedBy(defined);
    if (!zone) throw new UserError(`its time zone "${name}" is unknown`);
    this.zones.set(name, zone);
    return zone;
  }
}
