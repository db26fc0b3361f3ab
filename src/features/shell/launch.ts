import type { Text } from "../../base/messages.ts";
import type { Countdown } from "./countdown.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Tenant } from "./tenant.ts";

/** One shell command, to be run in the working folder. */
export interface Launch {
  command: string;
  env: Record<string, string>;
  /** Shell code to run first, in the working folder. */
  prepare?: string;
  /** What has let go of its output is left running when it ends by itself. */
  sparesDetached?: boolean;
  /** It only shows that a sandbox starts, so it needs no way out. */
  isProbe?: boolean;
  /** All of standard input at once. Without it or a keyboard, the command reads nothing. */
  input?: Buffer;
  keyboard?: Keyboard;
  /** When `signal` aborts at the latest, for a service that wants to be told. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Takes standard output and standard error, in the order written. */
  onOutput(chunk: Buffer): void;
}

/** A command while it runs. */
export interface OpenCommand extends Launch {
  tenant: Tenant;
  countdown: Countdown;
  /** What is added here reaches the model with the command's result. */
  hints: Text[];
}
