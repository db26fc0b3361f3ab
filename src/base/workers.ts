// Parsing a page or a PDF can take seconds. A thread keeps it from stalling other chats, can be ended, and gives its memory back.

import { once } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import { unlessAborted } from "./abort.ts";
import { builtFile } from "./build.ts";
import { codeOf, messageOf, UserError } from "./errors.ts";

const MOST_AT_ONCE = 3;
const HEAP_MB = 512;
/** Buffers and WebAssembly lie outside the heap, and show only in the growth of the whole process. */
const GROWTH_MB = 1024;
const TOO_LARGE = { problem: "It takes more memory than one file may use." };

type Reading = { text: string } | { problem: string };

const readings = new Set<Promise<unknown>>();

/** `entry` names an entry point of the build, which calls `answerWith`. */
export async function readInWorker(entry: string, workerData: unknown, signal: AbortSignal): Promise<string> {
  while (readings.size >= MOST_AT_ONCE) {
    const oneEnded = Promise.race(readings).catch(() => {});
    await unlessAborted(oneEnded, signal);
  }
  const reading = runWorker(entry, workerData, signal).finally(() => readings.delete(reading));
  readings.add(reading);
  const result: Reading = await reading;
  if ("problem" in result) throw new UserError(result.problem);
  return result.text;
}

export async function answerWith(work: Promise<string>): Promise<void> {
  const reading: Reading = await work.then(
    (text) => ({ text }),
    (error) => ({ problem: messageOf(error) }),
  );
  parentPort?.postMessage(reading);
}

async function runWorker(entry: string, workerData: unknown, signal: AbortSignal): Promise<Reading> {
  signal.throwIfAborted();
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  const worker = new Worker(builtFile(`${entry}.js`), { workerData, resourceLimits });
  const mostBytes = process.memoryUsage.rss() + GROWTH_MB * 2 ** 20;
  const watch = setInterval(() => process.memoryUsage.rss() > mostBytes && worker.emit("message", TOO_LARGE), 100);
  try {
    const [reading] = await once(worker, "message", { signal });
    return reading;
  } catch (error) {
    if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") return TOO_LARGE;
    throw error;
  } finally {
    clearInterval(watch);
    void worker.on("error", () => {}).terminate();
  }
}
