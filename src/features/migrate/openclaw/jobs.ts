import { Message } from "../../../base/messages.ts";
import { addressIn, counterparts } from "../channels.ts";
import { at, fieldsOf, jsonOf, listAt, numberAt, textAt, textsAt } from "../loose.ts";
import { say } from "../messages.ts";
import type { OldJob } from "../old-home.ts";
import { everyOf, hostZone, onEitherDay, quoted, unknownKind } from "../shared.ts";
import type { Claw } from "./config.ts";
import { modelNamed } from "./models.ts";

const BUILT_IN = /^(heartbeat|memory-core|skill-collection-review):/;

/** The database's, over those of the older file. */
function storedJobs({ source, stateDb, config }: Claw): unknown[] {
  const file = source.json(source.locate(textAt(config, "cron.store") ?? source.path("cron/jobs.json")));
  const rows = stateDb
    .rows("SELECT * FROM cron_jobs")
    .map((row) => ({ id: row.job_id, ...fieldsOf(jsonOf(row.job_json)), state: jsonOf(row.state_json) }));
  const all = [...(Array.isArray(file) ? file : listAt(file, "jobs")), ...rows];
  return [...new Map(all.map((job) => [textAt(job, "id", "jobId") ?? job, job])).values()];
}

/** Undefined if the place is left to be found out later. */
export function addressOf(channel: string | undefined, to: string | undefined, thread?: string): string | undefined {
  const name =
    channel && channel !== "last" ? channel : Object.keys(counterparts).find((each) => to?.startsWith(`${each}:`));
  return name && to ? addressIn("openclaw", name, to, thread) : undefined;
}

/** The heartbeat's checklist, where the database has it. */
export function readChecklist(claw: Claw): string | undefined {
  const job = storedJobs(claw).find((each) => textAt(each, "declarationKey") === `heartbeat:${claw.agentId}`);
  const rows = claw.stateDb.rows("SELECT content FROM cron_job_scratch WHERE job_id = ?", textAt(job, "id") ?? "");
  return textAt(rows[0], "content");
}

export const readJobs = (claw: Claw): OldJob[] =>
  storedJobs(claw)
    .filter((job) => (textAt(job, "agentId") ?? claw.defaultAgentId) === claw.agentId)
    .flatMap((job) => {
      const name = textAt(job, "name", "id", "jobId") ?? "job";
      const read = BUILT_IN.test(textAt(job, "declarationKey") ?? "")
        ? say.builtInJob()
        : (claw.source.attempt(say.job({ name }), () => readJob(claw, name, job)) ?? []);
      return read instanceof Message ? (claw.source.leave(say.job({ name }), read) ?? []) : read;
    });

/** A message is the reason why it cannot be brought over. */
function readJob(claw: Claw, name: string, job: unknown): OldJob | Message {
  const timing = timingOf(job);
  if (!timing) return unknownKind("schedule", textAt(job, "schedule.kind"));
  const prompt = textAt(job, "payload.message", "payload.text", "message", "text");
  const script =
    listAt(job, "payload.argv")
      .map((word) => quoted(String(word)))
      .join(" ") || undefined;
  if (!prompt && !script) return unknownKind("task", textAt(job, "payload.kind"));

  const old = (key: string): string[] => [`delivery.${key}`, `payload.${key}`, key];
  const mode =
    textAt(job, "delivery.mode") ??
    ((at(job, "payload.deliver") ?? at(job, "deliver")) === false ? "none" : "announce");
  const [channel, to] = [textAt(job, ...old("channel"), ...old("provider")), textAt(job, ...old("to"))];
  const address = addressOf(channel, to, textAt(job, "delivery.threadId"));
  const isKept = mode !== "announce" && textAt(job, "sessionTarget") !== "main";
  const tools = at(job, "payload.toolsAllowIsDefault") ? [] : textsAt(job, "payload.toolsAllow");
  const model = textAt(job, "payload.model");
  return {
    ...{ name, ...timing, prompt, script },
    deliver: isKept ? ["terminal:local"] : address ? [address] : [],
    model: model ? modelNamed(claw, model) : undefined,
    paused: at(job, "enabled") === false,
    doubts: [
      script && say.sandboxed(),
      mode === "webhook" && say.toWebhook(),
      mode === "announce" && to && !address && say.toLastChannel({ to }),
      textAt(job, "trigger.script") && say.triggered(),
      tools.length > 0 && !tools.includes("*") && say.fewerTools(),
    ].flatMap((doubt) => doubt || []),
  };
}

function timingOf(job: unknown): Pick<OldJob, "schedule" | "timezone" | "anchorMs"> | undefined {
  const expression = textAt(job, "schedule.expr", "schedule.cron", "schedule");
  if (expression) return { schedule: onEitherDay(expression), timezone: textAt(job, "schedule.tz") ?? hostZone() };
  const everyMs = numberAt(job, "schedule.everyMs");
  if (everyMs)
    return everyOf(everyMs, numberAt(job, "state.nextRunAtMs"), numberAt(job, "schedule.anchorMs", "createdAtMs"));
  const time = textAt(job, "schedule.at", "schedule.atMs");
  if (!time) return undefined;
  const isZoned = !time.includes(":") || /(Z|[+-]\d\d:?\d\d)$/i.test(time);
  return { schedule: new Date(Number(time) || (isZoned ? time : `${time}Z`)).toISOString() };
}
