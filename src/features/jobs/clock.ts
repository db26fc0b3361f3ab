/** Timers stand still while a laptop sleeps, and ignore a clock that is set, so none is trusted for longer. */
const RING_EVERY_MS = 60_000;

export interface Clock {
  now(): number;
  /** Calls `ring` at `atMs`, or before, and then needs setting again. It replaces the last alarm, and null sets none. */
  setAlarm(atMs: number | null, ring: () => void): void;
}

export function systemClock(): Clock {
  let timer: NodeJS.Timeout | undefined;
  return {
    now: () => Date.now(),
    setAlarm(atMs, ring) {
      clearTimeout(timer);
      if (atMs !== null) timer = setTimeout(ring, Math.min(Math.max(0, atMs - Date.now()), RING_EVERY_MS));
    },
  };
}
