import { getEventListeners } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { storedThreads } from "../../channels/email/threads.ts";
import { holdConnection } from "../../channels/socket/connection.ts";
import { Cursors } from "../../channels/socket/cursors.ts";
import { Lanes } from "../../channels/socket/lanes.ts";

function memoryState() {
  const rows = new Map();
  const set = (key, value) => void (value === undefined ? rows.delete(key) : rows.set(key, value));
  return { rows, set, get: (key) => rows.get(key) };
}

test("a lost connection leaves nothing on the channel's signal, and the next one still stops", async () => {
  const life = new AbortController();
  await expect(holdConnection(life.signal, () => Promise.reject(new Error("lost")))).rejects.toThrow("lost");
  expect(getEventListeners(life.signal, "abort")).toEqual([]);
  await expect(holdConnection(life.signal, async () => life.abort())).resolves.toBeUndefined();
});

test("a cursor follows the platform's positions when the local clock is ahead of them", () => {
  const cursors = new Cursors(memoryState(), BigInt);
  cursors.advance({ stream: "chat", position: 7n });
  cursors.advance({ stream: "chat", position: 5n });
  expect(cursors.of("chat")).toBe(7n);
});

test("a new chat is read from a week before the outage, which a sleep or an unread history does not shorten", () => {
  const [hourMs, dayMs] = [3_600_000, 86_400_000];
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const [state, life] = [memoryState(), new AbortController()];
  const start = () => Number(new Cursors(state, BigInt).of("new"));
  const silent = () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) });
  const lanes = new Lanes({ signal: life.signal }, new Cursors(state, BigInt), silent);
  vi.advanceTimersByTime(30 * dayMs);
  expect(start()).toBe(23 * dayMs - hourMs);
  vi.setSystemTime(50 * dayMs);
  vi.advanceTimersByTime(hourMs);
  expect(start()).toBe(23 * dayMs);
  lanes.catchUp(["unread"]);
  vi.advanceTimersByTime(dayMs);
  expect(start()).toBe(23 * dayMs);
  life.abort();
  expect(vi.getTimerCount()).toBe(0);
});

test("mail threads that nobody writes in are forgotten", () => {
  const state = memoryState();
  const threads = storedThreads(state);
  const place = (thread) => ({ chat: "ann@example.com", thread: String(thread) });
  for (let thread = 0; thread < 600; thread++)
    for (const each of [thread, "busy"]) threads.set(place(each), { subject: `About ${each}`, chain: [] });
  expect([0, 599, "busy"].map((each) => threads.get(place(each)).subject)).toEqual([
    undefined,
    "About 599",
    "About busy",
  ]);
  expect(state.rows.size).toBe(501);
});
