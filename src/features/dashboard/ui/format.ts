import { formatCost, type UsageTotal } from "../../../store/usage.ts";
import { say } from "./messages.ts";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;
const RELATIVE_UP_TO_MS = 7 * UNITS[0][1];

const relative = new Intl.RelativeTimeFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const short = (count: number): string => compact.format(count);
export const whole = (count: number): string => count.toLocaleString("en");
export const percent = (part: number, all: number): string => `${Math.round((100 * part) / (all || 1))}%`;
export const dollars = (usd: number): string => formatCost({ usd, calls: 1, unpricedCalls: 0 });

/** With a `≈` if some calls are estimates and a `+` if some have no price, where there is no room to say so. */
export function shortCost({ usd, calls, unpricedCalls, estimatedCalls }: UsageTotal): string {
  if (calls > 0 && unpricedCalls === calls) return formatCost({ usd, calls, unpricedCalls });
  return `${estimatedCalls > 0 ? "≈" : ""}${dollars(usd)}${unpricedCalls > 0 ? "+" : ""}`;
}

export const fullTime = (atMs: number, timeZone?: string): string =>
  new Date(atMs).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone });

/** Such as `in 20 minutes`, or a date if that is over a week away. */
export function fromNow(atMs: number): string {
  const deltaMs = atMs - Date.now();
  if (Math.abs(deltaMs) > RELATIVE_UP_TO_MS) return new Date(atMs).toLocaleDateString([], { dateStyle: "medium" });
  // Rounded to one of a unit, it could be off by half.
  const unit = UNITS.find(([, ms]) => Math.abs(deltaMs) >= 2 * ms);
  return unit ? relative.format(Math.round(deltaMs / unit[1]), unit[0]) : say.now();
}

/** A link to a place in the dashboard. */
export const link = (...path: (string | number)[]): string => `#/${path.map(encodeURIComponent).join("/")}`;
