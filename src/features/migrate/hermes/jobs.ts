import { basename, relative } from "node:path";
import type { Message } from "../../../base/messages.ts";
import { addressIn } from "../channels.ts";
import { at, fieldsOf, numberAt, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldJob } from "../old-home.ts";
import { everyOf, hostZone, onEitherDay, quoted, unknownKind } from "../shared.ts";
import { homeChatOf, platformsOf } from "./channels.ts";
import type { Hermes } from "./config.ts";
import { toModel } from "./models.ts";

const WITHOUT_COUNTERPART = ["workdir", "context_from", "monitor_script", "monitor_url"];

export const zoneOf = ({ variables, config }: Hermes): string | undefined =>
  variables.HERMES_TIMEZONE ?? textAt(config, "timezone");

export function readJobs(hermes: Hermes): OldJob[] {
  const { source } = hermes;
  const file = source.json("cron/jobs.json");
  const stored = Object.entries<unknown>(Object(Array.isArray(file) ? file : at(file, "jobs")));
  return stored.flatMap(([key, job]) => {
    const name = textAt(job, "name", "id") ?? key;
    const leave = (why: Message) => source.leave(say.job({ name }), why) ?? [];
    const timing = timingOf(job);
    const runsLeft = (numberAt(job, "repeat.times") ?? Infinity) - (numberAt(job, "repeat.completed") ?? 0);
    if (at(job, "state") === "completed" || runsLeft <= 0) return leave(say.finishedJob());
    if (!timing) return leave(unknownKind("schedule", textAt(job, "schedule.kind")));
    const [script, model] = [textAt(job, "script"), textAt(job, "model")];
    const skills = [...new Set(textsAt(job, "skills", "skill"))];
    const prompt = textAt(job, "prompt") ?? (skills.length > 0 ? "Do what the loaded skills say." : undefined);
    const lost = WITHOUT_COUNTERPART.filter((key) => textsAt(job, key).length > 0);
    const main = fieldsOf(hermes.config.model);
    const hasOwn = textAt(job, "base_url") || (textAt(job, "provider") ?? main.provider) !== main.provider;
    return {
      ...{ name, ...timing, skills },
      timezone: zoneOf(hermes) ?? hostZone(),
      prompt: script && at(job, "no_agent") ? undefined : prompt,
      script: script && commandFor(hermes, script),
      deliver: destinationsOf(hermes, job),
      model: model ? toModel(hermes, hasOwn ? job : main, model) : undefined,
      paused: at(job, "enabled") === false || at(job, "state") === "paused",
      doubts: [
        script && say.sandboxed(),
        runsLeft < Infinity && at(job, "schedule.kind") !== "once" && say.runsLeft({ count: runsLeft }),
        textsAt(job, "enabled_toolsets").length > 0 && say.fewerTools(),
        lost.length > 0 && say.lostKeys({ keys: lost.join(", ") }),
      ].flatMap((doubt) => doubt || []),
    };
  });
}

function timingOf(job: unknown): Pick<OldJob, "schedule" | "anchorMs"> | undefined {
  const [minutes, time, expression] = [
    numberAt(job, "schedule.minutes"),
    textAt(job, "schedule.run_at"),
    textAt(job, "schedule.expr", "schedule"),
  ];
  if (minutes) return everyOf(minutes * 60_000, Date.parse(textAt(job, "next_run_at") ?? "") || undefined);
  if (time) return { schedule: time.replace(/\.\d+/, "") };
  const fields = expression?.split(/\s+/);
  // croniter has the seconds last.
  return (
    fields && { schedule: onEitherDay((fields.length === 6 ? [fields[5], ...fields.slice(0, 5)] : fields).join(" ")) }
  );
}

/** Its scripts are copied to the same folder under `workspace/files`. */
function commandFor({ source }: Hermes, script: string): string {
  const inside = relative(
    source.path("scripts"),
    /^[~/]/.test(script) ? source.locate(script) : source.path("scripts", script),
  );
  const path = `scripts/${inside.startsWith("..") ? basename(script) : inside}`;
  return `${/\.(ba)?sh$/.test(script) ? "bash" : "python3"} ${quoted(path)}`;
}

function destinationsOf(hermes: Hermes, job: unknown): string[] {
  const [channel, chat, thread] = ["platform", "chat_id", "thread_id"].map((key) => textAt(job, `origin.${key}`));
  const homeOf = (name: string): string[] =>
    [homeChatOf(hermes, name) ?? []].flat().map((home) => addressIn("hermes", name, home));
  const targets = (textsAt(job, "deliver").join() || "local").split(",").map((target) => target.trim());
  const addresses = targets.flatMap((target) => {
    if (target === "local") return targets.length === 1 ? "terminal:local" : [];
    if (target === "origin") return channel && chat ? addressIn("hermes", channel, chat, thread) : [];
    if (target === "all") return platformsOf(hermes).flatMap(homeOf);
    const [name = "", to] = target.split(/:(.*)/);
    return to ? addressIn("hermes", name, to) : (homeOf(name)[0] ?? target);
  });
  return [...new Set(addresses)];
}
