import type { Feature } from "../../app/feature.ts";
import { openTasks } from "./open.ts";
import { taskSettings } from "./settings.ts";

export const tasks: Feature = {
  settings: taskSettings,
  shellCommands: [[["tasks"], () => import("./cli.ts")]],
  open: openTasks,
};
