import { existsSync } from "node:fs";
import type { Finding } from "../../../channels/contract.ts";
import type { Message } from "../../base/messages.ts";
import { isTooShortToMask, SHORTEST_SECRET } from "../../config/secrets.ts";
import type { Settings } from "../../config/settings.ts";
import { say } from "./messages.ts";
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
  const add = (text: Message, fix: Message) => findings.push({ ok: false, text, fix });
  for (const { path } of mounts.map(parseMount)) if (!existsSync(path)) add(say.noMount({ path }), say.fixMount());
  if (isRemote && mounts.length > 0) add(say.remoteMounts(), say.fixRemoteMounts());
  for (const name of variablesOf(settings.config)) {
    const key = name in credentials ? "terminal.credentials" : "terminal.env";
    if (settings.variable(name) === undefined) add(say.noVariable({ key, name }), say.fixVariable());
    else if (isTooShortToMask(name, settings.variable(name) ?? ""))
      add(say.shortSecret({ key, name }), say.fixShortSecret({ least: SHORTEST_SECRET }));
  }
  return findings;
}
