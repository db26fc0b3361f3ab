import type { Feature } from "../../app/feature.ts";
import { settingsApplier, settingsTool } from "./tool.ts";

export const settings: Feature = {
  open({ settings, store: { journey } }) {
    journey.register("settings", settingsApplier(settings));
    return { tools: [settingsTool(settings, journey)] };
  },
};
