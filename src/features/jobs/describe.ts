// Jobs and runs as people and scripts read them.
import { isPrivate } from "../../access/policy.ts";
import { oneLine, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { addressesOf } from "./destinations.ts";
import { type Job, kindOf, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { PastRun } from "./runs.ts";
import { slotsFrom } from "./schedule.ts";
import { inWords } from "./words.ts";

const TASK_CHARS = 80;
const MINUTE_MS = 60_000;

export const NO_GATEWAY = "No gateway is running, and jobs wait for one. `limpet gateway` starts it.";

const WORK = {
  reminder: "sends its text as it is, without a model",
  script: "sends its script's output, without a model",
  gated: "runs its script, and the model only when the output is new",
  prompt: "runs its prompt",
};

const toIso = (atMs: number | null): string | null => (atMs === null ? null : new Date(atMs).toISOString());

/** What whoever has just made or changed a job should check. */
export async function confirmation(verb: string, job: Job, jobs: Jobs): Promise<string> {
  const { name, timezone, commands, secrets, prompt } = job.spec;
  const schedule = scheduleOf(job);
  const audience = isPrivate(jobs.audienceOf(job))
    ? "Its audience is the owners, so it may use their private memory."
    : "Others can read its reports, so it runs without private memory and history.";
  return [
    `${verb} job "${name}". It ${WORK[kindOf(job.spec)]}.`,
    `Schedule: ${await inWords(schedule)}, time zone ${timezone}`,
    job.paused
      ? `It is paused (${job.paused}) until it is resumed.`
      : `Next: ${formatSlots(slotsFrom(schedule, job.nextRunMs, 3), timezone) || "none"}`,
    `Delivers to: ${addressesOf(job, jobs.app).join(", ")}`,
    commands.length > 0 && `May run without asking: ${commands.join("; ")}`,
    secrets.length > 0 && `Secrets: ${secrets.join(", ")}`,
    prompt && audience,
  ]
    .filter(Boolean)
    .join("\n");
}

function formatSlots(slots: number[], timezone: string): string {
  const [first = 0, second = Number.POSITIVE_INFINITY] = slots;
  const seconds = (atMs: number): string => (second - first < MINUTE_MS ? `${toIso(atMs)?.slice(16, 19)} ` : " ");
  return slots.map((atMs) => formatTime(atMs, timezone).replace(/ (?=\w+$)/, seconds(atMs))).join(", ");
}

export function nextRunOf({ paused, nextRunMs, spec }: Job): string {
  if (paused) return `paused (${paused})`;
  return nextRunMs === null ? "done" : `next ${formatTime(nextRunMs, spec.timezone)} ${spec.timezone}`;
}

export function jobLine(job: Job, jobs: Jobs): string {
  const { name, schedule, prompt, reminder, script } = job.spec;
  const task = jobs.app.settings.secrets.mask(prompt ?? reminder ?? script ?? "");
  const [last] = jobs.runs.history({ job: name, limit: 1 });
  return [
    `${name}: ${schedule}`,
    nextRunOf(job),
    `to ${addressesOf(job, jobs.app).join(", ")}`,
    ...(last ? [`last run ${last.status}`] : []),
    `${kindOf(job.spec)}: ${shorten(task, TASK_CHARS)}`,
  ].join("; ");
}

export function jobJson(job: Job, jobs: Jobs) {
  return {
    ...job.spec,
    kind: kindOf(job.spec),
    deliver: addressesOf(job, jobs.app).join(","),
    next_run: job.paused ? null : toIso(job.nextRunMs),
    paused: job.paused !== null,
    pause_reason: job.paused,
    last_status: jobs.runs.history({ job: job.spec.name, limit: 1 })[0]?.status ?? null,
    created_by: job.origin.person,
  };
}

export function runLine(run: PastRun, timezone: string): string {
  const marks = [run.late ? "late" : "", run.cause === "slot" ? "" : run.cause].filter(Boolean);
  return [
    `${formatTime(run.startedMs ?? run.claimedMs, timezone)} ${run.job}: ${[run.status, ...marks].join(", ")}`,
    ...run.deliveries.map(({ to, status, error }) => `delivery to ${to} ${status}${error ? ` (${error})` : ""}`),
    ...(run.problem ? [oneLine(run.problem)] : []),
  ].join("; ");
}

export function runJson(run: PastRun) {
  const { id, job, status, cause, report, problem, deliveries } = run;
  const times = { slot: toIso(run.slotMs), started: toIso(run.startedMs), ended: toIso(run.endedMs) };
  return {
    id,
    job,
    status,
    cause,
    late: run.late === 1,
    ...times,
    report,
    problem,
    deliveries,
    session: run.sessionId,
  };
}
