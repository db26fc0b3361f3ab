import { existsSync } from "node:fs";
import { openApp, rulesOf } from "../app/app.ts";
import { askGateway } from "../app/control.ts";
import type { App, Cli } from "../app/feature.ts";
import { textOf, UserError } from "../base/errors.ts";
import { completeHome, findHome, type Home } from "../config/home.ts";
import type { LogEcho } from "../config/log.ts";
import { followProxy } from "../config/proxy.ts";
import { Settings } from "../config/settings.ts";
import { warn } from "../console/output.ts";
import { FEATURES } from "../features/index.ts";
import { say } from "./messages.ts";

export class CommandLine implements Cli {
  readonly rules = rulesOf(FEATURES);

  constructor(private readonly chosenProfile: () => string | undefined) {}

  get profile(): string | undefined {
    return this.chosenProfile();
  }

  get home(): Home {
    const home = findHome(this.profile);
    if (home.root !== findHome().root && !existsSync(home.root))
      throw new UserError(say.noSuchProfile({ profile: this.profile ?? "" }));
    return home;
  }

  settings(): Settings {
    completeHome(this.home);
    const settings = new Settings(this.home, this.rules);
    for (const warning of settings.warnings) warn(warning);
    return settings;
  }

  openApp(settings = this.settings(), echo?: LogEcho): App {
    // A home that is only tried out, and then thrown away, has no say in it.
    if (settings.home.root === this.home.root) followProxy(settings);
    return openApp(settings, FEATURES, echo);
  }

  async withApp(work: (app: App) => void | Promise<void>): Promise<void> {
    const app = this.openApp();
    try {
      await work(app);
    } finally {
      await app.close();
      await this.refreshGateway();
    }
  }

  withFeature: Cli["withFeature"] = (open, work) => this.withApp((app) => work({ ...app.use(open), ...app }));

  async refreshGateway(): Promise<void> {
    await askGateway(this.home, "refresh").catch((error: unknown) => warn(textOf(error)));
  }
}
