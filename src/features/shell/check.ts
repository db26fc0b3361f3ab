import { existsSync } from "node:fs";
import type { Finding } from "../../../channels/contract.ts";
import { isTooShortToMask, SHORTEST_SECRET } from "../../config/secrets.ts";
import type { Settings } from "../../config/settings.ts";
import { networkCautions } from "./network/modes.ts";
import { variablesOf } from "./rights.ts";
import { parseMount } from "./view.ts";

/** Whether the variable's value is masked in output. */
export function isSecret(settings: Settings, name: string): boolean {
  const value = settings.variable(name) ?? "";
  return settings.secrets.mask(value) !== value;
}

/** What is wrong with `terminal.mounts`, `terminal.env` and `terminal.credentials`. */
export function checkSettings(settings: Settings, isRemote: boolean): Finding[] {
  const { mounts, credentials } = settings.config.terminal;
  const findings: Finding[] = networkCautions(settings.config).map(({ path, message }) => ({
    // To have no network is safe, and may be meant.
    ok: path.includes("network"),
    text: message,
  }));
  const add = (text: string, fix: string) => findings.push({ ok: false, text, fix });
  for (const { path } of mounts.map(parseMount))
    if (!existsSync(path))
      add(`terminal.mounts names ${path}, which does not exist`, "Make the folder, or correct the setting.");
  if (isRemote && mounts.length > 0)
    add(
      "terminal.mounts has no effect on a remote back end",
      "Remove the setting, or choose a back end on this machine.",
    );
  for (const name of variablesOf(settings.config)) {
    const key = name in credentials ? "terminal.credentials" : "terminal.env";
    if (settings.variable(name) === undefined) add(`${key} names ${name}, which is not set`, "Set it in .env.");
    else if (isTooShortToMask(name, settings.variable(name) ?? ""))
      add(
        `${key} names ${name}, which is too short to be masked, so commands do not get it`,
        `Use a secret of ${SHORTEST_SECRET} or more characters.`,
      );
  }
  return findings;
}
