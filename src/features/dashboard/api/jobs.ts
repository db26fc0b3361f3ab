import * as z from "zod";
import { withOwnSignal } from "../../../base/abort.ts";
import { UserError } from "../../../base/errors.ts";
import { formatTime } from "../../../base/time.ts";
import { timeZone } from "../../../config/schema/values.ts";
import { TERMINAL_ORIGIN } from "../../../store/origin.ts";
import { confirmation, jobJson } from "../../jobs/describe.ts";
import { readChecks } from "../../jobs/heartbeat.ts";
import { foldName, HEARTBEAT, type Job, scheduleOf, versionOf } from "../../jobs/job.ts";
import { fromWords, inWords } from "../../jobs/words.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { id, PAGE_ROWS, pageOf, procedure } from "./procedure.ts";

const name = z.string();
const text = z.string().optional();
const filled = z.string().trim().min(1);
const form = {
  ...{ name: text, prompt: filled.optional(), reminder: filled.optional(), script: text },
  /** That of the job when its form was opened. A new job has none. */
  version: text,
  /** An edit leaves it out to keep it, since `in 20m` would count from now. */
  schedule: filled.max(200).optional(),
  timezone: timeZone.optional(),
  deliver: z.array(z.string()).optional(),
};

const isOwnRun = (job: Job | undefined, runId: number): boolean => !!job && runId > (job.afterRunId ?? 0);

/** A one-off shows when it is due, and not the `in 20m` that it was made with. */
function shownSchedule(job: Job): string {
  const schedule = scheduleOf(job);
  return schedule.kind === "once" ? formatTime(schedule.atMs, job.spec.timezone).slice(0, 16) : job.spec.schedule;
}

export function jobsApi({ settings, jobs, agent, gateway }: DashboardContext) {
  const describe = async (job: Job) => ({
    ...jobJson(job, jobs),
    /** Empty for a job that follows the first owner. */
    addresses: job.spec.deliver,
    inWords: await inWords(scheduleOf(job)),
    shownSchedule: shownSchedule(job),
    version: versionOf(job),
    isUndelivered: jobs.runs
      .history({ job: job.spec.name, limit: 1 })
      .some(({ deliveries }) => deliveries.some(({ status }) => status === "failed")),
    isFinished: job.nextRunMs === null,
    isHeartbeat: job.spec.name === HEARTBEAT,
  });

  return {
    // Paged by position: jobs.max bounds the list, and its order changes with each run.
    jobs: procedure({ cursor: id.default(0) }, async ({ cursor }) => {
      const { items, next } = pageOf(jobs.table.list(PAGE_ROWS, cursor), () => cursor + PAGE_ROWS);
      const heartbeat = next || !readChecks(settings.home) ? undefined : jobs.table.get(HEARTBEAT);
      return { items: await Promise.all(items.concat(heartbeat ?? []).map(describe)), next };
    }),
    job: procedure({ name }, ({ name }) => describe(jobs.require(name))),
    runs: procedure({ name: name.optional(), cursor: id.optional() }, ({ name, cursor }) =>
      pageOf(
        jobs.runs
          .history({ job: name, beforeId: cursor, limit: PAGE_ROWS })
          .map(({ payload: _, ...run }) => ({ ...run, hasJob: isOwnRun(jobs.table.get(run.job), run.id) })),
        (last) => last.id,
      ),
    ),
    saveJob: procedure(
      form,
      async ({ version, schedule: words, timezone = settings.config.timezone, ...rest }, hangUp) => {
        const mask = settings.secrets.findMask(JSON.stringify(rest));
        if (mask) throw new UserError(say.maskInJob({ mask }));
        const ask = (prompt: string): Promise<string> =>
          withOwnSignal(gateway.signal, (signal, abort) => {
            hangUp.throwIfAborted();
            hangUp.addEventListener("abort", () => abort(hangUp.reason));
            return agent.ask(prompt, { origin: TERMINAL_ORIGIN, signal });
          });
        const input = { ...rest, timezone, schedule: words && (await fromWords(words, timezone, Date.now(), ask)) };
        const namesake = version || foldName(input.name ?? "") === HEARTBEAT ? undefined : jobs.live(input.name);
        if (namesake) throw new UserError(say.jobExists({ name: namesake.spec.name }));
        const job = version ? jobs.edit(input, version) : jobs.create(input).job;
        return { name: job.spec.name, report: await confirmation(!version, job, jobs) };
      },
    ),
    controlJob: procedure(
      { name, verb: z.enum(["runNow", "pause", "resume", "remove"]) },
      ({ name, verb }) => void jobs[verb](name),
    ),
    stopJob: procedure({ name }, ({ name }) => {
      jobs.cancelRuns(name);
      jobs.emit("changed");
    }),
  };
}
