// Jobs and runs as people and scripts read them.

import { isPrivate } from "../../access/policy.ts";
import { MINUTE_MS } from "../../base/duration.ts";
import { asTime, asZone, fromStored, joined, Message } from "../../base/messages.ts";
import { oneLine, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { addressesOf, type Job, kindOf, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import type { PastRun } from "./runs.ts";
import { slotsFrom } from "./schedule.ts";
import { inWords } from "./words.ts";

const TASK_CHARS = 80;

const toIso = (atMs: number | null): string | null => (atMs === null ? null : new Date(atMs).toISOString());

/** What whoever has just made or changed a job should check. */
export async function confirmation(isNew: boolean, job: Job, jobs: Jobs): Promise<Message> {
  const { name, timezone, commands, secrets, prompt } = job.spec;
  const schedule = scheduleOf(job);
  const slots = slotsFrom(schedule, job.nextRunMs, 3);
  const times = new Message(({ language }) => formatSlots(slots, timezone, language));
  const next = slots.length > 0 ? say.nextRuns({ times }) : say.noNextRun();
  return joined([
    say.saved({ isNew, name, kind: kindOf(job.spec) }),
    say.schedule({ schedule: await inWords(schedule), timezone }),
    job.paused ? say.pausedUntilResumed({ reason: fromStored(job.paused) }) : next,
    say.deliversTo({ addresses: addressesOf(job, jobs.app).join(", ") }),
    commands.length > 0 && say.mayRun({ commands: commands.join("; ") }),
    secrets.length > 0 && say.secrets({ names: secrets.join(", ") }),
    prompt && (isPrivate(jobs.audienceOf(job)) ? say.privateAudience() : say.sharedAudience()),
  ]);
}

function formatSlots(slots: number[], timezone: string, language: string): string {
  const [first = 0, second = Number.POSITIVE_INFINITY] = slots;
  const seconds = (atMs: number): string => (second - first < MINUTE_MS ? `${toIso(atMs)?.slice(16, 19)} ` : " ");
  return slots.map((atMs) => formatTime(atMs, timezone, language).replace(/ (?=\S+$)/, seconds(atMs))).join(", ");
}

export function nextRunOf({ paused, nextRunMs, spec: { timezone } }: Job): Message {
  if (paused) return say.statePaused({ reason: fromStored(paused) });
  return nextRunMs === null
    ? say.stateDone()
    : say.stateNext({ time: asTime(nextRunMs, timezone), timezone: asZone(timezone) });
}

export function jobLine(job: Job, jobs: Jobs): Message {
  const { name, schedule, prompt, reminder, script } = job.spec;
  const task = jobs.app.settings.secrets.mask(prompt ?? reminder ?? script ?? "");
  const [last] = jobs.runs.history({ job: name, limit: 1 });
  return joined(
    [
      `${name}: ${schedule}`,
      nextRunOf(job),
      say.lineTo({ addresses: addressesOf(job, jobs.app).join(", ") }),
      last && say.lineLastRun({ status: last.status }),
      say.lineTask({ kind: kindOf(job.spec), task: shorten(task, TASK_CHARS) }),
    ],
    "; ",
  );
}

export function jobJson(job: Job, jobs: Jobs) {
  return {
    ...job.spec,
    kind: kindOf(job.spec),
    deliver: addressesOf(job, jobs.app).join(","),
    next_run: job.paused ? null : toIso(job.nextRunMs),
    paused: job.paused !== null,
    pause_reason: job.paused === null ? null : fromStored(job.paused),
    last_status: jobs.runs.history({ job: job.spec.name, limit: 1 })[0]?.status ?? null,
    created_by: job.origin.person,
  };
}

const onOneLine = (text: Message): Message => new Message((style) => oneLine(text.render(style)));

export function runLine(run: PastRun, timezone: string): Message {
  const { job, status, cause } = run;
  return joined(
    [
      say.lineRun({ time: asTime(run.startedMs ?? run.claimedMs, timezone), job, status, isLate: !!run.late, cause }),
      ...run.deliveries.map(({ to, status, error }) =>
        joined([say.lineDelivery({ to, status }), error && joined(["(", error, ")"], "")], " "),
      ),
      run.problem && onOneLine(run.problem),
    ],
    "; ",
  );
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
