// An event with its repeats and exceptions.

import { DAY_MS } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { fromWall, startOfDay, toWall, zoneNamed } from "../../base/zones.ts";
import { type Component, type Property, paramOf, parseCalendar } from "./ical.ts";
import { instantOf, repeat, type Time, Times } from "./times.ts";

export interface Span {
  startMs: number;
  endMs: number;
  isAllDay: boolean;
}

export interface Occurrence extends Span {
  /** Which of a series it is: the moment at which the rule would have it start. */
  key?: number;
  title: string;
  location: string;
  notes: string;
  people: string[];
  isDeclined: boolean;
  isBusy: boolean;
}

const DURATION = /^\+?P(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/;
const addressOf = ({ value }: Property): string => value.replace(/^mailto:/i, "").toLowerCase();

export const peopleIn = (events: Component[]): string[] => [
  ...new Set(events.flatMap((event) => [...event.all("ORGANIZER"), ...event.all("ATTENDEE")].map(addressOf))),
];

export function startOf(event: Component): Property {
  const start = event.get("DTSTART");
  if (!start) throw new UserError("it has no start");
  return start;
}

/** Days are counted on the calendar, and hours as they pass. */
function after(start: Time, duration: string): number {
  const [weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] =
    DURATION.exec(duration.trim())
      ?.slice(1)
      .map((part) => Number(part ?? 0)) ?? [];
  return (
    fromWall(start.wall + (weeks * 7 + days) * DAY_MS, start.zone) + ((hours * 60 + minutes) * 60 + seconds) * 1000
  );
}

export class Series {
  /** Someone who is invited to single dates of a series has none. */
  readonly master?: Component;
  /** By the key of the date that each replaces. */
  readonly exceptions = new Map<number, Component>();

  constructor(
    events: Component[],
    readonly times: Times,
  ) {
    const oldestFirst = events.toSorted((a, b) => Number(a.text("SEQUENCE")) - Number(b.text("SEQUENCE")));
    this.master = oldestFirst.findLast((event) => !event.get("RECURRENCE-ID"));
    for (const event of oldestFirst)
      for (const id of event.all("RECURRENCE-ID")) {
        if (paramOf(id, "RANGE")) throw new UserError("it changes from one date on (RANGE), which is not supported");
        this.exceptions.set(this.keyOf(id), event);
      }
  }

  get repeats(): boolean {
    return this.exceptions.size > 0 || Boolean(this.master?.get("RRULE") ?? this.master?.get("RDATE"));
  }

  /** Programs name a date of a series by its day, or by its time in any zone. */
  keyOf(property: Property, value = property.value): number {
    const first = this.master && this.times.read(startOf(this.master));
    const time = this.times.read(property, value, first?.zone);
    if (!first || !(first.isDay || time.isDay)) return instantOf(time);
    return fromWall(startOfDay(time.wall) + first.wall - startOfDay(first.wall), first.zone);
  }

  /** Of the event itself, or of its repeat at `startMs`. */
  spanOf(event: Component, startMs?: number): Span {
    const first = this.times.read(startOf(event));
    const start = startMs === undefined ? first : { ...first, wall: toWall(startMs, first.zone) };
    const written = event.get("DTEND");
    const end = written && this.times.read(written, written.value, first.zone);
    const span = { startMs: startMs ?? instantOf(first), isAllDay: first.isDay };
    if (first.isDay) {
      const endMs = end
        ? fromWall(start.wall + end.wall - first.wall, first.zone)
        : after(start, event.text("DURATION"));
      return { ...span, endMs: Math.max(endMs, after(start, "P1D")) };
    }
    const endMs = end ? span.startMs + instantOf(end) - instantOf(first) : after(start, event.text("DURATION"));
    return { ...span, endMs: Math.max(endMs, span.startMs) };
  }

  /** The dates that touch a stretch of time. */
  between(fromMs: number, toMs: number): (Span & { key: number; event: Component })[] {
    const moved = [...this.exceptions].map(([key, event]) => ({ key, event, ...this.spanOf(event) }));
    return [...moved, ...(this.master ? this.regular(this.master, fromMs, toMs) : [])]
      .filter(({ startMs, endMs }) => startMs < toMs && (endMs > fromMs || startMs >= fromMs))
      .filter(({ event }) => ![event, this.master].some((each) => each?.text("STATUS").toUpperCase() === "CANCELLED"));
  }

  private regular(event: Component, fromMs: number, toMs: number) {
    const first = this.times.read(startOf(event));
    const { startMs, endMs } = this.spanOf(event);
    const listed = (name: string) =>
      event.all(name).flatMap((property) =>
        property.value.split(",").map((value) => {
          const [start, end] = value.split("/");
          const key = this.keyOf(property, start);
          const time = this.times.read(property, /^\d/.test(end ?? "") ? end : start);
          return [key, end ? { endMs: after(time, end) } : {}] as const;
        }),
      );
    const [added, left] = [new Map(listed("RDATE")), new Map(listed("EXDATE"))];
    const ruled = event
      .all("RRULE")
      .flatMap(({ value }) => repeat(value, first, fromMs - (endMs - startMs) - DAY_MS, toMs + DAY_MS))
      .map((wall) => fromWall(wall, first.zone));
    return [...new Set([startMs, ...ruled, ...added.keys()])]
      .filter((key) => !left.has(key) && !this.exceptions.has(key))
      .map((key) => ({ key, event, ...this.spanOf(event, key), ...added.get(key) }));
  }
}

export interface Question {
  files: string[];
  fromMs: number;
  toMs: number;
  timezone: string;
  /** The owner's addresses, to tell what they have declined. */
  own: string[];
}

/** `problems` names each event that could not be read. */
export type Found = { occurrences: Occurrence[]; problems: string[] };

export function occurrencesIn(text: string, { fromMs, toMs, timezone, own }: Omit<Question, "files">): Found {
  const found: Found = { occurrences: [], problems: [] };
  const file = parseCalendar(text);
  const times = new Times(file, zoneNamed(timezone));
  const byUid = new Map<unknown, Component[]>();
  for (const event of file.events) {
    const uid = event.text("UID") || event;
    byUid.set(uid, [...(byUid.get(uid) ?? []), event]);
  }
  for (const events of byUid.values())
    try {
      const series = new Series(events, times);
      for (const { key, event, ...span } of series.between(fromMs, toMs)) {
        const isDeclined = event
          .all("ATTENDEE")
          .some((each) => own.includes(addressOf(each)) && paramOf(each, "PARTSTAT") === "DECLINED");
        found.occurrences.push({
          ...span,
          key: series.repeats ? key : undefined,
          title: event.text("SUMMARY") || series.master?.text("SUMMARY") || "(no title)",
          location: event.text("LOCATION"),
          notes: event.text("DESCRIPTION"),
          people: peopleIn([event]).filter((address) => !own.includes(address)),
          isDeclined,
          isBusy: !isDeclined && event.text("TRANSP").toUpperCase() !== "TRANSPARENT",
        });
      }
    } catch (error) {
      found.problems.push(`The event "${events[0]?.text("SUMMARY")}" is left out: ${messageOf(error)}`);
    }
  return found;
}
