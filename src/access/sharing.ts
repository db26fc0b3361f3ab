import type { Settings } from "../config/settings.ts";
import type { Audience } from "../store/origin.ts";
import { say } from "./messages.ts";

/** The question before an untrusted audience uses mounts, variables or servers. "Always" lists them under `shares`. */
export const askToShare = (settings: Settings, audience: Audience, names: string[], action: string) => ({
  reason: say.askToUse({ names: names.join(", ") }),
  action,
  always(): void {
    for (const name of names) settings.append(["shares", audience], name);
  },
});
