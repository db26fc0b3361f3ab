// The main home manages its profiles. A profile, which may have other owners, sees only itself.

import { join, relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { type Home, homeAt, isProfile } from "../../config/home.ts";
import { listProfiles } from "../../config/profiles.ts";
import { Settings } from "../../config/settings.ts";

function namesFrom({ home }: Settings): string[] {
  if (isProfile(home))
    throw new Error("This assistant is a profile itself. Only the main one sees and changes others.");
  return listProfiles(home);
}

/** Without a name, `own`. */
export function settingsOf(own: Settings, profile: string | undefined): Settings {
  if (!profile) return own;
  const names = namesFrom(own);
  if (!names.includes(profile)) throw new Error(`There is no profile "${profile}". There are: ${names.join(", ")}.`);
  return profile === "default" ? own : new Settings(homeAt(join(own.home.profiles, profile)), own.rules);
}

/** A profile's file is edited by its path from the main home, so that the main journey can undo it. */
export const pathFrom = (main: Home, { home }: Settings, file: string): string =>
  relative(main.root, join(home.root, file));

export function describeProfiles(own: Settings): string {
  const describe = (name: string): string => {
    try {
      const { config, channelsOn } = settingsOf(own, name);
      return `model ${config.model.default ?? "not set"}; channels: ${channelsOn.join(", ") || "none"}`;
    } catch (error) {
      return messageOf(error);
    }
  };
  return namesFrom(own)
    .map((name) => `${name}${name === "default" ? " (you)" : ""}: ${describe(name)}`)
    .join("\n");
}
