// Between schedules and everyday words.

import { textOf, UserError } from "../../base/errors.ts";
import { asDuration, Message, type Text } from "../../base/messages.ts";
import { formatTime } from "../../base/time.ts";
import { say } from "./messages.ts";
import instructions from "./prompts/schedule.md";
import { EverydayWords, needsBothDays, parseSchedule, type Schedule } from "./schedule.ts";

export async function inWords(schedule: Schedule): Promise<Text> {
  if (schedule.kind === "once") return say.once();
  if (schedule.kind === "every") return say.every({ interval: asDuration(schedule.everyMs) });
  const { default: cronstrue } = await import("cronstrue/i18n.js");
  const { expression } = schedule;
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
