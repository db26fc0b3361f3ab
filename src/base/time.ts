import { DAY_MS, MINUTE_MS } from "./duration.ts";

/** Each keeps its latest answer, since every turn asks for the present minute several times. */
const clocks = new Map<string, { format: Intl.DateTimeFormat; minute: number; text: string }>();

/** Such as `2026-03-14 09:30 Sat`, on the clocks of `timeZone`. */
export function formatTime(atMs: number, timeZone: string, language = "en"): string {
  const minute = Math.floor(atMs / MINUTE_MS);
  const latest = clocks.get(language + timeZone);
  if (latest?.minute === minute) return latest.text;
  const format =
    latest?.format ??
    new Intl.DateTimeFormat(language, {
      calendar: "gregory",
      timeZone,
      hourCycle: "h23",
      weekday: "short",
      year: "numeric",
      month: "2-digit",
      day: "2-digit",
      hour: "2-digit",
      minute: "2-digit",
    });
  const part = Object.fromEntries(format.formatToParts(atMs).map(({ type, value }) => [type, value]));
  const text = `${part.year}-${part.month}-${part.day} ${part.hour}:${part.minute} ${part.weekday}`;
  clocks.set(language + timeZone, { format, minute, text });
  return text;
}

/** Such as `2026-03-14`. */
export const dayOf = (atMs: number, timeZone: string): string => formatTime(atMs, timeZone).slice(0, 10);

/** The calendar day `count` days before `day`, and no earlier than 1970. */
export const daysBefore = (day: string, count: number): string =>
  dayOf(Math.max(0, Date.parse(day) - count * DAY_MS), "UTC");

/** Whether a wait of at most `spanMs` is still on. An end further off was noted by a clock that has since gone back. */
export const isAhead = (untilMs: number, spanMs: number): boolean =>
  untilMs > Date.now() && untilMs <= Date.now() + spanMs;

/** Whether less than `spanMs` lies between then and now, whichever way the clock has gone. */
export const isRecent = (atMs: number, spanMs: number): boolean => Math.abs(Date.now() - atMs) < spanMs;
