import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { closest } from "fastest-levenshtein";
import { type Address, formatAddress, parseAddress } from "../../../channels/address.ts";
import { isOwner } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import { asTime, asZone, fromStored, joined, toStored } from "../../base/messages.ts";
import { wordIssue } from "../../config/yaml.ts";
import { type Audience, type Origin, TERMINAL_ORIGIN } from "../../store/origin.ts";
import {
  addressesOf,
  audienceOf,
  type Definition,
  HEARTBEAT,
  type Job,
  type JobContext,
  scheduleOf,
  versionOf,
} from "./job.ts";
import { say } from "./messages.ts";
import { Runs } from "./runs.ts";
import { nextSlot } from "./schedule.ts";
import { type JobInput, type JobSpec, jobSchema } from "./settings.ts";
import { JobTable } from "./table.ts";

const MOST_PER_GUEST = 20;
const MOST_QUEUED = 10;
const LONGEST_PAYLOAD = 100_000;
const PAUSED_ON_REQUEST = toStored(say.onRequest());

/** A one-off whose time is over. */
export class TimePassed extends UserError {}

/** The rules for making and changing jobs. It works in any process, whether or not a scheduler runs. */
export class Jobs extends EventEmitter<{ changed: [] }> {
  readonly table: JobTable;
  readonly runs: Runs;

  constructor(readonly app: JobContext) {
    super();
    this.table = new JobTable(app.store.db);
    this.runs = new Runs(app.store);
  }

  require(name: string): Job {
    const job = this.table.get(name);
    if (job) return job;
    if (name.toLowerCase() === HEARTBEAT) throw new UserError(say.heartbeatOff());
    const names = this.table.list().map(({ spec }) => spec.name);
    throw new UserError(
      joined([say.noSuchJob({ name }), names[0] && say.didYouMean({ name: closest(name, names) })], " "),
    );
  }

  /** Checks a whole job and changes nothing. `in` and `every` count from `anchorMs`. */
  draft(input: JobInput, origin: Origin = TERMINAL_ORIGIN, anchorMs = this.app.clock.now()): Definition {
    const { paused, ...spec } = this.read({ ...input, name: input.name ?? this.freeName(input) });
    spec.deliver = [...new Set(spec.deliver.map((to) => this.app.people.byId(to, origin)))];
    const old = this.table.get(spec.name);
    spec.name = old?.spec.name ?? spec.name;
    const wasPaused = old?.nextRunMs ? old.paused : null;
    const draft: Definition = {
      spec,
      origin,
      outside: !isOwner(origin),
      anchorMs,
      paused: paused === false ? null : (wasPaused ?? (paused ? PAUSED_ON_REQUEST : null)),
    };
    if (spec.name.toLowerCase() === HEARTBEAT) throw new UserError(say.nameOfHeartbeat());
    if (!old || !hasSameSlots(old, draft)) this.checkSchedule(draft);
    if (!old?.nextRunMs) this.checkLimits(origin);
    const audience = this.audienceOf(draft);
    for (const skill of spec.skills) this.app.skills.require(skill, audience);
    const unset = spec.secrets.find((name) => this.app.settings.variable(name) === undefined);
    if (unset) throw new UserError(say.secretUnset({ name: unset, file: this.app.settings.home.env }));
    return draft;
  }

  /** As `draft`, but what is left out stays as `old` has it. A new task replaces the old one, and an update amends it. */
  draftOver(old: Job | undefined, action: "create" | "update", input: JobInput, origin?: Origin): Definition {
    const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
    const { prompt, script, reminder } = input;
    const amendsTask = action === "update" && !reminder && !old?.spec.reminder;
    const task = !amendsTask && (prompt || script || reminder) ? { prompt, script, reminder } : {};
    const keepsAnchor = old && (!input.schedule || (input.schedule === old.spec.schedule && isRecurring(old)));
    const draft = this.draft({ ...old?.spec, ...task, ...given }, origin, keepsAnchor ? old.anchorMs : undefined);
    // An owner who edits a guest's reminder does not take it from them.
    const isGuests = old && !isOwner(old.origin) && isOwner(draft.origin) && this.app.people.hasRole(old.origin);
    const staysTheirs = isGuests && draft.spec.reminder && isDeepStrictEqual(draft.spec.deliver, old.spec.deliver);
    return staysTheirs ? { ...draft, origin: old.origin, outside: old.outside } : draft;
  }

