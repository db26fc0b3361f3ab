// What is on, and when nothing is, over all calendars.

import { withDeadline } from "../../base/abort.ts";
import { DAY_MS } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { toPlain } from "../../base/messages.ts";
import { firstFew, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { readInWorker } from "../../base/workers.ts";
import { fromWall, midnightAfter, readTime, startOfDay, toWall, zoneNamed } from "../../base/zones.ts";
import type { Config } from "../../config/schema/index.ts";
import type { Input } from "./input.ts";
import { say } from "./messages.ts";
import type { Found, Occurrence, Question, Span } from "./series.ts";
import { CalDav, fetchLink } from "./server.ts";

const MOST_DAYS = 400;
const MOST_SHOWN = 200;
const ANSWER_SECONDS = 30;
const NOTE_CHARS = 300;

type Entry = Occurrence & { calendar: string; id?: string };

export function spanText({ startMs, endMs, isAllDay }: Span, timezone: string, language = "en"): string {
  const [start = "", end = ""] = [startMs, isAllDay ? endMs - 1 : endMs].map((atMs) =>
    formatTime(atMs, timezone, language),
  );
  const day = (time: string): string => `${time.slice(17)} ${time.slice(0, 10)}`;
  const isOneDay = day(start) === day(end);
  const moment = (time: string): string => (isAllDay ? day(time) : `${day(time)} ${time.slice(11, 16)}`);
  if (isOneDay && !isAllDay) return `${moment(start)}-${end.slice(11, 16)}`;
  const span = isOneDay ? day(start) : say.fromTo({ from: moment(start), to: moment(end) });
  return toPlain(isAllDay ? say.allDay({ days: span }) : span, { language });
}

function rangeOf({ start, end }: Input, timezone: string): Span {
  const zone = zoneNamed(timezone);
  const startMs = start ? readTime(start, zone).atMs : midnightAfter(Date.now(), 0, zone);
  const last = end ? readTime(end, zone) : { atMs: midnightAfter(startMs, 6, zone), isDay: true };
  const endMs = last.isDay ? midnightAfter(last.atMs, 1, zone) : last.atMs;
  if (endMs <= startMs) throw new UserError('"end" must be after "start".');
  if (endMs - startMs > MOST_DAYS * DAY_MS) throw new UserError(`Ask for at most ${MOST_DAYS} days at once.`);
  return { startMs, endMs, isAllDay: false };
}

/** A calendar that fails does not hide the others, and is never passed off as empty. */
async function gather(
  { calendar: settings, timezone }: Config,
  range: Span,
  only: string | undefined,
  signal: AbortSignal,
) {
  const problems: string[] = [];
  const overdue = () => new UserError(`There was no answer within ${ANSWER_SECONDS} seconds.`);
  const read = <Item>(name: string, work: (signal: AbortSignal) => Promise<Item[]>): Promise<Item[]> =>
    withDeadline(signal, ANSWER_SECONDS * 1000, overdue, work).catch((error: unknown) => {
      signal.throwIfAborted();
      problems.push(shorten(`${name} could not be read: ${messageOf(error)}`, NOTE_CHARS));
      return [];
    });
  const calendars = await read("The CalDAV account", (own) => new CalDav(settings, own).calendars());
  const sources: { name: string; files(signal: AbortSignal): Promise<{ id?: string; text: string }[]> }[] = [
    // A server judges whole days and times without a zone by a zone of its own.
    ...calendars.map((each) => ({
      name: each.name,
      files: (own: AbortSignal) =>
        new CalDav(settings, own).files(each, range.startMs - 2 * DAY_MS, range.endMs + 2 * DAY_MS),
    })),
    ...Object.entries(settings.links).map(([name, { secret_url }]) => ({
      name,
      files: async (own: AbortSignal) => [{ text: await fetchLink(secret_url, own) }],
    })),
  ];
  const names = sources.map(({ name }) => name).join(", ");
  const chosen = sources.filter(({ name }) => !only || name.toLowerCase() === only.toLowerCase());
  if (chosen.length === 0) throw new UserError(problems[0] ?? `There is no calendar "${only}". There are: ${names}.`);
  const fetching = chosen.map(async ({ name, files }) =>
    (await read(`The calendar ${name}`, files)).map((file) => ({ ...file, calendar: name })),
  );
  const files = (await Promise.all(fetching)).flat();
  const question: Question = {
    ...{ files: files.map(({ text }) => text), fromMs: range.startMs, toMs: range.endMs, timezone },
    own: settings.user ? [settings.user.toLowerCase()] : [],
  };
  const found: Found[] = files.length > 0 ? JSON.parse(await readInWorker("calendar-worker", question, signal)) : [];
  const entries = files.flatMap(({ id, calendar }, at): Entry[] => {
    problems.push(...(found[at]?.problems ?? []).map((problem) => shorten(`${calendar}: ${problem}`, NOTE_CHARS)));
    const idOf = ({ key }: Occurrence) => (id && key !== undefined ? `${id}#${key / 1000}` : id);
    return (found[at]?.occurrences ?? []).map((each) => ({ ...each, calendar, id: idOf(each) }));
  });
  return { entries: entries.sort((a, b) => a.startMs - b.startMs), problems, names };
}

function lineOf(entry: Entry, timezone: string): string {
  const { title, location, people, notes, calendar, key, id, isDeclined } = entry;
  const about = [title, location && `at ${location}`, people.length > 0 && `with ${firstFew(people)}`, notes];
  const marks = [calendar, key !== undefined && "repeats", isDeclined && "declined", id ? `id ${id}` : "read only"];
  return [spanText(entry, timezone), ...about.map((text) => text && shorten(text, NOTE_CHARS)), ...marks]
    .filter(Boolean)
    .join(" | ");
}

function freeSpans(entries: Entry[], range: Span, { hours, minutes }: Input, timezone: string): Span[] {
  const zone = zoneNamed(timezone);
  const [opens = 0, closes = 0] = (hours || "09:00-18:00").split("-").map((time) => Date.parse(`1970-01-01T${time}Z`));
  if (!(opens < closes)) throw new UserError('"hours" must be within one day, such as 09:00-18:00.');
  const free: Span[] = [];
  for (let day = startOfDay(toWall(range.startMs, zone)); fromWall(day, zone) < range.endMs; day += DAY_MS) {
    let startMs = Math.max(fromWall(day + opens, zone), range.startMs, Date.now());
    const closesMs = Math.min(fromWall(day + closes, zone), range.endMs);
    const busy = entries.filter((each) => each.isBusy && each.startMs < Math.min(closesMs, each.endMs));
    for (const next of [...busy, { startMs: closesMs, endMs: closesMs }]) {
      if (next.startMs - startMs >= (minutes ?? 30) * 60_000)
        free.push({ startMs, endMs: next.startMs, isAllDay: false });
      startMs = Math.max(startMs, next.endMs);
    }
  }
  return free;
}

export async function agenda(config: Config, input: Input, signal: AbortSignal): Promise<string> {
  const { timezone } = config;
  const range = rangeOf(input, timezone);
  const { entries, problems, names } = await gather(config, range, input.calendar, signal);
  const words = input.query?.toLowerCase() ?? "";
  const lines =
    input.action === "free"
      ? [
          ...freeSpans(entries, range, input, timezone).map((span) => `Free: ${spanText(span, timezone)}`),
          ...entries.filter(({ isAllDay }) => isAllDay).map((entry) => lineOf(entry, timezone)),
        ]
      : entries
          .filter(({ title, location, notes, people }) =>
            [title, location, notes, people].join().toLowerCase().includes(words),
          )
          .map((entry) => lineOf(entry, timezone));
  return [
    `${spanText(range, timezone)}, in ${timezone}. Calendars: ${names}.`,
    ...(problems.length > 0 ? [`This is incomplete, so tell the owner. ${firstFew(problems)}`] : []),
    ...(lines.length > 0
      ? lines.slice(0, MOST_SHOWN)
      : [input.action === "free" ? "No free time." : "No events found."]),
    ...(lines.length > MOST_SHOWN ? [`And ${lines.length - MOST_SHOWN} more. Ask for fewer days.`] : []),
  ].join("\n");
}
