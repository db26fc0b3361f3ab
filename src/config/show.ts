import { stringify } from "yaml";
import { requireKnownKey } from "./keys.ts";
import { isSecretKey } from "./known-secrets.ts";
import type { Settings } from "./settings.ts";
import { valueAt } from "./yaml.ts";

/** The value in force at `path`, default or not, without secrets. A mapping or list is given as YAML. */
export function showSetting(settings: Settings, path: string[]): string {
  requireKnownKey(settings.rules, path);
  const hide = (name: string, value: unknown): unknown =>
    typeof value === "string" && value && isSecretKey(name ? [...path, name] : path) ? "(hidden)" : value;
  const shown: unknown = JSON.parse(JSON.stringify(valueAt(settings.config, path) ?? "", hide));
  return settings.secrets.mask(typeof shown === "object" ? stringify(shown).trimEnd() : String(shown));
}
