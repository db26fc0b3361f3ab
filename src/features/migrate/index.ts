import type { Feature } from "../../app/feature.ts";
import { hideEarlierSkills } from "./earlier-skills.ts";

export const migrate: Feature = {
  shellCommands: [[["migrate", "claw", "setup"], () => import("./cli.ts")]],
  open: (app) => ({
    setUp: async (cli) => (await import("./cli.ts")).offerImports(cli, app),
    start() {
      try {
        hideEarlierSkills(app);
      } catch (error) {
        app.log.error({ err: error }, "Could not make the imported skills private. The next start tries again");
      }
    },
  }),
};
