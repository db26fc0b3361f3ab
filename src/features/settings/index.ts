import type { Feature } from "../../app/feature.ts";
import { settingsApplier, settingsTool } from "./tool.ts";
import { watchGuards } from "./watch.ts";

export const settings: Feature = {
  open(app) {
    app.store.journey.register("settings", settingsApplier(app.settings));
    let look: (() => void) | undefined;
    return {
      tools: [settingsTool(app)],
      start({ signal }) {
        look = watchGuards(app, signal);
      },
      refresh: () => look?.(),
    };
  },
};
