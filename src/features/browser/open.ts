import type { App, OpenFeature } from "../../app/feature.ts";
import { attempt } from "../../console/findings.ts";
import { openShell } from "../shell/open.ts";
import { openTasks } from "../tasks/open.ts";
import { Browser } from "./browser.ts";
import { say } from "./messages.ts";
import { Takeover } from "./takeover.ts";
import { browserTool } from "./tool.ts";

export function openBrowser(app: App) {
  const browser = new Browser(app);
  const takeover = new Takeover(browser, app.use(openTasks).tasks);
  const { sandbox } = app.use(openShell);
  const feature: OpenFeature = {
    tools: [browserTool(async () => new (await import("./actions.ts")).Actions(app, browser, takeover, sandbox))],
    checks: {
      browser: () =>
        attempt(say.seeDocs(), async (signal) => (await import("./program.ts")).check(app.settings, signal)),
    },
    account: { title: say.title(), connect: async () => (await import("./setup.ts")).setUpBrowser(app.settings) },
    close: () => browser.close(),
  };
  return { ...feature, takeover };
}