  /** Changes the job as it was at `version`, finished or not, and keeps all that `input` leaves out. */
  edit(input: JobInput, version: string): Job {
    return this.app.store.db.transaction(() => {
      const { name = "" } = input;
      const old = this.table.get(name);
      if (!old) throw new UserError(say.removedMeanwhile({ name }));
      if (versionOf(old) !== version) throw new UserError(say.changedMeanwhile({ name }));
      const origin = isOwner(old.origin) && this.app.people.hasRole(old.origin) ? old.origin : undefined;
      const draft = this.draftOver(old, "create", input, origin);
      return this.save({ ...draft, outside: draft.outside || (old.outside && !!draft.spec.reminder) });
    });
  }

  /** Makes a job, or updates the one that has its name. */
  create(input: JobInput, origin?: Origin): { job: Job; isNew: boolean } {
    return this.app.store.db.transaction(() => {
      const old = this.live(input.name);
      return { job: this.save(this.draftOver(old, "create", input, origin)), isNew: !old };
    });
  }

  /** The job of this name, unless it is a one-off that has run. */
  live(name: string | undefined): Job | undefined {
    const job = name === undefined ? undefined : this.table.get(name.trim());
    return job?.nextRunMs ? job : undefined;
  }

  save(definition: Definition): Job {
    return this.change(() => {
      const { spec, paused } = definition;
      const old = this.table.get(spec.name);
      const isResumed = old?.paused && !paused;
      const keepsSlot = old && hasSameSlots(old, definition) && !(isResumed && isRecurring(old));
      const hasSameTask = old && old.spec.prompt === spec.prompt && old.spec.script === spec.script;
      const state = hasSameTask ? { ...old.state, failures: 0, told: undefined, formerPlan: undefined } : {};
      const nextRunMs = keepsSlot ? old.nextRunMs : this.firstSlot(definition);
      const plannedMs = keepsSlot ? old.plannedMs : this.app.clock.now();
      const afterRunId = old ? old.afterRunId : this.runs.history({ job: spec.name, limit: 1 })[0]?.id;
      const job = { ...definition, nextRunMs, plannedMs, state, afterRunId };
      if (old && !isDeepStrictEqual(workOf(old), workOf(job))) this.stopWork(spec.name);
      if (paused && !old?.paused) this.withdrawQueued(job);
      this.table.put(job);
      return job;
    });
  }

  pause(name: string): Job {
    return this.change(() => {
      const job = this.require(name);
      if (job.nextRunMs === null && this.runs.open(job.spec.name).length === 0)
        throw new UserError(say.nothingToPause({ name: job.spec.name }));
      return this.save({ ...job, paused: PAUSED_ON_REQUEST });
    });
  }

  /** Slots that passed meanwhile are left out, but a one-off still runs. */
  resume(name: string): Job {
    return this.change(() => this.save({ ...this.require(name), paused: null }));
  }

  /** Also stops a run in progress. */
  remove(given: string): void {
    if (given.toLowerCase() === HEARTBEAT) throw new UserError(say.heartbeatStays());
    this.change(() => {
      const { name } = this.require(given).spec;
      this.stopWork(name);
      this.cancelRuns(name);
      this.table.delete(name);
    });
  }

  cancelRuns(name: string): void {
    for (const run of this.runs.open(name)) this.runs.end(run, { status: "cancelled" }, this.app.clock.now());
  }

  /** Queues a run apart from the schedule, and returns its id. The model sees `payload` as outside text. */
  runNow(name: string, payload?: string, cause: "manual" | "trigger" = "manual"): number {
    if (payload && payload.length > LONGEST_PAYLOAD) throw new UserError(say.payloadTooLong({ most: LONGEST_PAYLOAD }));
    return this.change(() => {
      const job = this.require(name).spec.name;
      if (this.runs.open(job).length >= MOST_QUEUED)
        throw new UserError(say.queueFull({ name: job, most: MOST_QUEUED }));
      return this.runs.add({ job, cause, claimedMs: this.app.clock.now(), payload });
    });
  }

  /** Follows a chat to its new id. */
  moveChat(channel: string, from: string, to: string): void {
    const moved = <Place extends Address>(place: Place): Place =>
      place.channel === channel && place.chat === from ? { ...place, chat: to } : place;
    this.change(() => {
      for (const job of this.table.list()) {
        const deliver = job.spec.deliver.map((text) => formatAddress(moved(parseAddress(text))));
        this.table.put({ ...job, origin: moved(job.origin), spec: { ...job.spec, deliver } });
      }
    });
  }

