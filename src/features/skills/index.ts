import type { Feature } from "../../app/feature.ts";
import { openSkills } from "./open.ts";
import { skillSettings } from "./settings.ts";

export const skills: Feature = {
  settings: skillSettings,
  shellCommands: [[["skills"], () => import("./cli.ts")]],
  open: openSkills,
};
