import type { Feature } from "../../app/feature.ts";

export const audit: Feature = { shellCommands: [[["audit"], () => import("./cli.ts")]] };
