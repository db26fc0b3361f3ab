// jobs.yaml

import { isDeepStrictEqual } from "node:util";
import { isScalar, stringify, visit } from "yaml";
import * as z from "zod";
import { isOwner } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { mapping } from "../../config/schema/values.ts";
import { type Problem, valueAt, YamlFile } from "../../config/yaml.ts";
import type { Edit } from "../../store/journey.ts";
import { foldName, type Job, scheduleOf } from "./job.ts";
import { hasSameSlots, type Jobs, TimePassed } from "./jobs.ts";
import { say } from "./messages.ts";
import { type JobInput, type JobSpec, jobSchema } from "./settings.ts";
import { editOf, isMadeInChat, JOB_CHANGE } from "./undo.ts";

const LONGEST_FILE = 2_000_000;
const fileSchema = mapping({ jobs: z.array(jobSchema) });

export interface Applied {
  name: string;
  /** `past`: a one-off whose time is over, which is left out. `spared`: a reminder made in chat, which is not pruned. */
  change: "created" | "updated" | "unchanged" | "removed" | "past" | "spared";
}

export interface ApplyOptions {
  dryRun?: boolean;
  /** Removes the owners' jobs that the file does not name. */
  prune?: boolean;
  warn(warning: Message): void;
}

/** Carries a dry run's result out of the transaction that it rolls back. */
class DryRun {
  constructor(readonly applied: Applied[]) {}
}

/** Makes the jobs agree with the file: all of them, or none if it has a mistake. */
export async function applyFile(jobs: Jobs, name: string, source: string, options: ApplyOptions): Promise<Applied[]> {
  if (source.length > LONGEST_FILE) throw new UserError(say.fileTooLong({ file: name, most: LONGEST_FILE }));
  const file = new YamlFile(name, source);
  const data = file.read();
  file.refuse([...unknownKeys(data), ...cutTexts(file, data)]);
  const inputs = file.check(fileSchema, data, options.warn).jobs;
  // An older home may hold two spellings of a name, and each of those is its own job.
  const names = inputs.map(({ name }) => jobs.table.get(name)?.spec.name ?? foldName(name));
  const problems = await unknownModels(jobs, inputs);
  const edits: Edit[] = [];
  const noting = <Result>(name: string, work: () => Result): Result => {
    const [old, result] = [jobs.table.get(name), work()];
    const edit = editOf(old?.spec.name ?? name, old, jobs.table.get(name));
    if (edit.before !== edit.after) edits.push(edit);
    return result;
  };
  try {
    return jobs.app.store.db.transaction(() => {
      const unnamed = options.prune ? ownersJobs(jobs).filter(({ spec }) => !names.includes(spec.name)) : [];
      const pruned = unnamed.map((job): Applied => {
        const { name, reminder } = job.spec;
        if (reminder && isMadeInChat(jobs, job)) return { name, change: "spared" };
        noting(name, () => jobs.remove(name));
        return { name, change: "removed" };
      });
      const applied = inputs.flatMap((input, index): Applied[] => {
        try {
          if (names.indexOf(names[index] ?? "") < index) throw new UserError(say.nameTwice());
          return [{ name: input.name, change: noting(input.name, () => applyOne(jobs, input)) }];
        } catch (error) {
          if (error instanceof TimePassed) return [{ name: input.name, change: "past" }];
          if (!(error instanceof UserError)) throw error;
          problems.push({ path: ["jobs", index], message: `(${input.name}): ${error.message}` });
          return [];
        }
      });
      file.refuse(problems);
      applied.push(...pruned);
      if (options.dryRun) throw new DryRun(applied);
      const summary = say.appliedFile({ file: name, count: edits.length });
      if (edits.length > 0)
        jobs.app.store.journey.record({ kind: JOB_CHANGE, subject: name, summary, audience: "private", edits });
      return applied;
    });
  } catch (thrown) {
    if (thrown instanceof DryRun) return thrown.applied;
    throw thrown;
  }
}

