// What a chat may see of jobs and do to them.

import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { formatAddress } from "../../../channels/address.ts";
import { isOwner, isPrivate, may } from "../../access/policy.ts";
import { type ApprovalRequest, defineTool, type Run, type ToolResult } from "../../agent/tool.ts";
import { toMs } from "../../base/duration.ts";
import { UserError } from "../../base/errors.ts";
import { asDuration, joined, type Message } from "../../base/messages.ts";
import type { Origin } from "../../store/origin.ts";
import { confirmation, jobLine, nextRunOf } from "./describe.ts";
import { toYaml } from "./file.ts";
import { type Definition, HEARTBEAT, type Job, kindOf, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { say } from "./messages.ts";
import { shortestGapMs } from "./schedule.ts";
import { recordChange } from "./undo.ts";

const MOST_LISTED = 50;
/** An approval covers the task and its destinations, so a change of schedule or name needs no new one. */
const APPROVED_KEYS = ["prompt", "script", "commands", "deliver", "secrets", "model", "skills"] as const;
/** What models write for the chat that they are in. */
const HERE = /^(origin|here|current|(this )?chat|me|user)?$/i;

/** Small models send an empty string for an argument that they mean to leave out. */
const optional = (description?: string) =>
  (description ? z.string().describe(description) : z.string())
    .transform((text) => text.trim() || undefined)
    .optional();

const jobRequest = z.object({
  action: z.enum(["create", "list", "update", "pause", "resume", "run", "remove"]),
  name: optional(),
  schedule: optional('once: "in 20m" or local time "2030-03-14T09:30"; repeating: "every 2h" or cron "0 9 * * 1-5"'),
  reminder: optional("text to send as is"),
  prompt: optional("or: a self-contained task to do then"),
  script: optional(
    "or: its output is sent, with no model. To watch a price or the like, print just that and add a prompt, which runs only on a change",
  ),
  deliver: optional("address such as slack:#blog; default this chat"),
  timezone: optional(),
  commands: z.array(z.string()).optional().describe("to approve in advance"),
  model: optional(),
  skills: z.array(z.string()).optional(),
  secrets: z.array(z.string()).optional().describe("variables for its commands"),
});

type JobRequest = z.output<typeof jobRequest>;

const UNUSED_BY: Record<string, ("model" | "skills" | "secrets" | "commands")[]> = {
  reminder: ["model", "skills", "secrets", "commands"],
  script: ["model", "skills"],
};

/** Guests have names of their own, so that none can take or guess another's. */
function storedName(name: string, origin: Origin): string {
  const suffix = ` (${origin.person})`;
  return !isOwner(origin) && !name.endsWith(suffix) ? name.trim() + suffix : name.trim();
}

export class Requests {
  constructor(
    private readonly jobs: Jobs,
    private readonly scheduler: { keepsTime: boolean },
  ) {}

  approval(request: JobRequest, run: Run): ApprovalRequest | undefined {
    if (request.action !== "create" && request.action !== "update") return undefined;
    const { old, draft } = this.plan(request, run);
    const reason = this.reasonToAsk(old, draft, run);
    return reason ? { reason, action: toYaml(draft.spec).trimEnd() } : undefined;
  }

  async perform(request: JobRequest, run: Run): Promise<string | ToolResult> {
    const { action, name } = request;
    if (action === "list") {
      const jobs = this.visible(run.origin);
      return {
        text: jobs.length > 0 ? String(this.listing(jobs)) : "There are no jobs.",
        outside: jobs.some((job) => job.outside),
      };
    }
    if (action === "run") return String(this.act(action, name, run.origin));
    if (action !== "create" && action !== "update") {
      const subject = this.find(name, run.origin).spec.name;
      return recordChange(this.jobs, subject, run, () => String(this.act(action, name, run.origin)));
    }
    if (may.scheduleWork(run.origin)) await this.jobs.app.models.requireKnown(request.model, run.signal);
    const { old, draft, namesake } = this.plan(request, run);
    const job = recordChange(this.jobs, draft.spec.name, run, () => this.jobs.save(draft));
    const confirmed = await confirmation(!old, job, this.jobs);
    return String(
      joined([
        confirmed,
        namesake && say.namesakeStays({ name: namesake.spec.name }),
        !this.scheduler.keepsTime && say.noGateway(),
      ]),
    );
  }

  visible(origin: Origin): Job[] {
    return this.jobs.table.list().filter((job) => may.seeJobOf(origin, job.origin));
  }

  listing(jobs: Job[]): Message {
    const lines = jobs.slice(0, MOST_LISTED).map((job) => jobLine(job, this.jobs));
    return joined([...lines, jobs.length > MOST_LISTED && say.moreJobs({ count: jobs.length - MOST_LISTED })]);
  }

  find(name: string | undefined, origin: Origin): Job {
    const named = (text: string): Job | undefined => this.jobs.table.get(storedName(text, origin));
    // Names are shown in quotes, so people type them so.
    const job = name ? (named(name) ?? named(name.replace(/^["'“‘](.+)["'”’]$/, "$1"))) : undefined;
    if (job && may.seeJobOf(origin, job.origin)) return job;
    // An error cannot mark the session, so it names no job that holds outside text.
    const names = this.visible(origin).flatMap(({ spec, outside }) => (outside && isOwner(origin) ? [] : spec.name));
    const known = names.length > 0 && say.thereAre({ names: names.slice(0, MOST_LISTED).join(", ") });
    throw new UserError(joined([name ? say.noSuchJob({ name }) : say.needsName(), known], " "));
  }

  act(action: "run" | "pause" | "resume" | "remove", given: string | undefined, origin: Origin): Message {
    const { name } = this.find(given, origin).spec;
    switch (action) {
      case "run":
        this.jobs.runNow(name);
        return say.started({ name });
      case "pause":
        this.jobs.pause(name);
        return say.paused({ name });
      case "resume":
        return say.resumed({ name, next: nextRunOf(this.jobs.resume(name)) });
      case "remove":
        this.jobs.remove(name);
        return say.removed({ name });
    }
  }

  private plan(
    { action, deliver, ...request }: JobRequest,
    run: Run,
  ): { old?: Job; draft: Definition; namesake?: Job } {
    const { jobs } = this;
    const { origin } = run;
    const input = may.scheduleWork(origin) ? request : asReminder(request);
    const isTaken = (name: string): boolean => !!jobs.table.get(storedName(name, origin));
    const named = action === "create" && input.name ? jobs.live(storedName(input.name, origin)) : undefined;
    const namesake = named && may.seeJobOf(origin, named.origin) && isAnother(input, named) ? named : undefined;
    const name = storedName(input.name && !namesake ? input.name : jobs.freeName(input, isTaken), origin);
    const old = action === "update" ? this.find(input.name, origin) : jobs.live(name);
    if (old && (!may.seeJobOf(origin, old.origin) || old.spec.name === HEARTBEAT))
      throw new UserError(say.nameTaken({ name }));

    const here = formatAddress(origin);
    const given = deliver?.split(",").map((to) => (HERE.test(to.trim()) ? here : to.trim()));
    if (!may.writeToOtherChats(origin) && given?.some((to) => to !== here)) throw new UserError(say.guestElsewhere());
    const timezone = input.timezone ?? (old ? undefined : jobs.app.people.readers.at(origin).timezone);
    const draft = jobs.draftOver(
      old,
      action === "update" ? action : "create",
      { ...input, timezone, name: old?.spec.name ?? name, deliver: given ?? (old ? undefined : [here]) },
      origin,
    );
    const unused = UNUSED_BY[kindOf(draft.spec)]?.filter((key) => input[key]?.length) ?? [];
    if (unused.length > 0) throw new Error(`A ${kindOf(draft.spec)} job has no use for ${unused.join(", ")}.`);
    if (input.schedule) this.checkInterval(draft);
    const isOutside = input.reminder ? run.holdsOutsideText() : old?.outside;
    return { old, namesake, draft: { ...draft, outside: draft.outside || Boolean(draft.spec.reminder && isOutside) } };
  }

  private checkInterval(draft: Definition): void {
    const { settings, clock } = this.jobs.app;
    const leastMs = toMs(settings.config.jobs.min_interval);
    if (shortestGapMs(scheduleOf(draft), clock.now()) < leastMs)
      throw new UserError(say.tooOften({ interval: asDuration(leastMs) }));
  }

  private reasonToAsk(old: Job | undefined, { spec }: Definition, run: Run): Message | undefined {
    if (!may.approve(run.origin)) return undefined;
    const { script, commands, secrets, reminder, deliver } = spec;
    const isChanged = APPROVED_KEYS.some((key) => !isDeepStrictEqual(old?.spec[key], spec[key]));
    if (!reminder && isChanged && (script || commands.length > 0 || secrets.length > 0))
      return script || commands.length > 0 ? say.askForCommands() : say.askForSecrets();
    if (!run.holdsOutsideText()) return undefined;
    if (!reminder) return say.askForJob({ why: run.reach.whyAsk() });
    const isElsewhere = (to: string): boolean => {
      const { address, audience } = this.jobs.app.people.resolve(to, run.origin);
      return !isPrivate(audience) && (address.channel !== run.origin.channel || address.chat !== run.origin.chat);
    };
    return deliver.some(isElsewhere) ? say.askForReminder({ why: run.reach.whyAsk() }) : undefined;
  }
}

/** Whether a whole new job only happens to have the name of one that exists: people have many a "dentist". */
function isAnother({ schedule, reminder, prompt, script }: Partial<JobRequest>, { spec }: Job): boolean {
  if (!schedule || !(reminder || prompt || script) || spec.name === HEARTBEAT) return false;
  return schedule !== spec.schedule || reminder !== spec.reminder || prompt !== spec.prompt || script !== spec.script;
}

/** A guest's prompt is taken as the text to send. */
function asReminder({ prompt, ...request }: Omit<JobRequest, "action" | "deliver">): typeof request {
  const { script, commands, secrets, skills, model, reminder = prompt } = request;
  if ([script, commands, secrets, skills, model].some((each) => each?.length) || (prompt && prompt !== reminder))
    throw new UserError(say.guestRemindersOnly());
  return { ...request, reminder };
}

export const cronjobTool = (requests: Requests) =>
  defineTool({
    name: "cronjob",
    description:
      "Reminders and tasks for later, or that repeat. Tell the user the schedule, time zone and next runs that it returns.",
    input: jobRequest,
    uses: { list: [], pause: ["name"], resume: ["name"], run: ["name"], remove: ["name"] },
    runs: ["chat"],
    guests: true,
    approval: (request, run) => requests.approval(request, run),
    run: (request, run) => requests.perform(request, run),
  });
