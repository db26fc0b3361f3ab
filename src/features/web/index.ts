import type { Feature } from "../../app/feature.ts";
import { say } from "./messages.ts";
import { webSettings } from "./settings.ts";
import { webExtractTool } from "./web-extract.ts";
import { webSearchTool } from "./web-search.ts";

export const web: Feature = {
  settings: webSettings,
  open: (app) => ({
    tools: [webSearchTool(app), webExtractTool(app)],
    account: { title: say.search(), connect: async () => (await import("./setup.ts")).chooseSearch(app.settings) },
    afterModelSetup: async () => (await import("./setup.ts")).offerSearch(app.settings),
  }),
};
