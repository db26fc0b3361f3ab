import { DAY_MS } from "../../../base/duration.ts";
import { toPlain } from "../../../base/messages.ts";
import { formatCost, type UsageTotal } from "../../../store/usage.ts";
import { language } from "./language.ts";
import { say } from "./messages.ts";

const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;
const SIZES = ["byte", "kilobyte", "megabyte", "gigabyte"];
const RELATIVE_UP_TO_MS = 7 * DAY_MS;

/** The browser's own way with dates, if it is one of the page's language. */
export const dateLocales = [...navigator.languages.filter((tag) => tag.startsWith(language)), language];

const relative = new Intl.RelativeTimeFormat(language);
const compact = new Intl.NumberFormat(language, { notation: "compact", maximumSignificantDigits: 3 });

export const short = (count: number): string => compact.format(count);
export const whole = (count: number): string => count.toLocaleString(language);
export function size(bytes: number): string {
  const step = Math.min(Math.floor(Math.log10(bytes || 1) / 3), SIZES.length - 1);
  const unitDisplay = step === 0 ? "long" : "short";
  const format = { style: "unit", unit: SIZES[step], unitDisplay, maximumSignificantDigits: 3 } as const;
  return (bytes / 1000 ** step).toLocaleString(language, format);
}
export const percent = (part: number, all: number): string => `${Math.round((100 * part) / (all || 1))}%`;
export const fullCost = (total: Parameters<typeof formatCost>[0]): string => toPlain(formatCost(total), { language });
export const dollars = (usd: number): string => fullCost({ usd, calls: 1, unpricedCalls: 0 });

/** With a `≈` if some calls are estimates and a `+` if some have no price, where there is no room to say so. */
export function shortCost({ usd, calls, unpricedCalls, estimatedCalls }: UsageTotal): string {
  if (calls > 0 && unpricedCalls === calls) return fullCost({ usd, calls, unpricedCalls });
  return `${estimatedCalls > 0 ? "≈" : ""}${dollars(usd)}${unpricedCalls > 0 ? "+" : ""}`;
}

export const fullTime = (atMs: number, timeZone?: string): string =>
  new Date(atMs).toLocaleString(dateLocales, { dateStyle: "medium", timeStyle: "short", timeZone });

/** Such as `in 20 minutes`, or a date if that is over a week away. */
export function fromNow(atMs: number): string {
  const deltaMs = atMs - Date.now();
  if (Math.abs(deltaMs) > RELATIVE_UP_TO_MS)
    return new Date(atMs).toLocaleDateString(dateLocales, { dateStyle: "medium" });
  // At least two of a unit, since "in 1 hour" would also stand for 89 minutes.
  const unit = UNITS.find(([, ms]) => Math.abs(deltaMs) >= 2 * ms);
  return unit ? relative.format(Math.round(deltaMs / unit[1]), unit[0]) : say.now();
}

/** Leaves out the parts that are missing or empty. */
export const dotted = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" · ");

/** A link to a place in the dashboard. */
export const link = (...path: (string | number)[]): string => `#/${path.map(encodeURIComponent).join("/")}`;
