import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openChannel } from "./contract.ts";

/** The texts handed over, each message once, as the inbox would keep them. */
export const textsOf = (host) => [...new Map(host.received.map(({ id, text }) => [id, text])).values()];

export async function restart(platform, host) {
  const next = await openChannel(platform, { host });
  await next.listen();
  return next;
}

/** Cases for a platform that keeps no events for an absent bot. `history` matches its calls that read a chat. */
export function catchingUp(start, { history }) {
  /** A channel that has run once and is now down. */
  async function stopped(before = (_platform) => {}) {
    const platform = await start();
    onTestFinished(() => platform.close());
    await before(platform);
    const first = await openChannel(platform);
    await first.listen();
    await first.stop();
    await expect.poll(platform.isConnected).toBe(false);
    return first;
  }

  describe("catching up", () => {
    test("chats never seen before are read, but not from before the first start", async () => {
      const { platform, host } = await stopped(async ({ say, group }) => {
        say({ text: "old" });
        say({ text: "old", chat: group, mention: true });
        await sleep(5);
      });
      platform.say({ text: "owner" });
      platform.say({ text: "guest", from: platform.guest });
      platform.say({ text: "group", chat: platform.group, mention: true });
      platform.say({ text: "thread", ...platform.startThread(), mention: true });
      await restart(platform, host);
      await expect.poll(() => textsOf(host).sort()).toEqual(["group", "guest", "owner", "thread"]);
      expect(host.received.every(({ addressed }) => addressed)).toBe(true);
    });

    test("an outage of any length is read whole, also in a chat never seen before", async () => {
      const { platform, host, heard } = await stopped();
      platform.say({ text: "on the first day", chat: platform.group, mention: true });
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 20 * 86_400_000, shouldAdvanceTime: true });
      onTestFinished(() => void vi.useRealTimers());
      await restart(platform, host);
      await heard("on the first day");
      expect(host.warnings).toEqual([]);
    });

    test("several pages come in order, before live messages, and only once", async () => {
      const { platform, host, heard } = await stopped();
      const texts = Array.from({ length: 450 }, (_, index) => `m${index}`);
      for (const text of texts) platform.say({ text });
      platform.failCalls(history, 1, { status: 500, chat: platform.directChat(platform.owner) });
      const second = await restart(platform, host);
      platform.say({ text: "live" });
      await heard("live");
      expect(textsOf(host)).toEqual([...texts, "live"]);
      await second.stop();
      await expect.poll(platform.isConnected).toBe(false);
      host.received.length = 0;
      platform.say({ text: "next" });
      await restart(platform, host);
      await heard("next");
      expect(textsOf(host)).toEqual(["next"]);
    });

    test("a refused history holds nothing up", async () => {
      const { platform, host, heard } = await stopped();
      platform.failCalls(history, Infinity, { status: 403 });
      const { errors } = await restart(platform, host);
      platform.say({ text: "live" });
      await heard("live");
      expect(errors).toEqual([]);
    });

    test("live messages pass a history that is down, and the gap is still read later", async () => {
      const { platform, host, heard } = await stopped();
      platform.say({ text: "missed" });
      platform.failCalls(history, 1, { status: 429, retryAfter: 600, chat: platform.directChat(platform.owner) });
      const second = await restart(platform, host);
      platform.say({ text: "live" });
      await heard("live");
      await second.stop();
      expect(textsOf(host)).toEqual(["live"]);
      await restart(platform, host);
      await heard("missed");
    });
  });
}
