// The takeover page's line to the gateway.

import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../../base/errors.ts";
import type { Gesture } from "../../../browser/protocol.ts";
import { call, type Output } from "../api.ts";
import { toast } from "../data.ts";

const RETRY_MS = 2000;

export type View = Output<"browserView">;

/** The next picture is asked for when the last has come, so a slow line skips some and never lags. */
export function useView(): View | undefined {
  const [view, setView] = useState<View>();
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    async function follow(seen?: number): Promise<void> {
      while (!signal.aborted)
        try {
          const next = await call("browserView", { seen }, signal);
          seen = next.version;
          setView(next);
        } catch {
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        }
    }
    void follow();
    return () => leaving.abort();
  }, []);
  return view;
}

const waiting: Gesture[] = [];
let sending = Promise.resolve();

/** Keeps gestures in order, with one request under way at a time. Resolves when these and all before are done. */
export function drive(...gestures: Gesture[]): Promise<void> {
  for (const gesture of gestures) {
    const last = waiting.at(-1);
    if (last?.type === "wheel" && gesture.type === "wheel")
      Object.assign(last, { right: last.right + gesture.right, down: last.down + gesture.down });
    else waiting.push(gesture);
  }
  sending = sending
    .then(async () => void (waiting.length > 0 && (await call("browserDrive", { gestures: waiting.splice(0) }))))
    .catch((error) => toast.set({ text: messageOf(error), isError: true }));
  return sending;
}
