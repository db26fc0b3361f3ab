import { hostListsOf } from "../../access/reach.ts";
import type { Settings } from "../../config/settings.ts";
import type { Door } from "./door.ts";

/** A tunnel is judged only when it opens, so all are cut when a host leaves a list. */
export function hangUpOnLoss(door: Door, settings: Settings, signal: AbortSignal): void {
  const listed = (): string[] => {
    const { trusted_hosts, allow_private } = hostListsOf(settings);
    return [...trusted_hosts.map((host) => `trusted ${host}`), ...allow_private];
  };
  let before = listed();
  const stopWatching = settings.onChange(() => {
    const now = listed();
    if (before.some((entry) => !now.includes(entry))) door.hangUp();
    before = now;
  });
  signal.addEventListener("abort", stopWatching);
}
