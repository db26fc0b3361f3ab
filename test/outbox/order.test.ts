import { expect, onTestFinished, test, vi } from "vitest";
import { makeSettings, openTestApp } from "../support/settings.ts";

test.for([249, 250, 251])("%i ms into a wait of 250, no later message passes the one that is tried again", (ms) => {
  const { outbox } = openTestApp(makeSettings({})).store;
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const to = { channel: "telegram", chat: "1" };
  const [first] = ["first", "second"].map((markdown) => outbox.add({ to, kind: "report", markdown }));
  outbox.postpone(outbox.get(first), "down", Date.now() + 250);
  vi.setSystemTime(Date.now() + ms);
  expect(outbox.next(to, true)).toMatchObject(ms < 250 ? { waitMs: 250 - ms } : { row: { id: first }, waitMs: 0 });
});
