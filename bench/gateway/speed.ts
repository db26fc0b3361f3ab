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
function crowdTimes(rig, size, rounds) {
  rig.model.respondWith(() => ({ text: ANSWER, delayMs: SLOW_MODEL_MS }));
  return repeat(rounds, async (round) => {
    await sleep(1000);
    const people = rig.people.slice(1 + round * size, 1 + (round + 1) * size);
    return Math.max(...(await Promise.all(people.map((person) => rig.ask("Hello", person)))));
  });
}

/** The first start makes the home, and is not timed. */
export async function measureSpeed(subject, { starts, replies, crowds }) {
  const rig = await openRig(subject, { chats: 1 + CROWD * crowds });
  try {
    await rig.start();
    const startMs = await repeat(starts, () => rig.stop().then(rig.start));
    const replyMs = await replyTimes(rig, replies);
    // Side requests, such as for a title, offer no tools.
    const chat = rig.model.requests.filter(({ tools }) => tools?.length);
    const crowdMs = await crowdTimes(rig, CROWD, crowds);
    return {
      "Start to first answer, ms": median(startMs),
      "Message in to reply out, median ms": median(replyMs),
      "50 chats at once, ms": median(crowdMs),
      "First request, bytes": Buffer.byteLength(JSON.stringify(chat[0] ?? rig.model.requests[0])),
      "Requests that repeat the last as prefix":
        chat[0] && `${chat.slice(1).filter((each, at) => continues(each, chat[at])).length} of ${chat.length - 1}`,
    };
  } finally {
    await rig.close();
  }
}

export async function measureLargeCrowd(subject) {
  const rounds = 3;
  const rig = await openRig(subject, { chats: 1 + LARGE_CROWD * rounds });
  try {
    await rig.start();
    return { "500 chats at once, ms": median(await crowdTimes(rig, LARGE_CROWD, rounds)) };
  } finally {
    await rig.close();
  }
}

/** Each turn is in a chat of its own. `tool` is the subject's name for its shell. */
export async function measureCommands(subject, tool, turns) {
  const rig = await openRig(subject, { chats: 1 + turns });
  const echo = (_, index) => ({ name: tool, arguments: { command: `echo sum-$((${index} + 100))` } });
  try {
    await rig.start();
    const turnMs = await repeat(turns, async (turn) => {
      await sleep(1000);
      const results = scriptCalls(rig, Array.from({ length: COMMANDS }, echo));
      const ms = await rig.ask("Run them", rig.people[1 + turn]);
      if (results.filter((result, index) => result.includes(`sum-${index + 100}`)).length !== COMMANDS)
        throw new Error(`Not every command ran: ${results}`);
      return ms;
    });
    return { "A turn with ten commands, ms": median(turnMs) };
  } finally {
    await rig.close();
  }
}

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