/** A model that a job has already is not checked again, so that a retired one does not hold up the other jobs' changes. */
async function unknownModels({ app, table }: Jobs, inputs: (JobInput & { name: string })[]): Promise<Problem[]> {
  const { signal } = new AbortController();
  const checks = new Map<string, Promise<void>>();
  const problems: Problem[] = [];
  for (const [index, { name, model }] of inputs.entries()) {
    if (!model || model === table.get(name)?.spec.model) continue;
    if (!checks.has(model)) checks.set(model, app.models.requireKnown(model, signal));
    await checks.get(model)?.catch((error) => {
      if (!(error instanceof UserError)) throw error;
      problems.push({ path: ["jobs", index], message: `(${name}): ${error.message}` });
    });
  }
  return problems;
}

function jobsIn(data: unknown): unknown[] {
  const jobs = valueAt(data, ["jobs"]);
  return Array.isArray(jobs) ? jobs : [];
}

/** Without its `tz` or `enabled`, a job would run when it was not meant to. */
function unknownKeys(data: unknown): Problem[] {
  const known = Object.keys(jobSchema.shape);
  const message = `is not a key of a job. They are: ${known.join(", ")}`;
  return jobsIn(data).flatMap((job, index) =>
    Object.keys(typeof job === "object" ? { ...job } : {})
      .filter((key) => !known.includes(key))
      .map((key) => ({ path: ["jobs", index, key], message })),
  );
}

/** To YAML, `prompt: Check issue #42` ends before the `#`, and `reminder: !Pills now` begins after the first word. */
function cutTexts({ document }: YamlFile, data: unknown): Problem[] {
  const aliases = new Set<string>();
  visit(document, { Alias: (_, { source }) => void aliases.add(source) });
  const lostOf = (node: unknown): string | undefined => {
    if (!isScalar(node) || node.type !== "PLAIN") return undefined;
    if (/^\S/.test(node.comment ?? "")) return `#${node.comment}`;
    if (node.tag?.startsWith("!")) return node.tag;
    return node.anchor && !aliases.has(node.anchor) ? `&${node.anchor}` : undefined;
  };
  return jobsIn(data).flatMap((_, index) =>
    ["name", "prompt", "reminder", "script"].flatMap((key) => {
      const path = ["jobs", index, key];
      const lost = lostOf(document.getIn(path, true));
      return lost ? { path, message: say.cutByYaml({ lost }) } : [];
    }),
  );
}

function applyOne(jobs: Jobs, input: JobInput & { name: string }): Applied["change"] {
  const old = jobs.table.get(input.name);
  const draft = jobs.draft(input, undefined, old?.spec.schedule === input.schedule ? old?.anchorMs : undefined);
  const isSame =
    old &&
    hasSameSlots(old, draft) &&
    (old.paused === draft.paused || old.nextRunMs === null) &&
    isDeepStrictEqual({ ...old.spec, schedule: "" }, { ...draft.spec, schedule: "" });
  if (isSame) return "unchanged";
  jobs.save(draft);
  return old ? "updated" : "created";
}

/** A guest's reminder would become the owner's by way of a file, so files leave those alone. */
const ownersJobs = (jobs: Jobs): Job[] => jobs.table.list().filter(({ origin }) => isOwner(origin));

export function toYaml(value: JobSpec | { jobs: JobInput[] }): string {
  const withoutEmptyLists = (key: unknown, item: unknown) =>
    key !== "jobs" && Array.isArray(item) && item.length === 0 ? undefined : item;
  return stringify(value, withoutEmptyLists, { lineWidth: 0 });
}

export function exportFile(jobs: Jobs): string {
  const written = ownersJobs(jobs).map((job): JobInput => {
    const schedule = scheduleOf(job);
    // `in 20m` would mean another time when the file is applied elsewhere.
    const pinned = schedule.kind === "once" && /^in\b/i.test(job.spec.schedule);
    const { name, schedule: text, timezone, ...rest } = job.spec;
    return {
      name,
      schedule: pinned ? new Date(schedule.atMs).toISOString() : text,
      timezone,
      ...rest,
      paused: job.paused ? true : undefined,
    };
  });
  return toYaml({ jobs: written.sort((a, b) => String(a.name).localeCompare(String(b.name), "en")) });
}
