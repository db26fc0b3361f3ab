import type { Feature } from "../../app/feature.ts";
import { settingsApplier, settingsTool } from "./tool.ts";

export const settings: Feature = {
  open(app) {
    app.store.journey.register("settings", settingsApplier(app.settings));
    return { tools: [settingsTool(app)] };
  },
};
