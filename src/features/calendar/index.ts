import type { Feature } from "../../app/feature.ts";
import { CALENDAR_CHANGE } from "./input.ts";
import { say } from "./messages.ts";
import { calendarSettings } from "./settings.ts";
import { calendarTool } from "./tool.ts";

export const calendar: Feature = {
  settings: calendarSettings,
  open(app) {
    const { settings, store } = app;
    const tool = calendarTool(app);
    const isSetUp = (): boolean =>
      Boolean(settings.config.calendar.url) || Object.keys(settings.config.calendar.links).length > 0;
    store.journey.registerRemote(CALENDAR_CHANGE, {
      apply: async (edits) => (await import("./changes.ts")).applyEdits(settings.config.calendar, edits),
      question: async (change) => (await import("./changes.ts")).questionAbout(change),
    });
    return {
      get tools() {
        return isSetUp() ? [tool] : [];
      },
      account: { title: say.title(), isSetUp, connect: async () => (await import("./setup.ts")).connect(settings) },
      checks: { calendar: async () => (isSetUp() ? (await import("./setup.ts")).check(settings.config.calendar) : []) },
    };
  },
};
