import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors.ts";
import { writeWhole } from "../base/files.ts";
import { completeHome, findHome, type Home } from "./home.ts";
import type { Rules } from "./load.ts";
import { say } from "./messages.ts";
import type { Settings } from "./settings.ts";
import { type Change, changeSources } from "./sources.ts";

export function listProfiles({ profiles } = findHome()): string[] {
  const entries = existsSync(profiles) ? readdirSync(profiles, { withFileTypes: true }) : [];
  return [
    "default",
    ...entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name)
      .sort(),
  ];
}

/** The home that a new profile would have. Throws if the name is unfit or taken. */
export function freeProfile(name: string): Home {
  const home = findHome(name);
  if (name === "default" || existsSync(home.root)) throw new UserError(say.profileTaken({ name }));
  return home;
}

export interface ProfileSeed {
  /** Its model, with that model's key, and its time zone are copied. Nothing else is. */
  modelFrom?: { settings: Settings; key?: string };
  soul?: string;
}

export function createProfile(name: string, rules: Rules, { modelFrom, soul }: ProfileSeed = {}): Home {
  const home = freeProfile(name);
  completeHome(home);
  // Any free port, so that profiles can run side by side.
  const changes: Change[] = [[["dashboard", "port"], 0]];
  if (modelFrom) {
    const { model, timezone } = modelFrom.settings.config;
    for (const [key, value] of Object.entries({ ...model, api_key: modelFrom.key }))
      changes.push([["model", key], value]);
    if (modelFrom.settings.written(["timezone"])) changes.push([["timezone"], timezone]);
  }
  changeSources(home, { ...rules, checks: [] }, changes);
  if (soul) writeWhole(join(home.workspace, "SOUL.md"), `${soul.trim()}\n`);
  return home;
}

export function deleteProfile(name: string): void {
  if (name === "default") throw new UserError(say.defaultProfileStays());
  if (!listProfiles().includes(name)) throw new UserError(say.noProfile({ name }));
  rmSync(findHome(name).root, { recursive: true });
}
