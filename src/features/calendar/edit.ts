// The text of an event's file after a change.

import { DAY_MS, HOUR_MS } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { fromWall, midnightAfter, readTime, startOfDay, toWall, type Zone, zoneNamed } from "../../base/zones.ts";
import { Component, parseCalendar } from "./ical.ts";
import type { Input } from "./input.ts";
import { Series, type Span, startOf } from "./series.ts";
import { compact, defineZone, repeat, Times } from "./times.ts";

export interface Edited {
  /** Null removes the file. */
  text: string | null;
  title: string;
  span: Span;
}

const TEXTS = { title: "SUMMARY", location: "LOCATION", notes: "DESCRIPTION" } as const;
const RULE = /^FREQ=(DAI|WEEK|MONTH|YEAR)LY(;(INTERVAL|COUNT|UNTIL|WKST|BY(DAY|MONTH|MONTHDAY|SETPOS))=[A-Z\d,+-]+)*$/;
const inUtc = (atMs: number) => ({ name: "", params: "", value: `${compact(atMs)}Z` });
const AS_DAY = { name: "", params: ";VALUE=DATE", value: "19700101" };

/** Without an end, it lasts as long as before. */
function spanFrom({ start, end }: Input, zone: Zone, old?: Span): Span {
  const first = start ? readTime(start, zone) : old && { atMs: old.startMs, isDay: old.isAllDay };
  if (!first) throw new UserError('Give "start".');
  const last = end ? readTime(end, zone) : undefined;
  if (last && last.isDay !== first.isDay)
    throw new UserError('"start" and "end" must both be dates, or both be times.');
  const usualMs = old?.isAllDay === first.isDay ? old.endMs - old.startMs : first.isDay ? DAY_MS : HOUR_MS;
  const endMs = first.isDay
    ? midnightAfter(last?.atMs ?? first.atMs, last ? 1 : Math.round(usualMs / DAY_MS), zone)
    : (last?.atMs ?? first.atMs + usualMs);
  if (last && endMs <= first.atMs) throw new UserError('"end" must be after "start".');
  return { startMs: first.atMs, endMs, isAllDay: first.isDay };
}

/** An event keeps its own zone. */
function setSpan(event: Component, { startMs, endMs, isAllDay }: Span, times: Times): void {
  const own = event.get("DTSTART");
  const wasAllDay = own && times.read(own).isDay;
  // Whole days are marked as free, which an appointment is not.
  if (wasAllDay && !isAllDay) event.remove("TRANSP");
  const model = isAllDay ? AS_DAY : own && !wasAllDay ? own : inUtc(0);
  event.remove("DURATION").set("DTSTART", times.writeLike(model, startMs)).set("DTEND", times.writeLike(model, endMs));
}

function setTexts(event: Component, input: Input): void {
  for (const [key, name] of Object.entries(TEXTS)) {
    const text = input[key as keyof typeof TEXTS];
    if (text) event.setText(name, text);
  }
}

const sequenceOf = (event: Component): number => Number(event.text("SEQUENCE")) || 0;

/** Other programs ignore a change whose number has not grown. */
function touch(event: Component, step = 1): void {
  const sequence = { value: String(sequenceOf(event) + step) };
  event.set("SEQUENCE", sequence).set("DTSTAMP", inUtc(Date.now())).set("LAST-MODIFIED", inUtc(Date.now()));
}

/** An earlier text of a file, with its events numbered past all those that it replaces. */
export function reissued(text: string, replaced: Component[]): string {
  const file = parseCalendar(text);
  const lead = Math.max(0, ...replaced.map(sequenceOf)) - Math.min(...file.events.map(sequenceOf));
  for (const event of file.events) touch(event, Math.max(lead, 0) + 1);
  return String(file);
}

function ruleFrom(written: string, { startMs, isAllDay }: Span, zone: Zone): string {
  // The end of a rule must be a date for whole days, and otherwise a time in UTC.
  const rule = written
    .toUpperCase()
    .replace(/^RRULE:/, "")
    .replace(/UNTIL=(\d{4})-?(\d\d)-?(\d\d)[^;]*/, (whole, year, month, day) => {
      if (isAllDay) return `UNTIL=${year}${month}${day}`;
      return whole.endsWith("Z") ? whole : `UNTIL=${inUtc(readTime(`${year}-${month}-${day} 23:59`, zone).atMs).value}`;
    });
  const wall = toWall(startMs, zone);
  try {
    if (!RULE.test(rule)) throw new Error("write it as in FREQ=WEEKLY;BYDAY=MO,TH;COUNT=10");
    if (repeat(rule, { wall, zone, isDay: isAllDay }, wall, wall).length === 0)
      throw new Error('"start" must be its first date');
  } catch (error) {
    throw new UserError(`"repeat" cannot be used: ${messageOf(error)}.`);
  }
  return rule;
}

