import { bulleted, defineMessages, toStored } from "../../base/messages.ts";
import { RESTORED } from "../../store/state.ts";
import { HEARTBEAT, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { nextSlot } from "./schedule.ts";

const say = defineMessages("jobs.restored", {
  reason: "it may have run since the backup",
  once: "{name} is paused. `/cron resume {name}` runs it.",
  recurring: "{name} keeps its schedule. `/cron run {name}` makes up for the run.",
  held: "Limpet was restored from a backup. These jobs fell due after it was made, and may have run already, so I have not run them:\n{jobs}",
});

/** A backup does not know what ran after it, so overdue work waits for the owner. */
export function holdOverdue(jobs: Jobs): void {
  const { store, clock, outbox } = jobs.app;
  const restoredMs = Number(store.state.get(RESTORED));
  if (!restoredMs) return;
  store.db.transaction(() => {
    const names = store.db.all<{ name: string }>(
      `SELECT name FROM jobs WHERE paused IS NULL AND nextRunMs <= :restoredMs
       UNION SELECT job FROM job_runs WHERE endedMs IS NULL AND claimedMs <= :restoredMs`,
      { restoredMs },
    );
    const lines = names.flatMap(({ name }) => {
      const job = jobs.table.get(name);
      if (!job || name === HEARTBEAT) return [];
      jobs.cancelRuns(name);
      const schedule = scheduleOf(job);
      const isOnce = schedule.kind === "once";
      if (isOnce) jobs.table.put({ ...job, nextRunMs: schedule.atMs, paused: toStored(say.reason()) });
      else jobs.table.put({ ...job, nextRunMs: nextSlot(schedule, clock.now()) });
      return (isOnce ? say.once : say.recurring)({ name });
    });
    if (lines.length > 0) outbox.notifyOwner(say.held({ jobs: bulleted(lines) }));
  });
}
