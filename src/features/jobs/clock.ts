import type { ScheduledTask } from "node-cron";
import { LONGEST_TIMER_MS } from "../../base/duration.ts";

/** Messages that waited for the start come first. */
const LOAD_AFTER_MS = 2000;

export interface Clock {
  now(): number;
  /** Calls `ring` at `atMs`, and perhaps before. It replaces the last alarm, and null sets none. */
  setAlarm(atMs: number | null, ring: () => void): void;
}

/** Timers stand still while a laptop sleeps, and ignore a clock that is set, so node-cron also rings each minute. */
export function systemClock(): Clock {
  let alarm: { timer: NodeJS.Timeout; ring(): void } | undefined;
  let minutes: Promise<ScheduledTask> | undefined;
  const options = { timezone: "UTC", missedExecutionTolerance: 60_000, suppressMissedWarning: true, unref: true };
  return {
    now: Date.now,
    setAlarm(atMs, ring) {
      clearTimeout(alarm?.timer);
      if (atMs === null) {
        void minutes?.then((task) => task.destroy());
        [alarm, minutes] = [undefined, undefined];
        return;
      }
      alarm = { timer: setTimeout(ring, Math.min(Math.max(0, atMs - Date.now()), LONGEST_TIMER_MS)), ring };
      minutes ??= new Promise((resolve) => setTimeout(resolve, LOAD_AFTER_MS).unref())
        .then(() => import("node-cron"))
        .then((cron) => cron.schedule("* * * * *", () => alarm?.ring(), options));
    },
  };
}
