import type { Feature } from "../../app/feature.ts";
import { openJobs } from "./open.ts";
import { jobSettings } from "./settings.ts";

export const jobs: Feature = {
  settings: jobSettings,
  shellCommands: [[["cron"], () => import("./cli.ts")]],
  open: openJobs,
};
