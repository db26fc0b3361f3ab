import { type ChildProcess, spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { codeOf, UserError } from "../../base/errors.ts";
import { keepEnd } from "../../base/text.ts";
import type { Launch } from "./launch.ts";
import { say } from "./messages.ts";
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

/** A started `sh -c BOOT`. */
interface Shell {
  name: string;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Its launcher's exit status, once both outputs have closed. */
  ended: Promise<number>;
  kill?(): void;
}

export async function started(child: ChildProcess): Promise<void> {
  await once(child, "spawn").catch((error) => {
    throw codeOf(error) === "ENOENT" ? new UserError(say.notInstalled({ program: child.spawnfile })) : error;
  });
}

/** Runs a command through a program on this machine, such as docker or ssh. */
export async function runThrough({ program, args, env, prepare }: Launcher, launch: Launch): Promise<number> {
  launch.signal.throwIfAborted();
  const child = spawn(program, args, { env, cwd: "/", detached: true });
  await started(child);
  const { stdin, stdout, stderr } = child;
  const ended = once(child, "close").then(
    ([code, signal]) => code ?? 128 + constants.signals[signal as NodeJS.Signals],
  );
  return converse({ name: program, stdin, stdout, stderr, ended, kill: () => child.kill("SIGKILL") }, launch, prepare);
}

/** Gives a shell its command, and takes the output and the exit status. */
export async function converse(shell: Shell, launch: Launch, prepare: string): Promise<number> {
  const output = new StartWatch(launch.onOutput);
  let complaint = "";
  shell.stdout.on("data", output.add).resume();
  shell.stderr
    .setEncoding("utf8")
    .resume()
    .on("data", (text: string) => {
      complaint = keepEnd(complaint + text, COMPLAINT_CHARS);
    });
  // A launcher that fails closes the pipe early, and says why on standard error.
  shell.stdin.on("error", () => {});
  if (!launch.signal.aborted) shell.stdin.write(bootLine(launch, `${prepare}\n${REPORT_STATUS}`));
  if (launch.input) shell.stdin.end(launch.input);
  launch.keyboard?.lines.pipe(shell.stdin);

  let killer: NodeJS.Timeout | undefined;
  const cancelling = addAbortListener(launch.signal, () => {
    shell.stdin.destroy();
    killer = setTimeout(() => {
      shell.kill?.();
      shell.stdout.destroy();
      shell.stderr.destroy();
    }, GRACE_MS);
  });
  const code = await shell.ended;
  cancelling[Symbol.dispose]();
  clearTimeout(killer);

  launch.signal.throwIfAborted();
  if (!output.started)
    throw new UserError(complaint.trim() || say.endedAtOnce({ program: shell.name, status: String(code) }));
  const status = REPORTED_STATUS.exec(complaint)?.[1];
  if (status !== undefined) return Number(status);
  launch.onOutput(Buffer.from(`\n[The command was cut off] ${complaint}`));
  return code || 1;
}
