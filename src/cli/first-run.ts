import { ConfigError } from "../config/errors.ts";
import { detectModel } from "../models/detect.ts";
import type { App } from "./app.ts";

/** With no model set, takes one that is at hand and saves the choice. Throws, saying what to set, if there is none. */
export async function requireModel({ settings, models }: App): Promise<void> {
  const { provider, base_url, default: id } = settings.config.model;
  const found = provider || base_url || id ? undefined : await detectModel(settings, new AbortController().signal);
  if (found) {
    settings.change(Object.entries(found).map(([key, value]) => [["model", key], value]));
    console.error(`Using ${found.default} from ${found.provider}. \`limpet setup\` chooses another model.`);
  }
  const problem = models.problem();
  if (problem) throw new ConfigError(problem);
}
