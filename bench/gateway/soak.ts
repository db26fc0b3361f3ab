// 20,000 turns over 1,000 chats, one in fifty with a sandboxed command.
import { setTimeout as sleep } from "node:timers/promises";
import { openFiles, residentMib, treeOf } from "./processes.ts";
import { ANSWER, openRig } from "./rig.ts";
import { limpet } from "./subjects.ts";

const CHATS = 1000;
const ROUNDS = 20;
const AT_ONCE = 20;
/** Longer than idle connections are kept. */
const REST_MS = 15_000;

export async function soak() {
  const rig = await openRig(limpet, { chats: CHATS });
  const columns = {};
  async function read(label) {
    await sleep(REST_MS);
    const { pid } = rig.child;
    columns[label] = {
      "Resident memory, MiB": residentMib(pid),
      "Open files and sockets": openFiles(pid),
      "Child processes": treeOf(pid).length - 1,
    };
  }
  const command = { calls: [{ name: "terminal", arguments: { command: "echo soak" } }] };
  rig.model.respondWith(({ messages }) => (messages.at(-1).content.endsWith("Run it") ? command : ANSWER));
  try {
    await rig.start();
    await read("Start");
    for (let round = 1; round <= ROUNDS; round++) {
      const waiting = rig.people.entries();
      const talk = async () => {
        for (const [index, person] of waiting)
          await rig.ask((index + round) % 50 === 0 ? "Run it" : `Turn ${round}`, person);
      };
      await Promise.all(Array.from({ length: AT_ONCE }, talk));
      for (const record of [rig.model.requests, rig.telegram.messages, rig.telegram.calls]) record.length = 0;
      if (round % 5 === 0) await read(`${(round * CHATS).toLocaleString("en-US")} turns`);
    }
    return columns;
  } finally {
    await rig.close();
  }
}
