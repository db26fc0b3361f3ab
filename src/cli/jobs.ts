import type { Outbox } from "../gateway/outbox.ts";
import type { ChatEvents } from "../gateway/parts.ts";
import type { People } from "../gateway/people.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { systemClock } from "../scheduler/clock.ts";
import { Jobs } from "../scheduler/jobs.ts";
import { Requests } from "../scheduler/requests.ts";
import type { RunnerParts } from "../scheduler/runner.ts";
import { Scheduler } from "../scheduler/scheduler.ts";
import { JOB_CHANGE, jobApplier } from "../scheduler/undo.ts";
import type { Skills } from "../skills/skills.ts";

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
