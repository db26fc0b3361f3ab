import type { Feature } from "../../app/feature.ts";
import { say } from "./messages.ts";
import { webSettings } from "./settings.ts";
import { webExtractTool } from "./web-extract.ts";
import { webSearchTool } from "./web-search.ts";

export const web: Feature = {
  settings: webSettings,
  open: (app) => ({
    tools: [webSearchTool(app), webExtractTool(app)],
    async afterModelSetup() {
      const { needsConsent } = await import("./search/search.ts");
      if (!needsConsent(app.settings)) return;
      const { agrees } = await import("../../console/dialog.ts");
      app.settings.change([[["web", "keyless"], await agrees(say.mayUseKeyless())]]);
    },
  }),
};
