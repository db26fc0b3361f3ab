import type { Feature } from "../../app/feature.ts";
import { openSkills } from "./open.ts";

export const skills: Feature = { shellCommands: [[["skills"], () => import("./cli.ts")]], open: openSkills };
