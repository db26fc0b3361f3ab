import { execFile } from "node:child_process";
import { UserError } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import { say } from "../messages.ts";

const PROGRAM_TIMEOUT_MS = 60_000;

/** What a service manager is asked to keep running. */
export interface Definition {
  /** `limpet`, or `limpet-PROFILE`. */
  name: string;
  /** Node's arguments. Node itself is found on `env.PATH`, so the service outlives a Node whose folder names its version. */
  args: string[];
  env: { LIMPET_HOME: string; PATH: string };
  logs: string;
}

/** `starting` includes the wait before a restart. */
export type ServiceState = "running" | "starting" | "stopped" | "failed";

export interface Manager {
  file: string;
  content: string;
  /** The part of `content` that names the home. */
  homeLine: string;
  /** A command that shows what the gateway printed as it failed. */
  outputCommand: string;
  /** Takes up `file`, and has it started from now on. Resolves to warnings. */
  enable(): Promise<Text[]>;
  /** Stops it, and no longer has it started. */
  disable(): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
  state(): Promise<ServiceState>;
}

/** Resolves to the program's output. Rejects with its error output. */
export function runTool(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) =>
    execFile(program, args, { timeout: PROGRAM_TIMEOUT_MS }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause = error.code === "ENOENT" ? say.programMissing({ program }) : stderr.trim() || error.message.trim();
      reject(new UserError(say.commandFailed({ command: [program, ...args].join(" "), cause }), { cause: error }));
    }),
  );
}
