import { askGateway } from "../app/control.ts";
import type { App, Cli } from "../app/feature.ts";
import { ConfigError } from "../base/errors.ts";
import { completeHome } from "../config/home.ts";
import { Settings } from "../config/settings.ts";
import { speak, worded } from "../console/output.ts";
import { detectModel } from "../models/detect.ts";
import { say } from "./messages.ts";

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";

/** With no model set, takes one that is at hand and saves the choice. */
async function adoptModel(settings: Settings): Promise<void> {
  const { provider, base_url, default: id } = settings.config.model;
  const found = provider || base_url || id ? undefined : await detectModel(settings, new AbortController().signal);
  if (!found) return;
  settings.change(Object.entries(found).map(([key, value]) => [["model", key], value]));
  console.error(worded(say.adoptedModel({ model: found.default, provider: found.provider })));
}

/** Throws, saying what to set, if no model is set or at hand. */
export async function requireModel({ settings, models }: App): Promise<void> {
  await adoptModel(settings);
  const problem = models.problem();
  if (problem) throw new ConfigError(problem);
}

/** Asks in the terminal for what would stop a gateway from starting: a model, and an owner for each channel. */
export async function askWhatIsMissing(cli: Cli, { chatOnly }: { chatOnly: boolean }): Promise<void> {
  if (await askGateway(cli.home, "status")) return;
  completeHome(cli.home);
  const app = cli.openApp(new Settings(cli.home, cli.rules));
  speak(app.settings.config.language);
  try {
    await adoptModel(app.settings);
    if (app.models.problem()) {
      const { setUp, setUpModel } = await import("./setup/wizard.ts");
      await (chatOnly ? setUpModel(app) : setUp(cli, app));
    } else if (!chatOnly && app.settings.ownerless.length > 0)
      await (await import("./setup/pairing.ts")).offerPairing(cli, app);
  } finally {
    await app.close();
  }
}
