// Drives the built program through seeded faults, and records what was said and when each process died.
import { watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { backlogOf, LOCAL } from "../faults/support.ts";
import { call, launch, startLimpet } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { goalStep, startOf, subagentStep, TASK_KINDS, traced } from "./tasks.ts";

const PEOPLE = ["Bea", "Cal", "Dee"];
/** Where the kills are aimed, in turn. */
const MOMENTS = ["start", "tool", "send", "any", "model"];
const KINDS = ["long", "slow", ...Array(5).fill("tool"), ...Array(13).fill("plain")];
const FILLER = "and so on, at some length. ".repeat(170);

/** Park and Miller's generator. The seed fixes the plan; the system's timing still differs between runs. */
function dice(seed) {
  let state = (Math.abs(seed) % 2_147_483_646) + 1;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  next();
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (share) => next() < share, pick: (items) => items[below(items.length)] };
}

/** Answers every message and every task's end since its last answer by number, after the calls that they ask for. */
function modelStep({ messages }, random, tally, trace) {
  const since = messages.slice(
    messages.findLastIndex(({ role, tool_calls }) => role === "assistant" && !tool_calls) + 1,
  );
  const said = since.flatMap(({ role, content }) => (role === "user" ? content : [])).join("\n");
  const asked = [...said.matchAll(/^ask-(\d+) (\w+)$/gm)].map(([, number, kind]) => ({ number, kind }));
  const ended = [...said.matchAll(/^<outside source="\w+ \d+">\n.*task-(\d+)/gm)].map(([, number]) => `end-${number}`);
  const delegated = /^Task: (task-\d+)$/m.exec(said)?.[1];
  const goal = said.includes("[Go on with the goal") && /goal of this chat: (task-\d+)/.exec(said)?.[1];
  const isAnswer = asked.length + ended.length > 0;
  if (!(isAnswer || delegated || goal) || said.includes("Why now:")) return { text: "Nothing to save." };
  if (random.chance(0.08)) {
    const [name, step] = random.pick([
      ["model 500s", { status: 500 }],
      ["model 429s", { status: 429, headers: { "retry-after": "0" } }],
      ["model streams dropped", { text: "Half of a", drop: true }],
    ]);
    tally(name);
    return step;
  }
  const history = JSON.stringify(messages);
  if (delegated) return subagentStep(delegated, history, trace);
  if (!isAnswer) return goalStep(goal, history, trace, JSON.stringify(since));
  const [start] = asked.flatMap((each) => (TASK_KINDS.includes(each.kind) && startOf(each, history, trace)) || []);
  if (start) return start;
  const due = asked.find(({ number, kind }) => kind === "tool" && !history.includes(`echo ${number} >>`));
  if (due) return call("terminal", traced(trace, due.number));
  const marks = (word) => asked.map(({ number }) => `${word}-${number}`).join(" ");
  const has = (kind) => asked.some((each) => each.kind === kind);
  const text = `${marks("head")} ${has("long") ? FILLER : "with a few words between them"} ${marks("tail")} ${ended.join(" ")}`;
  return has("slow") ? { text, chunkSize: Math.ceil(text.length / 7), chunkMs: 200 } : { text, chunkSize: 500 };
}

function placesOn(platform) {
  const people = [platform.owner, ...PEOPLE.map(platform.addPerson)];
  platform.settings.owners = people.map(({ id }) => id);
  const shared = [{ chat: platform.group }, platform.startThread(), platform.startThread()];
  return [
    ...people.map((from) => ({ platform, where: { from } })),
    ...shared.flatMap((place) =>
      people.slice(0, 2).map((from) => ({ platform, where: { from, ...place, mention: true } })),
    ),
  ];
}

