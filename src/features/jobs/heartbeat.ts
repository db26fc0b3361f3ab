import { join } from "node:path";
import { toMs } from "../../base/duration.ts";
import { readText } from "../../base/files.ts";
import { formatTime } from "../../base/time.ts";
import type { Home } from "../../config/home.ts";
import type { Config } from "../../config/schema/index.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import { HEARTBEAT } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { nextSlot, parseSchedule } from "./schedule.ts";

/** As HTML, Markdown's links and Obsidian write them. */
const COMMENT = /<!--[\s\S]*?(-->|$)|(?<=^|\n)(\[[^\]\n]*\]: (#|<>).*|%%[\s\S]*?%%)/g;
const FRONT_MATTER = /^---\n[\w-]+:.*\n(([\w-]+:|[ \t]+- ).*\n)*---/;
/** A heading, a rule, a code fence, or a list item with no words. */
const NO_CHECK = /^(#{1,6}(\s.*)?|[-*_=>\s\u200b]*|```\w*|([-*+]|\d+[.)])\s*(\[[ xX]?\])?)$/;

/** HEARTBEAT.md without its comments, or undefined if it asks for nothing. */
export function readChecks(home: Home): string | undefined {
  const text = (readText(join(home.workspace, "HEARTBEAT.md")) ?? "").replace(COMMENT, "").trim();
  const lines = text
    .replace(FRONT_MATTER, "")
    .replace(/^.+\n=+ *$/gm, "")
    .split("\n");
  return lines.every((line) => NO_CHECK.test(line.trim())) ? undefined : text;
}

/** Makes the heartbeat's job agree with the settings. */
export function syncHeartbeat(jobs: Jobs): void {
  const { heartbeat, timezone } = jobs.app.settings.config;
  const old = jobs.table.get(HEARTBEAT);
  if (toMs(heartbeat.every) === 0) {
    jobs.cancelRuns(HEARTBEAT);
    jobs.table.delete(HEARTBEAT);
    return;
  }
  const nowMs = jobs.app.clock.now();
  const schedule = `every ${heartbeat.every}`;
  const deliver = heartbeat.deliver ? [heartbeat.deliver] : [];
  const spec = { name: HEARTBEAT, schedule, timezone, deliver, skills: [], secrets: [], commands: [] };
  const isSameSchedule = old?.spec.schedule === schedule;
  const anchorMs = isSameSchedule ? old.anchorMs : nowMs;
  // Its slot may have been put off to active hours that are no longer in force.
  const slotMs = nextSlot(parseSchedule(schedule, timezone, anchorMs), nowMs) ?? nowMs;
  const nextRunMs = Math.min(slotMs, (isSameSchedule && old.nextRunMs) || slotMs);
  jobs.table.put({
    origin: TERMINAL_ORIGIN,
    outside: false,
    paused: null,
    state: {},
    plannedMs: nowMs,
    ...old,
    spec,
    anchorMs,
    nextRunMs,
  });
}

/** When the active hours next begin, or undefined if they have. */
export function restsUntilMs({ heartbeat, timezone }: Config, nowMs: number): number | undefined {
  const [start = "", end = ""] = heartbeat.active_hours.split("-").map((time) => time.trim().padStart(5, "0"));
  const now = formatTime(nowMs, timezone).slice(11, 16);
  if (start < end ? start <= now && now < end : start <= now || now < end) return undefined;
  const daily = parseSchedule(`${start.slice(3)} ${start.slice(0, 2)} * * *`, timezone, nowMs);
  return nextSlot(daily, nowMs) ?? undefined;
}
