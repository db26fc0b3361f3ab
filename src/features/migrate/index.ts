import type { Feature } from "../../app/feature.ts";

export const migrate: Feature = {
  shellCommands: [[["migrate", "claw", "setup"], () => import("./cli.ts")]],
  open: (app) => ({ setUp: async (cli) => (await import("./cli.ts")).offerImports(cli, app) }),
};