export async function storm({ seed, messages, tasks, kills }) {
  const [plan, modelDice] = [dice(seed), dice(seed + 1)];
  const platforms = await Promise.all(THREE.map(([, start]) => start()));
  const places = platforms.flatMap(placesOn);
  const bot = await startLimpet({ platforms, config: LOCAL });
  /** `deaths` has, for each kill, how many messages each platform held by then. */
  const record = { bot, platforms, said: [], deaths: [], faults: {} };
  const tally = (name) => {
    record.faults[name] = (record.faults[name] ?? 0) + 1;
  };

  let aim: string | undefined;
  const reach = (moment) => {
    if (aim === moment) bot.gateway.child.kill("SIGKILL");
  };
  bot.model.respondWith((request) => {
    reach("model");
    return modelStep(request, modelDice, tally, join(bot.home.files, "trace"));
  });
  const traces = watch(bot.home.files, () => reach("tool"));
  onTestFinished(() => traces.close());
  // The platform has taken the message, and has not yet said so.
  for (const { messages: sent } of platforms)
    sent.push = (message) => {
      reach("send");
      return Array.prototype.push.call(sent, message);
    };

  function speak(wanted) {
    const number = record.said.length + 1;
    const started = record.said.filter(({ kind }) => TASK_KINDS.includes(kind)).length;
    const isTaskDue = started < (number * tasks) / messages;
    const kind = wanted ?? (isTaskDue ? TASK_KINDS[started % TASK_KINDS.length] : plan.pick(KINDS));
    // After other people's words, a goal would need a yes.
    const { platform, where } = plan.pick(places.filter(({ where }) => kind !== "goal" || !where.chat));
    const { id, chat, thread } = platform.say({ ...where, text: `ask-${number} ${kind}` });
    const queue = [platform.name, chat, thread, thread ? "" : where.from.id].join(" ");
    record.said.push({ number, kind, platform, id, chat, thread, queue });
  }

  function disturb() {
    const platform = plan.pick(platforms);
    const earlier = plan.pick(record.said);
    const [name, cause] = plan.pick([
      ["sockets dropped", () => platform.dropConnections()],
      ["platform 429s", () => platform.failSends(1, { retryAfter: 1 })],
      ["platform 500s", () => platform.failSends(1, { status: 500 })],
      ["redeliveries", () => earlier.platform.redeliver(earlier.id)],
    ]);
    tally(name);
    cause();
  }

  const isUp = () => platforms.every(({ name }) => bot.gateway.stderr.includes(`${name} is connected`));
  for (let round = 1; round <= kills; round++) {
    const count = Math.round((messages * round) / kills) - record.said.length;
    const [moment, killAt] = [MOMENTS[round % MOMENTS.length], Math.floor(count / 2) + plan.below(count / 3)];
    const { child, exited } = bot.gateway;
    if (moment === "start") await sleep(200 + plan.below(1200));
    else await expect.poll(() => isUp() || bot.gateway.stderr).toBe(true);
    // Without a lull, most turns would meet three kills and end in a notice, which proves less than an answer.
    if (moment === "tool" || moment === "any") await expect.poll(() => backlogOf(bot).unanswered).toBe(0);
    // What comes after the kill is said to a bot that is down.
    for (let index = 0; index < count; index++) {
      speak(index === killAt && moment === "tool" ? "tool" : undefined);
      if (plan.chance(0.2)) disturb();
      if (index === killAt) aim = moment;
      reach("any");
      reach("start");
      await sleep(plan.below(90));
    }
    await Promise.race([exited, sleep(2000)]);
    aim = undefined;
    child.kill("SIGKILL");
    await exited;
    expect(child.signalCode, bot.gateway.stderr).toBe("SIGKILL");
    tally("kills");
    // Requests that the process wrote before it died are still to be read.
    await sleep(50);
    record.deaths.push(Object.fromEntries(platforms.map(({ name, messages: sent }) => [name, sent.length])));
    bot.gateway = launch(bot.home, ["gateway"]);
  }
  await expect.poll(() => isUp() || bot.gateway.stderr).toBe(true);
  return record;
}
