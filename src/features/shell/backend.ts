import type { Logger } from "pino";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import type { OpenCommand } from "./launch.ts";
import type { View } from "./view.ts";
import type { Workbenches } from "./workbenches.ts";

export interface Backend {
  /**
   * Gives the exit status, once all that the command started has closed its output.
   * On abort it ends everything and settles within about a second. Rejects if the command could not be started.
   */
  run(launch: OpenCommand): Promise<number>;
}

export interface BackendContext {
  settings: Settings;
  log: Logger;
  /** A remote back end keeps each one's files apart. */
  audience: Audience;
  /** The real path of the audience's working folder on this machine. */
  folder: string;
  view(): View;
  workbenches: Workbenches;
  /** The variables that its commands are given. */
  variables: string[];
  /** Its rights are for this command alone, so nothing of it may last. */
  isOneOff: boolean;
}
