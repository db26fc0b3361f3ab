import type { Feature } from "../../app/feature.ts";
import { openMemory } from "./open.ts";
import { memorySettings } from "./settings.ts";

export const memory: Feature = {
  settings: memorySettings,
  shellCommands: [
    [["memory"], () => import("./cli.ts")],
    [["sessions"], () => import("./sessions-cli.ts")],
  ],
  open: openMemory,
};
