import { spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { constants } from "node:os";
import { codeOf, UserError } from "../../base/errors.ts";
import { keepEnd } from "../../base/text.ts";
import type { Launch } from "./backend.ts";
import { bootLine, StartWatch } from "./script.ts";

/** How long a cancelled command has to end by its lifeline, before its launcher is killed. */
export const GRACE_MS = 700;
const COMPLAINT_CHARS = 2000;

/** A launcher's own status can mislead: ssh has 255 for its failures, and a Docker client has given 0 for a failed command. */
const REPORT_STATUS = `trap 'echo "[limpet: status $?]" >&2' EXIT`;
const REPORTED_STATUS = /\[limpet: status (\d+)\]/;

/** Limpet's own variables whose names match. A launcher gets what it needs and no secret. */
export const hostVariables = (names: RegExp): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));

export interface Launcher {
  program: string;
  /** They end in `sh -c BOOT`. */
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Shell code to run before the command. */
  prepare: string;
}

/** Runs a command through a program on this machine, such as bwrap, docker or ssh. */
export async function runThrough({ program, args, env, prepare }: Launcher, launch: Launch): Promise<number> {
  launch.signal.throwIfAborted();
  const child = spawn(program, args, { env, cwd: "/", detached: true });
  await once(child, "spawn").catch((error) => {
    throw codeOf(error) === "ENOENT" ? new UserError(`${program} is not installed`) : error;
  });

  const output = new StartWatch(launch.onOutput);
  let complaint = "";
  child.stdout.on("data", output.add);
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = keepEnd(complaint + text, COMPLAINT_CHARS);
  });
  // A launcher that fails closes the pipe early, and says why on standard error.
  child.stdin.on("error", () => {});
  if (!launch.signal.aborted) child.stdin.write(bootLine(launch, `${prepare}\n${REPORT_STATUS}`));
  if (launch.input) child.stdin.end(launch.input);

  let killer: NodeJS.Timeout | undefined;
  const cancelling = addAbortListener(launch.signal, () => {
    child.stdin.destroy();
    killer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
    }, GRACE_MS);
  });
  const [code, signal] = (await once(child, "close")) as [number | null, NodeJS.Signals];
  cancelling[Symbol.dispose]();
  clearTimeout(killer);

  launch.signal.throwIfAborted();
  if (!output.started) throw new UserError(complaint.trim() || `${program} ended with status ${code ?? signal}`);
  const status = REPORTED_STATUS.exec(complaint)?.[1];
  if (status !== undefined) return Number(status);
  launch.onOutput(Buffer.from(`\n[The command was cut off] ${complaint}`));
  return code === null ? 128 + constants.signals[signal] : code || 1;
}
