const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const UNIT_NAMES = { d: "day", h: "hour", m: "minute", s: "second" };
const PART = /(\d+(?:\.\d+)?) ?(ms|[smhd])/g;

export const DURATION = /^(?:\d+(?:\.\d+)? ?(?:ms|[smhd]) ?)+$/;
export const DAY_MS = UNIT_MS.d;
export const HOUR_MS = UNIT_MS.h;
export const MINUTE_MS = 60_000;
/** A timer set for longer than this fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Reads text that matches `DURATION`, such as `90s` or `1h30m`. */
export function toMs(duration: string): number {
  const parts = [...duration.matchAll(PART)];
  return Math.round(parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_MS[unit as "s"], 0));
}

export const toTimerMs = (duration: string): number => Math.min(toMs(duration), LONGEST_TIMER_MS);

/** The two largest units, such as `1h 30m`. */
export function formatDuration(ms: number, language = "en"): string {
  // The narrow forms of Japanese are the English letters.
  const unitDisplay = language === "en" ? "narrow" : "short";
  const spell = (count: number, unit: string): string =>
    count.toLocaleString(language, { style: "unit", unit, unitDisplay, useGrouping: false });
  const parts: string[] = [];
  let rest = Math.round(ms / 1000) * 1000;
  for (const [unit, name] of Object.entries(UNIT_NAMES)) {
    const size = UNIT_MS[unit as "s"];
    if (rest >= size) parts.push(spell(Math.floor(rest / size), name));
    rest %= size;
  }
  return parts.slice(0, 2).join(" ") || spell(0, "second");
}
