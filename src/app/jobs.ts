import type { People } from "../access/people.ts";
import { systemClock } from "../features/jobs/clock.ts";
import { Jobs } from "../features/jobs/jobs.ts";
import { Requests } from "../features/jobs/requests.ts";
import type { RunnerParts } from "../features/jobs/runner.ts";
import { Scheduler } from "../features/jobs/scheduler.ts";
import { JOB_CHANGE, jobApplier } from "../features/jobs/undo.ts";
import type { Sandbox } from "../features/shell/sandbox.ts";
import type { Skills } from "../features/skills/skills.ts";
import type { ChatEvents } from "../gateway/parts.ts";
import type { Outbox } from "../outbox/outbox.ts";

type Parts = Pick<RunnerParts, "settings" | "store" | "log" | "agent"> & {
  sandbox: Sandbox;
  skills: Skills;
  people: People;
  outbox: Outbox;
  events: ChatEvents;
};

/** Hands the scheduler what it needs of the gateway, which lies above it. */
export function wireJobs({ people, outbox, events, skills, ...given }: Parts, clock = systemClock()) {
  const parts: RunnerParts = {
    ...given,
    clock,
    post: outbox.post,
    notifyOwner: outbox.notifyOwner,
    resolve: (text, origin) => people.resolve(text, origin),
    ownerAddress: () => people.ownerAddresses()[0],
    isStillAllowed: (origin) => people.isStillAllowed(origin),
    loadSkill: (name, audience) => skills.instructions(skills.require(name, audience)),
    poke: () => scheduler.poke(),
  };
  const jobs = new Jobs(parts);
  const scheduler = new Scheduler(jobs, parts);
  given.store.journey.register(JOB_CHANGE, jobApplier(jobs));
  events.on("chatMoved", ({ channel, from, to }) => jobs.moveChat(channel, from, to));
  return { jobs, scheduler, jobRequests: new Requests(jobs, scheduler) };
}
