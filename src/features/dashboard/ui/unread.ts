import { useEffect } from "preact/hooks";
import { call } from "./api.ts";
import { Shared, useShared } from "./shared.ts";

const LOOK_EVERY_MS = 15_000;

const latestId = new Shared(0);
const seenId = new Shared(Number(localStorage.getItem("seen")));
addEventListener("storage", () => seenId.set(Number(localStorage.getItem("seen"))));

export const lookForMessages = (): void =>
  void call("latestMessage", {}).then(
    (id) => latestId.set(id),
    () => undefined,
  );

/** Whether the chat has a message that no tab of this browser has shown. A hidden tab gets no events, so it asks. */
export function useUnread(isReading: boolean): boolean {
  const [latest, seen] = [useShared(latestId), useShared(seenId)];
  useEffect(() => {
    lookForMessages();
    const timer = setInterval(() => document.hidden && lookForMessages(), LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  useEffect(() => {
    if (!isReading || latest === 0) return;
    localStorage.setItem("seen", String(latest));
    seenId.set(latest);
  }, [isReading, latest]);
  return !isReading && latest > seen;
}
