import { setTimeout as sleep } from "node:timers/promises";
import { cpuByThread, cpuMsSince, residentMib } from "./processes.ts";
import { ANSWER, median, openRig, repeat, scriptCalls } from "./rig.ts";

const CROWD = 50;
const LARGE_CROWD = 500;
const COMMANDS = 10;
const SLOW_MODEL_MS = 200;
/** Lets a subject finish what it does after answering, so that each reply is timed alone. */
const BETWEEN_MESSAGES_MS = 100;

const continues = (request, previous) =>
  JSON.stringify([request.tools, request.messages.slice(0, previous.messages.length)]) ===
  JSON.stringify([previous.tools, previous.messages]);

export const replyTimes = (rig, count) =>
  repeat(count, (round) => sleep(BETWEEN_MESSAGES_MS).then(() => rig.ask(`Message ${round}`)));

/** Until the last answer, with a model that takes its time. Each round has chats of its own. */
async function crowdTime(rig, size, round) {
  rig.model.respondWith(() => ({ text: ANSWER, delayMs: SLOW_MODEL_MS }));
  await sleep(1000);
  const people = rig.people.slice(1 + round * size, 1 + (round + 1) * size);
  return Math.max(...(await Promise.all(people.map((person) => rig.ask("Hello", person)))));
}

/** Each rig's median. They take turns, so that the machine's moods touch each alike. */
export async function inTurns(rigs, rounds, measure) {
  const times = await repeat(rounds, (round) => repeat(rigs.length, (at) => measure(rigs[at], round)));
  return rigs.map((_, at) => median(times.flatMap((round) => round[at])));
}

/** The first start makes the home, and is not timed. */
async function withRigs(subjects, chats, measure) {
  const rigs = await repeat(subjects.length, (at) => openRig(subjects[at], { chats }));
  try {
    for (const rig of rigs) await rig.start();
    return await measure(rigs);
  } finally {
    for (const rig of rigs) await rig.close();
  }
}

export const measureSpeed = (subjects, { starts, replies, crowds }) =>
  withRigs(subjects, 1 + CROWD * crowds, async (rigs) => {
    const startMs = await inTurns(rigs, starts, (rig) => rig.stop().then(rig.start));
    const replyMs = await inTurns(rigs, replies / 10, (rig) => replyTimes(rig, 10));
    // Side requests, such as for a title, offer no tools.
    const chats = rigs.map(({ model }) => model.requests.filter(({ tools }) => tools?.length));
    const crowdMs = await inTurns(rigs, crowds, (rig, round) => crowdTime(rig, CROWD, round));
    return chats.map((chat, at) => ({
      "Start to first answer, ms": startMs[at],
      "Message in to reply out, median ms": replyMs[at],
      "50 chats at once, ms": crowdMs[at],
      "First request, bytes": Buffer.byteLength(JSON.stringify(chat[0] ?? rigs[at].model.requests[0])),
      "Requests that repeat the last as prefix":
        chat[0] && `${chat.slice(1).filter((each, last) => continues(each, chat[last])).length} of ${chat.length - 1}`,
    }));
  });

export const measureLargeCrowd = (subjects, rounds) =>
  withRigs(subjects, 1 + LARGE_CROWD * rounds, async (rigs) => {
    const crowdMs = await inTurns(rigs, rounds, (rig, round) => crowdTime(rig, LARGE_CROWD, round));
    return crowdMs.map((ms) => ({ "500 chats at once, ms": ms }));
  });

/** Each turn is in a chat of its own. `tool` is the subject's name for its shell. */
export const measureCommands = (subject, tool, turns) =>
  withRigs([subject], 1 + turns, async (rigs) => {
    const echo = (_, index) => ({ name: tool, arguments: { command: `echo sum-$((${index} + 100))` } });
    const [turnMs] = await inTurns(rigs, turns, async (rig, turn) => {
      await sleep(1000);
      const results = scriptCalls(rig, Array.from({ length: COMMANDS }, echo));
      const ms = await rig.ask("Run them", rig.people[1 + turn]);
      if (results.filter((result, index) => result.includes(`sum-${index + 100}`)).length !== COMMANDS)
        throw new Error(`Not every command ran: ${results}`);
      return ms;
    });
    return { "A turn with ten commands, ms": turnMs };
  });

/** Rigs that have each answered once are left alone, side by side. */
export async function measureIdle(rigs, settleMs) {
  await sleep(settleMs);
  const before = rigs.map(({ child }) => cpuByThread(child.pid));
  await sleep(60_000);
  return rigs.map(({ child }, index) => ({
    "Resident memory, idle, MiB": residentMib(child.pid),
    "Idle CPU, % of a core": cpuMsSince(child.pid, before[index]) / 600,
  }));
}
