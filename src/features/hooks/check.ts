import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { HookPoint } from "../../agent/hook-points.ts";
import { builtFile } from "../../base/build.ts";
import { textOf, UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { say } from "./messages.ts";

const POINTS: Record<HookPoint, true> = {
  before_tool_call: true,
  after_tool_call: true,
  before_model_call: true,
  after_model_call: true,
  session_start: true,
  session_end: true,
  message_in: true,
  message_out: true,
};

export const isPoint = (name: string): name is HookPoint => Object.hasOwn(POINTS, name);

/** Any other export is taken for a misspelling, since a guard that never runs looks like one that passes. */
export function exportsProblem(names: string[]): Message | undefined {
  const unknown = names.filter((name) => !isPoint(name));
  if (names.length > 0 && unknown.length === 0) return undefined;
  const points = Object.keys(POINTS).join(", ");
  return unknown.length > 0 ? say.wrongExports({ names: unknown.join(", "), points }) : say.noExports({ points });
}

/** The points at which `source` would run. Checks its syntax, imports and exports, and runs none of it. */
export async function checkHook(source: string): Promise<HookPoint[]> {
  const worker = new Worker(builtFile("hook-check-worker.js"), {
    workerData: source,
    execArgv: ["--experimental-vm-modules", "--no-warnings"],
  });
  const [names = []]: string[][] = await once(worker, "message").catch((error) => {
    throw new UserError(say.wouldNotLoad({ cause: textOf(error) }));
  });
  const problem = exportsProblem(names);
  if (problem) throw new UserError(say.refused({ problem }));
  return names.filter(isPoint);
}
