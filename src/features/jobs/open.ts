import type { App, OpenFeature } from "../../app/feature.ts";
import { toMs } from "../../base/duration.ts";
import { openShell } from "../shell/open.ts";
import { openSkills } from "../skills/open.ts";
import { openTasks } from "../tasks/open.ts";
import { cronCommand } from "./chat.ts";
import { systemClock } from "./clock.ts";
import { nextRunOf } from "./describe.ts";
import { Jobs } from "./jobs.ts";
import { cronjobTool, Requests } from "./requests.ts";
import { holdOverdue } from "./restored.ts";
import { Scheduler } from "./scheduler.ts";
import { JOB_CHANGE, jobApplier } from "./undo.ts";
import { offerToMove, watchZone } from "./zone.ts";

const JOBS_IN_STATUS = 3;
const KEPT_MS = toMs("30d");
const SCRIPTS_KEPT_MS = toMs("90d");

export function openJobs(app: App, clock = systemClock()) {
  const context = {
    ...app,
    clock,
    skills: app.use(openSkills).skills,
    sandbox: app.use(openShell).sandbox,
    tasks: app.use(openTasks).tasks,
  };
  const jobs = new Jobs(context);
  const scheduler = new Scheduler(jobs, context);
  const requests = new Requests(jobs, scheduler);
  app.store.journey.register(JOB_CHANGE, jobApplier(jobs));
  app.events.on("chatMoved", ({ channel, from, to }) => jobs.moveChat(channel, from, to));

  const feature: OpenFeature = {
    tools: [cronjobTool(requests)],
    commands: [cronCommand(jobs, requests)],
    start({ chatOnly, signal }) {
      holdOverdue(jobs);
      watchZone(jobs, signal);
      scheduler.start({ onRequestOnly: chatOnly });
    },
    stop: () => scheduler.stop(),
    refresh: scheduler.wakeSoon,
    zoneChanged: (from) => offerToMove(jobs, from),
    health: () => scheduler.stall().map((text) => ({ area: "jobs", text })),
    prune(nowMs) {
      jobs.table.prune(nowMs - KEPT_MS);
      app.store.db.run("DELETE FROM sessions WHERE kind = 'script' AND updatedMs < ?", nowMs - SCRIPTS_KEPT_MS);
    },
    controls: { awaitJobRun: (id: number) => scheduler.ended(id) },
    status() {
      const soonest = jobs.table.list(JOBS_IN_STATUS).map((job) => ({ name: job.spec.name, next: nextRunOf(job) }));
      return { json: { jobs: soonest }, lines: soonest.map(({ name, next }) => ["Job", `${name}: ${next}`]) };
    },
  };
  return { ...feature, jobs, scheduler, requests };
}
