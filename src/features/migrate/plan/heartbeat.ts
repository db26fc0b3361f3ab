// A heartbeat task with its own time window costs a model call on every beat, and is missed if none falls inside it.

import { parse } from "yaml";
import { refuseHugeYaml } from "../../../config/yaml-limits.ts";
import { type Block, Page, wordsOf } from "../../memory/page.ts";
import { listAt, textAt } from "../loose.ts";
import type { OldHome, OldJob } from "../old-home.ts";

const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const DAY = String.raw`\b(sun|mon|tue|wed|thu|fri|sat)(?:days?|s|sdays?|nesdays?|rs|rsdays?|urdays?)?\b(?!['’]s)`;
const DAY_RANGE = new RegExp(String.raw`${DAY}(?:\s*(?:-|–|to|through)\s*${DAY})?`, "gi");
const TIME = String.raw`\d{1,2}(?::\d\d)?\s?[ap]m\b|\d{1,2}:\d\d`;
const WINDOW = new RegExp(String.raw`\b(${TIME})\s*(?:-|–|to|and|until)\s*(${TIME})|\bat (${TIME})`, "gi");
const DAILY = /\b(daily|(every|each) day)\b/i;
const REPEATS = /\b(only|every|each|daily|week(day|end)s?|\w+days)\b/i;
/** The window is then not when to act, or cron cannot say what is meant. */
const UNCLEAR =
  /\b(other|first|last|\d+(st|nd|rd|th)) (\w+day|week|of)\b|\b(month(ly)?|except|unless|outside|quiet|every \d+|UTC|GMT|[ECMP][SD]?T|CES?T)\b|\w\/[A-Z]/;
