// A job keeps the zone that it was made with. When `timezone` changes, the owner chooses whether they follow.

import { manifests } from "../../../channels/table.ts";
import { UserError } from "../../base/errors.ts";
import { joined, type Message } from "../../base/messages.ts";
import { HEARTBEAT, type Job, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";

const LAST_ZONE = "jobs timezone";
const NAMES_SHOWN = 20;

/** A one-off keeps its moment, and someone who has a zone of their own has not moved. */
function leftBehind({ table, app }: Jobs, from: string): Job[] {
  if (from === app.settings.config.timezone) return [];
  return table
    .list()
    .filter(({ spec }) => spec.timezone === from && spec.name !== HEARTBEAT)
    .filter((job) => scheduleOf(job).kind === "cron" && app.people.readers.at(job.origin).timezone !== from);
}

const namesOf = (list: Job[]): string =>
  [...list.slice(0, NAMES_SHOWN).map(({ spec }) => spec.name), ...(list.length > NAMES_SHOWN ? ["…"] : [])].join(", ");

/** Nothing if no job keeps the zone `from`. */
export function offerToMove(jobs: Jobs, from: string): Message | undefined {
  const [left, to] = [leftBehind(jobs, from), jobs.app.settings.config.timezone];
  if (left.length === 0) return undefined;
  return joined([say.keepOldZone({ from, to, names: namesOf(left) }), say.howToMove({ from })]);
}

/** They keep their time of day. */
export function moveJobs(jobs: Jobs, from: string): Message {
  const [left, timezone] = [leftBehind(jobs, from), jobs.app.settings.config.timezone];
  if (left.length === 0) throw new UserError(say.noneToMove({ from }));
  jobs.app.store.db.transaction(() => {
    for (const job of left) jobs.save({ ...job, spec: { ...job.spec, timezone } });
  });
  return say.movedZone({ to: timezone, names: namesOf(left) });
}

/** Tells the owner of each change, also of one that was made while no gateway ran. */
export function watchZone(jobs: Jobs, signal: AbortSignal): void {
  const { settings, store, people, outbox, log } = jobs.app;
  function look(): void {
    const from = store.state.get(LAST_ZONE);
    const offer = store.state.set(LAST_ZONE, settings.config.timezone) && from && offerToMove(jobs, from);
    if (!offer) return;
    const [to] = people.ownerAddresses();
    const buttons = [{ label: say.moveButton(), command: `/cron move ${from}` }];
    if (to && manifests[to.channel]?.hasButtons) outbox.post({ to, kind: "alert", markdown: offer, buttons });
    else outbox.notifyOwner(offer);
  }
  function safely(): void {
    try {
      store.db.transaction(look);
    } catch (err) {
      log.error({ err }, "Could not look for jobs in an earlier time zone");
    }
  }
  safely();
  signal.addEventListener("abort", settings.onChange(safely));
}
