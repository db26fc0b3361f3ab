import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { useProxies } from "../../base/proxy.ts";
import type { Answer, Call } from "./thread.ts";

type Handler = (event: unknown) => unknown;

const answer = (message: Answer): void => parentPort?.postMessage(message);
useProxies(workerData.proxies);
const handlers: Record<string, Handler> = await import(pathToFileURL(workerData.path).href);

parentPort?.on("message", async ({ id, point, event }: Call) => {
  try {
    const { block } = Object(await handlers[point]?.(event));
    answer({ id, block: block ? String(block) : undefined });
  } catch (error) {
    answer({ id, threw: String(error) });
  }
});
answer({ id: 0, exports: Object.keys(handlers) });