const NEGATED = /\b(not|never|no|don['’]t|skip|avoid)\b[^.\n]*$/i;
/** The words of a line that says when, and not what. */
const FILLER =
  /\b(only|on|from|between|and|every|each|day|daily|week(day|end)s?|run|do|this|when|time|window|schedule)\b/gi;
const TASK_LIST = /^tasks:[ \t]*\n(?:(?:[ \t-].*)?(?:\n|$))+/m;
const LONGEST_SINGLE_MINUTES = 120;

export interface Heartbeat {
  /** The list, less the tasks that `isMoved`. */
  without(isMoved: (job: OldJob) => boolean): string | undefined;
  jobs: OldJob[];
}

function minutesOf(time: string): number {
  const [, hour, minute = 0, half] = /(\d+)(?::(\d+))?\s?([ap])?/.exec(time.toLowerCase()) ?? [];
  return (half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : Number(hour)) * 60 + Number(minute);
}

function daysIn(text: string): number[] {
  const numberOf = (day = ""): number => DAYS.indexOf(day.toLowerCase());
  // In lower case, "sun" and "sat" are other words.
  const ranges = [...text.matchAll(DAY_RANGE)].filter(([words]) => !/^(sun|sat|wed)$/.test(words));
  const days = ranges.flatMap(([, first, last = first]) =>
    Array.from({ length: ((numberOf(last) - numberOf(first) + 7) % 7) + 1 }, (_, step) => (numberOf(first) + step) % 7),
  );
  if (/\bweekdays?\b/i.test(text)) days.push(1, 2, 3, 4, 5);
  if (/\bweekends\b|\b(on|at|every) (the )?weekend\b/i.test(text)) days.push(6, 0);
  return days;
}

/** The cron expression for a task's own window: once at its start, or hourly through a long one. */
export function windowOf(task: string): string | undefined {
  const [window, ...others] = task.matchAll(WINDOW);
  if (!window || others.length > 0 || UNCLEAR.test(task) || NEGATED.test(task.slice(0, window.index))) return undefined;
  const [, from, to, exactly] = window;
  const sentence =
    task
      .slice(0, window.index)
      .split(/[.:]\s/)
      .at(-1) + (task.slice(window.index).split(/[.:]\s/)[0] ?? "");
  const near = daysIn(sentence);
  const days = DAILY.test(sentence) ? [] : near.length > 0 ? near : daysIn(task);
  const leads = /^\W*((from|between|at) )?$/i.test(task.slice(0, window.index));
  // Else it may be the time of something to look out for.
  if (!leads && !REPEATS.test(sentence) && (exactly || days.length === 0)) return undefined;
  const [start, end] = [minutesOf(from ?? exactly ?? ""), minutesOf(to ?? exactly ?? "")];
  if (end < start || start >= 24 * 60 || end > 24 * 60) return undefined;
  const hour = Math.floor(start / 60);
  const isOnce = end - start <= LONGEST_SINGLE_MINUTES || /\bonce\b/i.test(task);
  const hours = isOnce ? hour : `${hour}-${hour + Math.ceil((end - start) / 60) - 1}`;
  return `${start % 60} ${hours} * * ${[...new Set(days)].sort().join(",") || "*"}`;
}

const bare = (text: string): string => text.replace(WINDOW, "").replace(DAY_RANGE, "").replace(FILLER, "");

/** From the first line that says more than when. */
function nameFor(prompt: string): string {
  const lines = bare(prompt).toLowerCase().split("\n");
  const words = lines.map((line) => line.match(/\p{L}{2,12}/gu)).find(Boolean) ?? ["check"];
  return words.slice(0, 3).join("-");
}

export function splitHeartbeat(heartbeat: OldHome["heartbeat"]): Heartbeat {
  const { checks = "", isOff, deliver } = heartbeat ?? {};
  const toJob = (schedule: string, prompt: string, name?: string): OldJob => ({
    name: name ?? nameFor(prompt),
    ...{ schedule, prompt, paused: isOff, deliver: deliver ? [deliver] : [], doubts: [] },
  });
  const listed = readTaskList(checks).map((task) => {
    const [prompt = "", interval] = [textAt(task, "prompt"), textAt(task, "interval")];
    // As in `heartbeat.every`, a bare number is minutes.
    const every = interval && `every ${interval.replace(/^\d+$/, "$&m")}`;
    return toJob(windowOf(prompt) ?? every ?? "", prompt, textAt(task, "name"));
  });
  const rest = listed.length > 0 ? checks.replace(TASK_LIST, "") : checks;

  const page = new Page(rest);
  const timed = new Map<OldJob, Block[]>();
  for (const blocks of tasksOf(page)) {
    const prompt = blocks.map(({ markdown }) => (blocks.length > 1 ? markdown : wordsOf(markdown))).join("\n");
    const schedule = windowOf(prompt);
    if (schedule) timed.set(toJob(schedule, prompt.replace(/^\[[ x]\] /, "")), blocks);
  }
  return {
    jobs: [...listed.filter(({ schedule }) => schedule), ...timed.keys()],
    without(isMoved) {
      for (const [job, blocks] of timed) if (isMoved(job)) for (const block of blocks) page.remove(block);
      const stayed = listed.filter((job) => !isMoved(job)).map(({ prompt }) => `- ${prompt}\n`);
      return [page.text, ...stayed].join("");
    },
  };
}

/** OpenClaw's older checklists may hold YAML. */
function readTaskList(checks: string): unknown[] {
  try {
    const list = TASK_LIST.exec(checks)?.[0] ?? "";
    refuseHugeYaml("HEARTBEAT.md", list);
    return listAt(parse(list, { uniqueKeys: false }), "tasks").filter((task) => textAt(task, "prompt"));
  } catch {
    return [];
  }
}

/** Each item is a task, but a window in a heading or on a line of its own holds for its whole section. */
function tasksOf(page: Page): Block[][] {
  const sections: Block[][] = [];
  for (const block of page.blocks.filter(({ kind }) => kind !== "other")) {
    if (block.kind === "heading" || sections.length === 0) sections.push([]);
    sections.at(-1)?.push(block);
  }
  const setsTime = ({ kind, markdown }: Block): boolean =>
    markdown.search(WINDOW) >= 0 && (kind === "heading" || !/\p{L}/u.test(bare(markdown)));
  return sections.flatMap((blocks) =>
    blocks.some(setsTime) ? [blocks] : blocks.filter(({ kind }) => kind === "entry").map((block) => [block]),
  );
}
