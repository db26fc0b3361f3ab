import { join } from "node:path";
import { UsageError } from "../base/errors.ts";
import { sha256 } from "../base/files.ts";
import type { Home } from "../config/home.ts";
import type { Settings } from "../config/settings.ts";
import type { Audience } from "../store/origin.ts";
import { say } from "./messages.ts";
import { isPrivate } from "./policy.ts";

/** One word of letters and digits that no other audience has. */
export const digestOf = (audience: Audience): string => sha256(audience).slice(0, 16);

/** A readable name that is safe as a folder, on file systems that ignore case too, and as an id at a service. */
export const slugOf = (audience: Audience): string =>
  isPrivate(audience) ? audience : `${audience.replace(/\W+/g, "-").slice(0, 60)}-${digestOf(audience)}`;

export function parseAudience(text: string): Audience {
  if (/^(private$|guest:.|group:.)/.test(text)) return text as Audience;
  throw new UsageError(say.noAudience({ text }));
}

export const workingFolderOf = (home: Home, audience: Audience): string =>
  isPrivate(audience) ? home.files : join(home.groups, slugOf(audience));

/** The question before an untrusted audience uses mounts, variables or servers. "Always" lists them under `shares`. */
export const askToShare = (settings: Settings, audience: Audience, names: string[], action: string) => ({
  reason: say.askToUse({ names: names.join(", ") }),
  action,
  always(): void {
    for (const name of names) settings.append(["shares", audience], name);
  },
});
