// The days that a query names, in English, Japanese or Chinese. Times here are wall times (see base/zones.ts).
import { DAY_MS } from "../../base/duration.ts";
import { startOfDay } from "../../base/zones.ts";

/** From the start of one day, up to the start of another. */
export type Span = [from: number, to: number];
type Unit = "day" | "week" | "month" | "year";
type Fields = Record<string, string | undefined>;

/** A date without a year is looked for in this many. */
const YEARS_BACK = 10;
const MOST_DATES = 3;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split(" ");
const HAN_DIGITS = "〇一二三四五六七八九";

const COUNT = "(?:\\d{1,3}|[一二两兩三四五六七八九十]{1,3})";
const YEAR = "(?<year>(?:19|20)\\d\\d)";
const MONTH = `(?<month>${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")}|sept)\\b\\.?`;
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?\\b";
const OF_YEAR = `(?:,? (?:of )?${YEAR}\\b| (?:of )?(?<thisYear>this year)| (?:of )?(?<lastYear>last year))`;

/** The more exact forms come first. A month's name alone may be another word, as "may" is. */
const ON_CALENDAR = [
  `\\b${YEAR}[-/](?<month>\\d\\d?)(?:[-/](?<day>\\d\\d?))?(?!\\d)`,
  `(?:${YEAR} ?年|(?<thisYear>今年)|(?<lastYear>去年|(?<!一)昨年))?[の的 ]?(?<month>${COUNT}) ?月(?: ?(?<day>${COUNT}) ?[日号號])?`,
  `\\b${DAY} (?:of )?${MONTH}${OF_YEAR}?`,
  `\\b${MONTH} (?:the )?${DAY}${OF_YEAR}?`,
  `\\b${MONTH}${OF_YEAR}`,
  `\\b(?:in|during|last|this|early|late|mid|of)[ -]${MONTH}`,
  `\\b(?:in|during|of) ${YEAR}\\b`,
  `${YEAR} ?年`,
].map((source) => new RegExp(source, "g"));

const UNITS: [Unit, string][] = [
  ["day", " days? ago|日前|天前"],
  ["week", " weeks? ago|週間前|(?:周|週|个?星期|個星期)前"],
  ["month", " months? ago|[かヶカケ个個]月前"],
  ["year", " years? ago|年前"],
];
/** A longer name comes before one that it contains. */
const NAMED: [Unit, back: number, string][] = [
  ["day", 3, "大前天"],
  ["day", 2, "day before yesterday|一昨日|おととい|前天"],
  ["day", 1, "yesterday|last night|昨日|きのう|昨夜|昨晩|昨天|昨晚"],
  ["day", 0, "today|this morning|今日|今朝|今天"],
  ["week", 2, "先々週|上上(?:周|週|[个個]?星期)"],
  ["week", 1, "last week(?:end)?|先週|上(?:周|週|[个個]?星期)"],
  ["week", 0, "this week|今週|[这這本](?:周|週|[个個]?星期)"],
  ["month", 2, "先々月|上上[个個]?月"],
  ["month", 1, "last month|先月|上[个個]?月"],
  ["month", 0, "this month|今月|[这這][个個]月|本月"],
  ["year", 2, "一昨年|おととし"],
  ["year", 1, "last year|去年|昨年"],
  ["year", 0, "this year|今年"],
];
const WEEKDAY = new RegExp(
  `\\b(?:last|on) (${WEEKDAYS.join("|")})\\b|([月火水木金土日])曜日?|(?:星期|周)([一二三四五六日])`,
  "g",
);

/** `words` is the query without such as "yesterday", which meant another day when it was said. */
export function datesIn(query: string, now: number): { spans: Span[]; words: string } {
  const today = startOfDay(now);
  const dates: Span[][] = [];
  let words = query.normalize("NFKC").toLowerCase();
  let unread = words;
  const take = (pattern: RegExp, read: (match: RegExpMatchArray) => Span[], isRelative = true): void => {
    for (const match of unread.matchAll(pattern)) {
      dates.push(read(match));
      if (isRelative) words = words.replace(match[0], " ");
    }
    unread = unread.replace(pattern, "\n");
  };
  for (const pattern of ON_CALENDAR) take(pattern, ({ groups = {} }) => onCalendar(groups, today), false);
  for (const [unit, ending] of UNITS) {
    const pattern = new RegExp(`(${COUNT}|\\b(?:a|${NUMBER_WORDS.join("|")}))(?:${ending})`, "g");
    take(pattern, ([, count = ""]) => [back(unit, toNumber(count), today)]);
  }
  for (const [unit, count, names] of NAMED)
    take(new RegExp(`(?<![a-z])(?:${names})(?![a-z])`, "g"), () => [back(unit, count, today)]);
  const latest = ([, english = "", japanese = "?", chinese = "?"]: RegExpMatchArray): Span[] => {
    const day = Math.max(
      WEEKDAYS.indexOf(english),
      "月火水木金土日".indexOf(japanese),
      "一二三四五六日".indexOf(chinese),
    );
    return [back("day", (weekdayOf(today) - day + 7) % 7 || 7, today)];
  };
  take(WEEKDAY, latest, false);
  return { spans: dates.slice(0, MOST_DATES).flat(), words };
}

function onCalendar({ year, thisYear, lastYear, month, day }: Fields, today: number): Span[] {
  const current = new Date(today).getUTCFullYear();
  const named = year ? Number(year) : lastYear ? current - 1 : thisYear && current;
  const years = named ? [named] : Array.from({ length: YEARS_BACK }, (_, count) => current - count);
  if (!month) return years.map((each) => [Date.UTC(each, 0), Date.UTC(each + 1, 0)]);
  const index = (MONTHS.findIndex((name) => name.startsWith(month)) + 1 || toNumber(month)) - 1;
  return years.flatMap((each): Span[] => {
    const from = Date.UTC(each, index, day ? toNumber(day) : 1);
    return new Date(from).getUTCMonth() === index ? [[from, day ? from + DAY_MS : Date.UTC(each, index + 1)]] : [];
  });
}

/** The whole day, week, month or year that lies `count` before the present one. */
function back(unit: Unit, count: number, today: number): Span {
  const date = new Date(today);
  const startOf = {
    day: (ago: number) => today - ago * DAY_MS,
    week: (ago: number) => today - (weekdayOf(today) + 7 * ago) * DAY_MS,
    month: (ago: number) => Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - ago),
    year: (ago: number) => Date.UTC(date.getUTCFullYear() - ago, 0),
  }[unit];
  return [startOf(count), startOf(count - 1)];
}

/** Monday is 0. */
const weekdayOf = (day: number): number => (new Date(day).getUTCDay() + 6) % 7;

/** Reads `23`, `two`, `a` and `二十三`. */
function toNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text);
  if (/^[a-z]/.test(text)) return text === "a" ? 1 : NUMBER_WORDS.indexOf(text);
  const [first = 0, ones] = text.split("十").map((digit) => HAN_DIGITS.indexOf(digit.replace(/[两兩]/, "二")));
  return ones === undefined ? first : (first || 1) * 10 + ones;
}
