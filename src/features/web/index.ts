import type { Feature } from "../../app/feature.ts";
import { webSettings } from "./settings.ts";
import { webExtractTool } from "./web-extract.ts";
import { webSearchTool } from "./web-search.ts";

export const web: Feature = {
  settings: webSettings,
  open: (app) => ({
    tools: [webSearchTool(app), webExtractTool(app)],
    afterModelSetup: async () => (await import("./setup.ts")).offerSearch(app.settings),
  }),
};
