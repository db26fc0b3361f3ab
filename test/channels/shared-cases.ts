import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { PNG } from "../support/model.ts";
import { failureOf, openChannel } from "./contract.ts";

/** Opens the channel on a new platform that must end the test with nothing refused. */
export async function openOn(start, options = undefined) {
  const platform = await start();
  onTestFinished(() => {
    platform.close();
    expect(platform.refused).toEqual([]);
  });
  return openChannel(platform, options);
}

/** Cases for a channel that uploads files of at most `maxMb`. */
export function carryingFiles(start, maxMb) {
  test("a picture comes with its caption", async () => {
    const { platform, channel, listen, heard, signal } = await openOn(start);
    await listen();
    platform.say({ text: "what is this?", files: [{ name: "a.png", mime: "image/png", data: PNG }] });
    const { text, attachments } = await heard("what is");
    expect({ text, attachments }).toMatchObject({ text: "what is this?", attachments: [{ kind: "image" }] });
    expect(await buffer(await channel.download(attachments[0], signal))).toEqual(PNG);
  });

  test("a file past the limit is refused before it is uploaded", async () => {
    const { platform, channel, signal } = await openOn(start);
    const file = { name: "big.zip", kind: "file", key: "k", data: Buffer.alloc(maxMb * 2 ** 20 + 1) };
    const error = await failureOf(channel.sendFile({ chat: platform.owner.id }, file, signal));
    expect(error).toMatchObject({ failure: "permanent", message: expect.stringContaining(`${maxMb} MB`) });
    expect(platform.calls).toEqual([]);
  });
}

/** For a platform that keeps a message for no longer than `keptMinutes`. */
export function tellingOfGaps(start, keptMinutes) {
  test("the owner is told once of a gap in listening, and not of a short one", async () => {
    const first = await openOn(start);
    const { platform, host } = first;
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const counts = [];
    for (const minutes of [0, keptMinutes - 1, keptMinutes + 1, 0]) {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      const { listen, stop } = await openChannel(platform, { host });
      await listen();
      await stop();
      counts.push(host.warnings.length);
    }
    expect(counts).toEqual([0, 0, 1, 1]);
    expect(host.warnings[0]).toContain("may have missed messages");
  });
}

/** For a channel whose heartbeat is an interval of 30 seconds. */
export function noticingSilence(start) {
  test("a connection that goes silent is given up", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const { platform, channel, host, signal } = await openOn(start);
    const connected = new Promise((resolve) => Object.assign(host, { connected: resolve }));
    const failure = failureOf(channel.listen(signal));
    await connected;
    platform.silent = true;
    vi.advanceTimersByTime(90_000);
    expect(await failure).toMatchObject({
      failure: "transient",
      message: expect.stringContaining("stopped answering"),
    });
  });
}

/** For a channel that buys access tokens. */
export function renewingTokens(start) {
  test("one access token serves many sends, and is replaced when the platform drops it", async () => {
    const { platform, channel, send, signal } = await openOn(start);
    const place = { chat: platform.owner.id };
    await send(place, "one");
    await send(place, "two");
    platform.expireTokens();
    await send(place, "three");
    platform.expireTokens();
    await channel.sendFile(place, { name: "a.png", kind: "image", data: PNG, key: "k" }, signal);
    expect(platform.messages).toHaveLength(4);
    expect(platform.calls.filter((call) => /access_?token/i.test(call))).toHaveLength(3);
  });
}
