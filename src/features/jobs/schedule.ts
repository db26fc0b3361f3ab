// What a schedule's text means. Every function takes the time as an argument.

import { Cron } from "croner";
import { DURATION, toMs } from "../../base/duration.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import { say } from "./messages.ts";

const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;
const CRON_START = /^(@|[\d*,/?-]+ [\d*,/?-]+( |$))/;
const UNIT_WORD = /(?<=\d) ?(?:(s)ec(?:ond)?|(m)in(?:ute)?|(h)(?:ou)?r|(d)ay)s?\b/g;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "sun mon tue wed thu fri sat".split(" ");
const FIELDS: [first: number, last: number, names?: string[]][] = [
  [0, 59],
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12, MONTHS],
  [0, 6, WEEKDAYS],
];
const LONGEST_SPAN_MS = toMs("36500d");

export type Schedule =
  | { kind: "once"; atMs: number }
  | { kind: "every"; everyMs: number; fromMs: number }
  | { kind: "cron"; expression: string; cron: Cron };

/** The text is in none of the forms, though a model may know what it means. */
export class EverydayWords extends UserError {}

/** `in` and `every` count from `anchorMs`. */
export function parseSchedule(written: string, timezone: string, anchorMs: number): Schedule {
  const text = written.trim().replace(/\s+/g, " ");
  const [, word, span = ""] = /^(in |every )?(.*)$/.exec(text.toLowerCase().replace(UNIT_WORD, "$1$2$3$4")) ?? [];
  if (DURATION.test(span)) {
    const ms = toMs(span);
    if (!word) throw new UserError(say.ambiguous({ text, span }));
    if (ms > LONGEST_SPAN_MS) throw new UserError(say.tooFar({ text }));
    if (word === "in ") return { kind: "once", atMs: anchorMs + ms };
    if (ms === 0) throw new UserError(say.noInterval({ text }));
    return { kind: "every", everyMs: ms, fromMs: anchorMs };
  }
  const time = text
    .toUpperCase()
    .replace(/^AT /, "")
    .replace(" ", "T")
    .replace(/T(?=\d:)/, "T0");
  if (ISO_TIME.test(time)) return { kind: "once", atMs: readTime(time, timezone) };
  if (/^\d{4}-\d\d-\d\d$/.test(time)) throw new UserError(say.noTimeOfDay({ text, day: time }));
  if (CRON_START.test(text) && !text.includes(":"))
    return { kind: "cron", expression: text, cron: readCron(text, timezone) };
  throw new EverydayWords(say.notASchedule({ text, forms: say.forms() }));
}

function readTime(time: string, timezone: string): number {
  try {
    const date = new Cron(time, { timezone, allowPast: true }).getOnce();
    if (date) return date.getTime();
  } catch {
    // Reported below: croner's message names only its own parser.
  }
  throw new UserError(say.noSuchTime({ time }));
}

function readCron(expression: string, timezone: string): Cron {
  const fields = expression.split(" ");
  const notCron = (reason: Text) => new UserError(say.notCron({ text: expression, reason, forms: say.forms() }));
  if (!/^@\w+$/.test(expression) && ![5, 6].includes(fields.length))
    throw notCron(say.cronFields({ count: fields.length }));
  try {
    return new Cron(fields.map((field, index) => splitWrapping(field, index - fields.length)).join(" "), {
      timezone,
      sloppyRanges: true,
      domAndDow: needsBothDays(expression),
      // As in crontab, a list of times is fixed times.
      fixedTimeRule: "no-wildcard",
    });
  } catch (error) {
    throw notCron(messageOf(error).replace(/^CronPattern: |\.$/g, ""));
  }
}

/** As in crontab, either day field may match unless one starts with `*`. */
export function needsBothDays(expression: string): boolean {
  const [day, , weekday] = expression.split(" ").slice(-3);
  return [day, weekday].some((field) => field?.startsWith("*"));
}

/** Splits a range that passes its field's end, such as `22-2` or `fri-mon`. `place` counts from the last field. */
function splitWrapping(field: string, place: number): string {
  const [first = 0, last = 0, names = []] = FIELDS.at(place) ?? [];
  const numberOf = (word: string): number => {
    const index = names.indexOf(word.toLowerCase());
    return index < 0 ? Number(word) : first + index;
  };
  return field.replace(/(?<=^|,)(\w+)-(\w+)(?=,|$)/g, (range, from: string, to: string) => {
    const [start, end] = [numberOf(from), numberOf(to)];
    return start > end ? `${start}-${Math.max(start, last)},${first}-${end}` : range;
  });
}

/** The first slot that is strictly later. */
export function nextSlot(schedule: Schedule, afterMs: number): number | null {
  if (schedule.kind === "once") return schedule.atMs > afterMs ? schedule.atMs : null;
  if (schedule.kind === "cron") return schedule.cron.nextRun(new Date(afterMs))?.getTime() ?? null;
  const { fromMs, everyMs } = schedule;
  return fromMs + (Math.max(0, Math.floor((afterMs - fromMs) / everyMs)) + 1) * everyMs;
}

/** `firstMs` and the slots after it, `count` in all if there are so many. */
export function slotsFrom(schedule: Schedule, firstMs: number | null, count: number): number[] {
  const slots: number[] = [];
  for (let atMs = firstMs; atMs !== null && slots.length < count; atMs = nextSlot(schedule, atMs)) slots.push(atMs);
  return slots;
}

/** Of the next hundred slots, which show any pattern of seconds and minutes. Infinite for a one-off. */
export function shortestGapMs(schedule: Schedule, nowMs: number): number {
  const slots = slotsFrom(schedule, nextSlot(schedule, nowMs), 100);
  return Math.min(...slots.slice(1).map((atMs, index) => atMs - (slots[index] ?? 0)));
}
