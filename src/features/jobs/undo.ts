// The changes that the model or a file makes to jobs, as steps of the journey.

import { isDeepStrictEqual } from "node:util";
import type { Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import type { Applier, Edit } from "../../store/journey.ts";
import { TERMINAL_ORIGIN } from "../../store/origin.ts";
import type { Definition, Job } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";

export const JOB_CHANGE = "job";
const FOLDER = "jobs/";

function toText(job: Job | undefined): string | null {
  if (!job) return null;
  const { spec, paused, outside, anchorMs, origin } = job;
  return `${JSON.stringify({ spec, paused, outside, anchorMs, origin } satisfies Definition, null, 2)}\n`;
}

export const editOf = (name: string, old: Job | undefined, job: Job | undefined): Edit => ({
  path: FOLDER + name,
  before: toText(old),
  after: toText(job),
});

function verbFor(old: Job | undefined, job: Job | undefined): string {
  if (!old || !job) return job ? "create" : "remove";
  if (old.paused === job.paused) return "update";
  return job.paused ? "pause" : "resume";
}

/** Does `work` on the job of this name, and records what it changed. */
export function recordChange<Result>(jobs: Jobs, name: string, run: Run, work: () => Result): Result {
  const { db, journey } = jobs.app.store;
  return db.transaction(() => {
    const old = jobs.table.get(name);
    const result = work();
    const job = jobs.table.get(name);
    const edit = editOf(name, old, job);
    if (edit.before === edit.after) return result;
    const { sessionId, origin } = run;
    const summary = say.changed({ verb: verbFor(old, job), name });
    journey.record({ kind: JOB_CHANGE, subject: name, summary, sessionId, audience: origin.audience, edits: [edit] });
    return result;
  });
}

const read = (text: string | null): Definition | undefined => (text ? (JSON.parse(text) as Definition) : undefined);

/** The terminal's chat has the same origin as the command line, so the journey tells those apart. */
export function isMadeInChat(jobs: Jobs, { spec, origin, anchorMs }: Job): boolean {
  if (origin.channel !== TERMINAL_ORIGIN.channel) return true;
  const [last] = jobs.app.store.journey.list({ kind: JOB_CHANGE, subject: spec.name, status: "applied", limit: 1 });
  return !!last?.sessionId && read(last.edits[0]?.after ?? null)?.anchorMs === anchorMs;
}

export const jobApplier =
  (jobs: Jobs): Applier =>
  (edits) => {
    for (const edit of edits) {
      const subject = edit.path.slice(FOLDER.length);
      const [current, before, after] = [jobs.table.get(subject), read(edit.before), read(edit.after)];
      if (![before, after].some((known) => isDeepStrictEqual(known?.spec, current?.spec)))
        throw new UserError(say.changedSince({ name: subject }));
      if (after) jobs.save(after);
      else if (current) jobs.remove(subject);
    }
  };