  /** Throws if a destination cannot be reached. */
  audienceOf(job: Definition): Audience {
    const destinations = addressesOf(job, this.app).map((text) => this.app.people.resolve(text, job.origin));
    return audienceOf(job.spec.name, destinations);
  }

  /** Its own or the first words of its task, with a number if that is taken. */
  freeName(
    { name: wanted, prompt, reminder, script }: JobInput,
    isTaken = (name: string) => !!this.table.get(name),
  ): string {
    const words = (prompt ?? reminder ?? script ?? "").toLowerCase().match(/[\p{L}\p{N}\p{M}]{1,12}/gu) ?? ["job"];
    const stem = wanted || words.slice(0, 3).join("-");
    let name = stem;
    for (let number = 2; isTaken(name) || name === HEARTBEAT; number++) name = `${stem}-${number}`;
    return name;
  }

  /** Ends its run in progress, and what its runs have left working in the background. */
  private stopWork(name: string): void {
    const { tasks, clock } = this.app;
    for (const run of this.runs.open(name))
      if (run.status === "running") this.runs.end(run, { status: "cancelled" }, clock.now());
    for (const { id, start } of tasks.table.running()) if (start.job === name) tasks.cancel(id);
  }

  /** A one-off gets its slot back, so that it runs when it is resumed. */
  private withdrawQueued(job: Job): void {
    for (const run of this.runs.open(job.spec.name).filter(({ status }) => status === "queued")) {
      this.runs.end(run, { status: "cancelled" }, this.app.clock.now());
      job.nextRunMs ??= run.slotMs;
    }
  }

  private change<Result>(work: () => Result): Result {
    const result = this.app.store.db.transaction(work);
    this.emit("changed");
    return result;
  }

  private read(input: JobInput): JobSpec & { paused?: boolean } {
    const error: typeof wordIssue = (issue) =>
      issue.input === undefined ? toStored(say.mustBeThere()) : wordIssue(issue);
    const { data, error: problems } = jobSchema.safeParse(input, { error });
    // By way of JSON, so that it equals the same job as the store returns it.
    if (data)
      return JSON.parse(JSON.stringify({ ...data, timezone: data.timezone ?? this.app.settings.config.timezone }));
    const sentences = problems.issues.map(({ path: [key], message }) => {
      const problem = fromStored(message);
      return key ? say.badField({ key: String(key), problem }) : say.badJob({ problem });
    });
    throw new UserError(joined(sentences, " "));
  }

  private checkSchedule(draft: Definition): void {
    const schedule = scheduleOf(draft);
    const { schedule: text, timezone } = draft.spec;
    // Checking many jobs takes a while, and `in 0s` means now.
    const fromMs = Math.min(this.app.clock.now(), draft.anchorMs) - 1;
    if (nextSlot(schedule, fromMs) !== null) return;
    if (schedule.kind !== "once") throw new UserError(say.neverFires({ text }));
    throw new TimePassed(
      say.inThePast({ text, now: asTime(this.app.clock.now(), timezone), timezone: asZone(timezone) }),
    );
  }

  private checkLimits(origin: Origin): void {
    const { max } = this.app.settings.config.jobs;
    if (this.table.count() >= max) throw new UserError(say.tooMany({ most: max }));
    if (!isOwner(origin) && this.table.count(origin.person) >= MOST_PER_GUEST)
      throw new UserError(say.guestTooMany({ most: MOST_PER_GUEST }));
  }

  private firstSlot(definition: Definition): number | null {
    const schedule = scheduleOf(definition);
    if (schedule.kind !== "once") return nextSlot(schedule, this.app.clock.now());
    return this.runs.hasClaimed(definition.spec.name, schedule.atMs) ? null : schedule.atMs;
  }
}

/** What a job does, and may use for it. */
const workOf = ({ spec }: Definition) => [spec.prompt, spec.script, spec.commands, spec.secrets];

const isRecurring = (job: Definition): boolean => scheduleOf(job).kind !== "once";

export function hasSameSlots(a: Definition, b: Definition): boolean {
  const [first, second] = [a, b].map((job) => {
    const schedule = scheduleOf(job);
    return schedule.kind === "cron" ? [schedule.expression, job.spec.timezone] : schedule;
  });
  return isDeepStrictEqual(first, second);
}
