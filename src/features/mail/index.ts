import type { Feature } from "../../app/feature.ts";
import { say } from "./messages.ts";
import { accountOf, mailSettings } from "./settings.ts";
import { mailTool } from "./tool.ts";

export const mail: Feature = {
  settings: mailSettings,
  open(app) {
    const { settings } = app;
    const tool = mailTool(app);
    const isSetUp = (): boolean => Boolean(settings.config.mail.address);
    return {
      get tools() {
        return isSetUp() ? [tool] : [];
      },
      account: { title: say.title(), isSetUp, connect: async () => (await import("./setup.ts")).connect(settings) },
      checks: { mail: async () => (isSetUp() ? (await import("./setup.ts")).check(accountOf(settings.config)) : []) },
    };
  },
};
