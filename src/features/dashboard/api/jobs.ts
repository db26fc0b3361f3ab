import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { timeZone } from "../../../config/schema/values.ts";
import { confirmation, jobJson } from "../../jobs/describe.ts";
import { HEARTBEAT, type Job, scheduleOf } from "../../jobs/job.ts";
import { createFromWords, inWords } from "../../jobs/words.ts";
import type { DashboardContext } from "../context.ts";
import { say } from "../messages.ts";
import { id, PAGE_ROWS, pageOf, procedure } from "./procedure.ts";

const name = z.string();
const text = z.string().optional();
const form = {
  ...{ name: text, prompt: text, reminder: text, script: text },
  isNew: z.boolean(),
  schedule: z.string().trim().min(1, "is missing").max(200),
  timezone: timeZone.optional(),
  deliver: z.array(z.string()).optional(),
};

export function jobsApi({ settings, jobs, agent, gateway }: DashboardContext) {
  const describe = async (job: Job) => ({
    ...jobJson(job, jobs),
    /** Empty for a job that follows the first owner. */
    addresses: job.spec.deliver,
    inWords: await inWords(scheduleOf(job)),
    isHeartbeat: job.spec.name === HEARTBEAT,
  });

  return {
    // Paged by position: jobs.max bounds the list, and its order changes with each run.
    jobs: procedure({ cursor: id.default(0) }, async ({ cursor }) => {
      const { items, next } = pageOf(jobs.table.list(PAGE_ROWS, cursor), () => cursor + PAGE_ROWS);
      const heartbeat = next ? undefined : jobs.table.get(HEARTBEAT);
      return { items: await Promise.all(items.concat(heartbeat ?? []).map(describe)), next };
    }),
    job: procedure({ name }, ({ name }) => describe(jobs.require(name))),
    runs: procedure({ name: name.optional(), cursor: id.optional() }, ({ name, cursor }) =>
      pageOf(
        jobs.runs.history({ job: name, beforeId: cursor, limit: PAGE_ROWS }).map(({ payload: _, ...run }) => run),
        (last) => last.id,
      ),
    ),
    saveJob: procedure(form, async ({ isNew, schedule, timezone = settings.config.timezone, ...rest }) => {
      const input = { ...rest, timezone };
      const old = jobs.live(input.name);
      if (isNew && old) throw new UserError(say.jobExists({ name: old.spec.name }));
      const mask = settings.secrets.findMask(JSON.stringify(input));
      if (mask) throw new UserError(say.maskInJob({ mask }));
      // Given again, a schedule such as `in 20m` would count from now.
      const { job } =
        schedule === old?.spec.schedule
          ? jobs.create(input)
          : await createFromWords(jobs, agent, { ...input, schedule }, gateway.signal);
      return { name: job.spec.name, report: await confirmation(isNew, job, jobs) };
    }),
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
