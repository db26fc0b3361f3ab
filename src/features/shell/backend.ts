import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import type { View } from "./view.ts";

/** One shell command, to be run in the working folder. */
export interface Launch {
  command: string;
  env: Record<string, string>;
  /** Standard input. Without it, the command reads nothing. */
  input?: Buffer;
  /** When `signal` aborts at the latest, for a service that wants to be told. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Takes standard output and standard error, in the order written. */
  onOutput(chunk: Buffer): void;
}

export interface Backend {
  /**
   * Gives the exit status, once all that the command started has closed its output, and ends what is left.
   * On abort it ends everything and settles within about a second. Rejects if the command could not be started.
   */
  run(launch: Launch): Promise<number>;
}

export interface BackendContext {
  settings: Settings;
  /** A remote back end keeps each one's files apart. */
  audience: Audience;
  /** The real path of the audience's working folder on this machine. */
  folder: string;
  view(): View;
}
