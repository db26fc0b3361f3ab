// Between schedules and everyday words.

import { DAY_MS } from "../../base/duration.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { asDuration, Message, type Text } from "../../base/messages.ts";
import { formatTime } from "../../base/time.ts";
import { say } from "./messages.ts";
import instructions from "./prompts/schedule.md";
import { EverydayWords, needsBothDays, parseSchedule, type Schedule } from "./schedule.ts";

const A_SUNDAY_MS = Date.UTC(2023, 0, 1);

export async function inWords(schedule: Schedule): Promise<Text> {
  if (schedule.kind === "once") return say.once();
  if (schedule.kind === "every") return say.every({ interval: asDuration(schedule.everyMs) });
  const { expression } = schedule;
  const usual = usualWords(expression);
  if (usual) return say.cron({ words: usual, restarts: false, expression });
  const { default: cronstrue } = await import("cronstrue/i18n.js");
  try {
    const options = { use24HourTimeFormat: true, logicalAndDayFields: needsBothDays(expression) };
    const english = cronstrue.toString(expression, options);
    const words = new Message(({ language, escape: fitted }) => {
      const { language: base, region } = new Intl.Locale(language).maximize();
      // cronstrue knows these two only by region.
      const locale = ["zh", "pt"].includes(base) ? `${base}_${region}` : base;
      return fitted(language === "en" ? english : cronstrue.toString(expression, { ...options, locale }));
    });
    return say.cron({ words, restarts: restartPeriodOf(expression), expression });
  } catch {
    // croner reads a few forms that cronstrue does not.
    return expression;
  }
}

/** The commonest schedules have words of their own, since cronstrue's translations are stiff. */
function usualWords(expression: string): Message | undefined {
  const [, minute, hour, days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-7])$/.exec(expression) ?? [];
  if (!minute || !hour || !days) return undefined;
  const day = new Message(({ language }) =>
    new Date(A_SUNDAY_MS + Number(days) * DAY_MS).toLocaleDateString(language, { weekday: "long", timeZone: "UTC" }),
  );
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  return say.usualCron({ time, day, days: { "*": "all", "1-5": "working" }[days] ?? "one" });
}

/** A step of 45 minutes starts again each hour, so it is not every 45 minutes. */
function restartPeriodOf(expression: string): "hour" | "day" | false {
  const [minutes = 1, hours = 1] = expression
    .split(" ")
    .slice(-5, -3)
    .map((field) => Number(/^\*\/(\d+)$/.exec(field)?.[1] ?? 1));
  return (60 % minutes > 0 && "hour") || (24 % hours > 0 && "day");
}

/** `words` as a schedule's text. The model is asked only if they are not one already. */
export async function fromWords(
  words: string,
  timezone: string,
  nowMs: number,
  ask: (prompt: string) => Promise<string>,
): Promise<string> {
  const isInForm = (text: string): boolean => {
    try {
      return Boolean(parseSchedule(text, timezone, nowMs));
    } catch (error) {
      if (error instanceof EverydayWords) return false;
      throw error;
    }
  };
  if (isInForm(words)) return words;
  const question = `${instructions}\nIt is now ${formatTime(nowMs, timezone)} in ${timezone}.\nWords: ${words}`;
  const reply = await ask(question).catch((error: unknown) => {
    throw new UserError(say.needsModel({ words, cause: textOf(error), forms: say.forms() }));
  });
  const answer = reply.replace(/```\w*\n|[`"]/g, "").trim();
  if (isInForm(answer)) return answer;
  throw new UserError(say.noScheduleInWords({ words, answer }));
}