export function newEvent(uid: string, input: Input, timezone: string): Edited {
  if (!input.title) throw new UserError('Give "title".');
  const zone = zoneNamed(timezone);
  const span = spanFrom(input, zone);
  const event = new Component("VEVENT").add("UID", { value: uid }).add("DTSTAMP", inUtc(Date.now()));
  const file = new Component("VCALENDAR", [], [event])
    .add("VERSION", { value: "2.0" })
    .add("PRODID", { value: "-//Limpet//EN" });
  if (input.repeat) event.add("RRULE", { value: ruleFrom(input.repeat, span, zone) });
  if (input.repeat && !span.isAllDay) {
    // In UTC it would shift by an hour when the clocks change.
    event.add("DTSTART", { params: `;TZID=${timezone}`, value: compact(0) });
    file.parts.unshift(defineZone(timezone, span.startMs));
  }
  if (span.isAllDay) event.add("TRANSP", { value: "TRANSPARENT" });
  setSpan(event, span, new Times(file, zone));
  setTexts(event, input);
  return { text: String(file), title: input.title, span };
}

/** Moves every date to another time of day. The dates that were left out or changed stay so. */
function moveSeries(series: Series, master: Component, old: Span, span: Span): void {
  const { times } = series;
  const model = startOf(master);
  const { zone, wall } = times.read(model);
  const [from, to] = [toWall(old.startMs, zone), toWall(span.startMs, zone)];
  if (startOfDay(from) !== startOfDay(to) || old.isAllDay !== span.isAllDay)
    throw new UserError("A whole series can only move to another time of the same day. Remove it and add a new one.");
  const shift = startOfDay(wall) + to - startOfDay(to) - wall;
  const shifted = (key: number): number => fromWall(toWall(key, zone) + shift, zone);
  for (const name of ["EXDATE", "RDATE"]) {
    const keys = master.all(name).flatMap((each) => each.value.split(",").map((value) => series.keyOf(each, value)));
    master.remove(name);
    for (const key of keys) master.add(name, times.writeLike(model, shifted(key)));
  }
  for (const [key, event] of series.exceptions) event.set("RECURRENCE-ID", times.writeLike(model, shifted(key)));
  for (const rule of master.all("RRULE"))
    rule.value = rule.value.replace(/(?<=UNTIL=)\d+T\d+Z?/, (until) => {
      const last = times.read({ ...model, value: until });
      const lastWall = toWall(fromWall(last.wall, last.zone), zone);
      const lastDate = wall + startOfDay(lastWall - wall);
      return inUtc(fromWall(lastDate + shift, zone)).value;
    });
  const startMs = fromWall(wall + shift, zone);
  const length = span.endMs - span.startMs;
  const endMs = span.isAllDay ? fromWall(wall + Math.round(length / DAY_MS) * DAY_MS, zone) : startMs + length;
  setSpan(master, { ...span, startMs, endMs }, times);
}

/** Changes or removes an event. `key` names one date of a series. */
export function editEvent(text: string, key: number | undefined, input: Input, timezone: string): Edited {
  const file = parseCalendar(text);
  const times = new Times(file, zoneNamed(timezone));
  const series = new Series(file.events, times);
  const { master } = series;
  const exception = key === undefined ? undefined : series.exceptions.get(key);
  const event = exception ?? master;
  const exists =
    key === undefined ? !series.repeats : exception || series.between(key, key + 1).some((each) => each.key === key);
  if (!event || !exists) throw new UserError("That date is not in the calendar. List the events again for its id.");
  const title = input.title || event.text("SUMMARY");
  const old = series.spanOf(event, exception ? undefined : key);
  const isWhole = !series.repeats || input.series;

  if (input.action === "remove") {
    file.parts = file.parts.filter((part) => part !== exception);
    if (isWhole || file.events.length === 0 || key === undefined) return { text: null, title, span: old };
    if (master) touch(master.add("EXDATE", times.writeLike(startOf(master), key)));
    return { text: String(file), title, span: old };
  }

  if (input.repeat) throw new UserError("How an event repeats cannot be changed. Remove it and add a new one.");
  const isMoved = Boolean(input.start || input.end);
  if (!isMoved && !input.title && !input.location && !input.notes) throw new UserError("Give what is to change.");
  const span = spanFrom(input, times.home, old);
  let changed = [event];
  if (series.repeats && isWhole && master) {
    if (isMoved && exception) throw new UserError("That date differs from its series. Use the id of a regular one.");
    if (isMoved) moveSeries(series, master, old, span);
    changed = file.events;
  } else if (series.repeats && !exception && key !== undefined) {
    const own = new Component("VEVENT", event.properties, event.parts).remove("RRULE", "RDATE", "EXDATE");
    setSpan(own.add("RECURRENCE-ID", times.writeLike(startOf(event), key)), span, times);
    file.parts.push(own);
    changed = [own];
  } else if (isMoved) setSpan(event, span, times);
  for (const each of changed) {
    setTexts(each, input);
    touch(each);
  }
  return { text: String(file), title, span };
}
