import { existsSync } from "node:fs";
import { type App, openApp } from "../app/app.ts";
import { askGateway } from "../app/control.ts";
import { UserError } from "../base/errors.ts";
import { completeHome, findHome, type Home } from "../config/home.ts";
import { Settings } from "../config/settings.ts";
import { modelProblems } from "../models/check.ts";
import { warn } from "./output.ts";

/** What the parts above the settings require of them. */
export const CHECKS = [modelProblems];

/** How a command reaches the home that was chosen. */
export class Cli {
  constructor(private readonly chosenProfile: () => string | undefined) {}

  get profile(): string | undefined {
    return this.chosenProfile();
  }

  get home(): Home {
    const home = findHome(this.profile);
    if (home.root !== findHome().root && !existsSync(home.root))
      throw new UserError(`There is no profile "${this.profile}". Make it with: limpet profile create ${this.profile}`);
    return home;
  }

  /** Completes the home, and prints the settings' warnings. */
  settings(): Settings {
    completeHome(this.home);
    const settings = new Settings(this.home, CHECKS);
    for (const warning of settings.warnings) warn(warning);
    return settings;
  }

  /** Afterwards a running gateway takes up whatever `work` changed. */
  async withApp(work: (app: App) => void | Promise<void>): Promise<void> {
    const app = openApp(this.settings(), "silent");
    try {
      await work(app);
    } finally {
      await app.close();
      await this.refreshGateway();
    }
  }

  async refreshGateway(): Promise<void> {
    await askGateway(this.home, "refresh").catch((error: Error) => warn(error.message));
  }
}
