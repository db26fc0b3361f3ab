import type { Feature } from "../../app/feature.ts";
import { contextOf } from "./context.ts";
import { closed, listenForDashboard } from "./listen.ts";
import { say } from "./messages.ts";
import { dashboardSettings } from "./settings.ts";
import type { TokenKind } from "./tokens.ts";

export const dashboard: Feature = {
  settings: dashboardSettings,
  shellCommands: [[["dashboard"], () => import("./cli.ts")]],
  open(app) {
    let listening: ReturnType<typeof listenForDashboard> = Promise.resolve(closed(say.chatOnly()));
    return {
      async start(gateway) {
        if (!gateway.chatOnly) listening = listenForDashboard(contextOf(app, gateway));
        await listening;
      },
      controls: { dashboard: async (kind: TokenKind) => (await listening)(kind) },
    };
  },
};
