import type { Feature } from "../../app/feature.ts";
import { openRestart } from "./restart.ts";

export const update: Feature = {
  shellCommands: [[["update"], () => import("./cli.ts")]],
  open: openRestart,
};
