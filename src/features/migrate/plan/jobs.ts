import { parseAddress } from "../../../../channels/address.ts";
import { manifests } from "../../../../channels/table.ts";
import { LOCAL_CHANNELS } from "../../../access/people.ts";
import { UserError } from "../../../base/errors.ts";
import { asTime, joined, Message } from "../../../base/messages.ts";
import { TERMINAL_ORIGIN } from "../../../store/origin.ts";
import { HEARTBEAT, scheduleOf } from "../../jobs/job.ts";
import { nextSlot } from "../../jobs/schedule.ts";
import { toName } from "../../skills/manifest.ts";
import { keyOf } from "../keys.ts";
import { say } from "../messages.ts";
import type { OldHome, OldJob } from "../old-home.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { entryOf } from "./models.ts";
import { relocate } from "./paths.ts";
import type { Plan } from "./plan.ts";
import type { NewSkills } from "./skills.ts";

/** Leaves room in a job's name for a number. */
const LONGEST_STEM_CHARS = 110;

/** Returns what is left of the heartbeat's list. */
export function planJobs(
  plan: Plan,
  { jobs, files }: OldHome,
  heartbeat: Heartbeat,
  newSkills: NewSkills,
): string | undefined {
  const names = new Set([HEARTBEAT]);
  const moved = [...jobs, ...heartbeat.jobs].filter((old) => {
    const stem = old.name
      .replace(/[\s\p{Cc}]+/gu, " ")
      .slice(0, LONGEST_STEM_CHARS)
      .toWellFormed()
      .trim();
    let name = stem;
    for (let number = 2; names.has(name.toLowerCase()); number++) name = `${stem}-${number}`;
    names.add(name.toLowerCase());
    const what = (heartbeat.jobs.includes(old) ? say.heartbeatJob : say.job)({ name });
    return plan.checked(what, () => planJob(plan, what, { ...old, name }, newSkills, files));
  });
  return heartbeat.without((job) => moved.includes(job));
}

function planJob(plan: Plan, what: Message, old: OldJob, newSkills: NewSkills, files: OldHome["files"]): true {
  const { jobs, skills, settings, store } = plan.app;
  const { anchorMs, doubts: known, model: _, deliver = [], skills: oldSkills = [], ...given } = old;
  const key = keyOf(old.name, old.schedule, old.prompt, old.script);
  if (plan.isDone(key)) return true;
  if (jobs.table.get(old.name)) throw new UserError(say.hasOwnJob());

  const doubts = [...known];
  const wanted = oldSkills.map(toName);
  const missing = wanted.filter((name) => !newSkills.has(name) && !skills.loader.find(name, "private"));
  if (missing.length > 0) doubts.push(say.missingSkill({ names: missing.join(", ") }));
  const unreachable = deliver.filter((address) => !isReachable(plan, address));
  const reachable = deliver.filter((address) => !unreachable.includes(address));
  if (unreachable.length > 0 && reachable.length === 0)
    doubts.push(say.toFirstOwner({ addresses: unreachable.join(", ") }));
  else if (unreachable.length > 0)
    plan.leave(say.jobDelivery({ job: what, addresses: unreachable.join(", ") }), say.cannotSend());

  const [task, command] = [relocate(plan, files, old.prompt), relocate(plan, files, old.script)];
  const inSkills = wanted.flatMap((name) => newSkills.get(name)?.oldPaths ?? []);
  const paths = [...new Set([...task.unseen, ...command.unseen, ...inSkills])];
  if (paths.length > 0) doubts.push(say.unseenPaths({ paths: paths.join(", ") }));
  const script = command.text && settings.secrets.mask(command.text);
  if (script !== command.text) doubts.push(say.secretTakenOut());

  const found = wanted.filter((name) => !missing.includes(name));
  const named = files
    .map(({ name }) => name)
    .filter((name) => /[./]/.test(name) && `${task.text} ${script}`.includes(name));
  const others = reachable.filter((address) => !isPrivateAt(plan, address));
  const hidden = found.filter(
    (name) => others.length > 0 && (newSkills.get(name)?.isPrivate ?? !skills.loader.find(name, "guest:")),
  );
  if (others.length > 0 && hidden.length + named.length > 0)
    doubts.push(say.unshared({ names: [...hidden, ...named].join(", "), addresses: others.join(", ") }));
  if (plan.config.terminal.approval === "always" && !script && found.length + named.length > 0)
    doubts.push(say.cannotAsk());

  const input = {
    ...given,
    script,
    prompt: task.text && settings.secrets.mask(task.text),
    timezone: old.timezone ?? plan.config.timezone,
    model: modelOf(plan, what, old),
    paused: old.paused || doubts.length > 0,
  };
  // Its channels and skills are not there yet.
  const draft = jobs.draft(input, TERMINAL_ORIGIN, anchorMs);
  const nextMs = nextSlot(scheduleOf(draft), Date.now()) ?? Date.now();
  const when = input.paused
    ? joined([say.paused(), ...doubts], " ")
    : say.next({ time: asTime(nextMs, input.timezone) });
  const addresses = reachable.join(", ") || say.firstOwner();
  const whole = { ...input, deliver: reachable, skills: found.filter((name) => !hidden.includes(name)) };
  plan.add({
    what,
    detail: say.jobDetail({ schedule: old.schedule, zone: input.timezone, addresses, when }),
    key,
    apply: () =>
      store.db.transaction(() => {
        jobs.save(jobs.draft(whole, TERMINAL_ORIGIN, draft.anchorMs));
        plan.markDone(key);
      }),
  });
  return true;
}

function isReachable({ config }: Plan, address: string): boolean {
  const { channel } = parseAddress(address);
  const manifest = Object.hasOwn(manifests, channel) ? manifests[channel] : undefined;
  if (!manifest) return LOCAL_CHANNELS.includes(channel);
  const isOn = manifest.credentials.every(({ key }) => config.channels[channel]?.[key]);
  return isOn && manifest.address.pattern.test(address.slice(channel.length + 1));
}

/** Once the planned owners are there. */
function isPrivateAt({ config, app }: Plan, address: string): boolean {
  const place = parseAddress(address);
  return !!config.channels[place.channel]?.owners.includes(place.chat) || app.people.isPrivateAt(place);
}

/** A job names its model as `provider:id`, so a server of the owner's has to be among the configured ones. */
function modelOf(plan: Plan, what: Message, { model }: OldJob): string | undefined {
  if (!model) return undefined;
  const entry = entryOf(model);
  const configured = [plan.config.model, ...plan.config.fallback_models];
  if (!(entry instanceof Message)) {
    const first = configured.find(({ provider }) => provider === entry.provider);
    if (first?.base_url === entry.base_url) return `${entry.provider}:${entry.model}`;
  }
  return plan.leave(say.jobModel({ job: what, model: `${model.provider}/${model.id}` }), say.defaultModel());
}
