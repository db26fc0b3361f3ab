import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { UserError } from "../config/errors.ts";
import { packageRoot } from "../config/home.ts";
import { type Download, download, type Limits } from "./download.ts";

const MOST_AT_ONCE = 3;
const HEAP_MB = 512;

export type Reading = { text: string } | { problem: string };

const readings = new Set<Promise<unknown>>();

/** A page or document as plain text. */
export async function readPage(address: string, limits: Limits): Promise<string> {
  const page = await download(address, limits);
  while (readings.size >= MOST_AT_ONCE) await Promise.race(readings).catch(() => {});
  const reading = readInWorker(page, limits.signal).finally(() => readings.delete(reading));
  readings.add(reading);
  const result: Reading = await reading;
  if ("problem" in result) throw new UserError(result.problem);
  return result.text;
}

/** Parsing can take seconds. A thread keeps it from stalling other chats, can be ended, and gives its memory back. */
async function readInWorker(page: Download, signal: AbortSignal): Promise<Reading> {
  signal.throwIfAborted();
  const worker = new Worker(join(packageRoot, "dist", "page-worker.js"), {
    workerData: page,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  try {
    const [reading] = await once(worker, "message", { signal });
    return reading;
  } finally {
    void worker.on("error", () => {}).terminate();
  }
}
