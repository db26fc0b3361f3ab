import { randomBytes } from "node:crypto";
import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { renderWeCom } from "../../channels/wecom/channel.ts";
import { Inbox } from "../../channels/wecom/inbox.ts";
import { readWeCom, startWeCom } from "../support/platforms/wecom.ts";
import { channelContract, failureOf, openChannel, recordingHost } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { carryingFiles, noticingSilence, openOn, tellingOfGaps } from "./shared-cases.ts";

channelContract(startWeCom, {
  ping: /<@/,
  skip: {
    "bots are dropped": "WeCom passes on no bot's messages",
    "a reply to the bot": "a quote has no id and no author",
    "a rate limit": "WeCom names no wait",
  },
});
markdownProperties(renderWeCom, readWeCom);
carryingFiles(startWeCom, 20);
noticingSilence(startWeCom);
tellingOfGaps(startWeCom, 5);

async function openGreeted() {
  const opened = await openOn(startWeCom);
  await opened.listen();
  const { id, chat } = opened.platform.say({ text: "hello" });
  await opened.heard("hello");
  return { ...opened, id, place: { chat } };
}

describe("the one connection", () => {
  test("sending shares it, and a check from another process leaves it alone", async () => {
    const { platform, host, place, send, signal } = await openGreeted();
    await Promise.all([send(place, "one"), send(place, "two")]);
    expect(await (await openChannel(platform, { host })).channel.check(signal)).toMatchObject([{ ok: true }]);
    const mistyped = await openChannel(platform, { host, env: { WECOM_SECRET: "wrong" } });
    expect(await mistyped.channel.check(signal)).toMatchObject([{ ok: false }]);
    expect([platform.evictions, host.connections, platform.messages.length]).toEqual([0, 1, 2]);
  });

  test("a message that comes during a check is kept for the next start", async () => {
    const { platform, channel, host, signal } = await openOn(startWeCom);
    platform.say({ text: "early" });
    await channel.check(signal);
    const next = await openChannel(platform, { host });
    await next.listen();
    await next.heard("early");
  });

  test("a kept message that cannot be read is skipped, and does not block the start", async () => {
    const { platform, channel, host, signal } = await openOn(startWeCom);
    platform.say({ raw: { msgtype: "mixed", mixed: {} } });
    platform.say({ text: "readable" });
    await channel.check(signal);
    const next = await openChannel(platform, { host });
    await next.listen();
    await next.heard("readable");
    expect([host.warnings, host.state.get("held")]).toEqual([
      [expect.stringContaining("could not be read")],
      undefined,
    ]);
  });

  test("after an eviction it comes back at once, and after a second it waits", async () => {
    const { platform, host, errors } = await openGreeted();
    for (const connections of [2, 3]) {
      platform.evict();
      await expect.poll(() => host.connections).toBe(connections);
    }
    expect(errors).toMatchObject([
      { message: expect.stringContaining("Another program"), retryAfterMs: undefined },
      { retryAfterMs: 60_000 },
    ]);
  });

  test("it outlasts a full disk, and each heartbeat tries to store what waits", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const { platform, channel, host, signal } = await openOn(startWeCom);
    const next = (event) => new Promise((resolve) => Object.assign(host, { [event]: resolve }));
    const [warned, connected] = [next("warn"), next("connected")];
    host.full = true;
    host.state.set = () => expect.unreachable("database or disk is full");
    void channel.listen(signal);
    await connected;
    platform.say({ text: "keep me" });
    expect(String(await warned)).toContain("disk is full");
    const stored = next("receive");
    vi.advanceTimersByTime(30_000);
    expect([(await stored).text, platform.pings]).toEqual(["keep me", 1]);
  });

  test("the owner is told of what did not fit in memory, once there is space for a warning", async () => {
    const host = Object.assign(recordingHost(), {
      warn: (problem) => host.full || host.warnings.push(String(problem)),
    });
    host.state.set = () => expect.unreachable("database or disk is full");
    const inbox = new Inbox(host, undefined);
    const take = (id) => {
      inbox.take({
        msgid: `m${id}`,
        chattype: "single",
        from: { userid: "ann" },
        msgtype: "text",
        text: { content: "hi" },
      });
    };
    const { receive } = host;
    const full = new Error("database or disk is full");
    host.full = true;
    host.receive = () => {
      throw full;
    };
    for (let id = 0; id <= 1000; id++) take(id);
    await inbox.takeHeld();
    Object.assign(host, { full: false, receive });
    inbox.retry();
    take("later");
    await inbox.takeHeld();
    expect(host.received).toHaveLength(1001);
    expect(host.warnings).toEqual([expect.stringMatching(/messages were lost, since 1,?000.*send it again/)]);
  });
});

describe("receiving", () => {
  test("a voice note is its words, a quote is its text, and a raw control character is no obstacle", async () => {
    const { platform, id, heard } = await openGreeted();
    platform.say({ raw: { msgtype: "voice", voice: { content: "买燕麦" } } });
    platform.say({ text: "wh\u0014y?", replyTo: id });
    expect(await heard("买燕麦")).toMatchObject({ attachments: [] });
    expect(await heard("why?")).toMatchObject({ replyTo: { text: "hello" } });
  });

  test("a file keeps its name and its place in line, and outlasts its address", async () => {
    const { platform, channel, host, heard, signal } = await openGreeted();
    const old = join(host.folder(), "old");
    writeFileSync(old, "");
    utimesSync(old, 0, 0);
    const data = randomBytes(320_000);
    platform.say({ files: [{ name: "季度 报告.pdf", mime: "application/pdf", data }] });
    platform.say({ text: "sum it up" });
    await heard("sum it up");
    platform.expireDownloads();
    const [attachment] = host.received[1].attachments;
    expect(attachment.name).toBe("季度 报告.pdf");
    expect((await buffer(await channel.download(attachment, signal))).equals(data)).toBe(true);
    expect(existsSync(old)).toBe(false);
  });

  test("a process that dies while it waits for a file's name loses neither that message nor the next", async () => {
    const { platform, host, stop } = await openGreeted();
    platform.beforeDownload = () => new Promise(() => {});
    platform.say({ files: [{ name: "a.pdf", mime: "application/pdf", data: Buffer.from("x") }] });
    platform.say({ text: "sum it up" });
    await expect.poll(() => platform.calls.length === 1 && host.state.get("held")).toContain("sum it up");
    const survivor = recordingHost([platform.owner.id]);
    survivor.state.set("held", host.state.get("held"));
    await stop();
    platform.beforeDownload = undefined;
    await (await openChannel(platform, { host: survivor })).listen();
    expect(survivor.received).toMatchObject([{ attachments: [{ name: "a.pdf" }] }, { text: "sum it up" }]);
    expect(survivor.state.get("held")).toBeUndefined();
  });

  test("a stranger's file is not fetched, and one that was gone is asked for again", async () => {
    const { platform, channel, host, listen, signal } = await openOn(startWeCom);
    const files = [{ name: "a.pdf", mime: "application/pdf", data: Buffer.from("x") }];
    for (const from of [platform.stranger, platform.owner]) platform.say({ files, from });
    platform.expireDownloads();
    await listen();
    await expect.poll(() => host.received).toHaveLength(2);
    expect(platform.calls).toHaveLength(1);
    expect((await failureOf(channel.download(host.received[1].attachments[0], signal))).message).toContain(
      "Send it again",
    );
  });
});

describe("sending", () => {
  test("an answer goes under its question while that is open, and anything else unasked", async () => {
    const { platform, id, place, send } = await openGreeted();
    await send(place, "an answer", { replyTo: id });
    await send(place, "a report");
    platform.expireQuestions();
    await send(place, "a late answer", { replyTo: id });
    expect(platform.messages.map(({ via }) => via)).toEqual(["respond", "send", "send"]);
  });

  test.each([
    ["the answer replaces", "Done"],
    ["ends by itself without an answer", undefined],
  ])("a turn that lasts gets a sign, which %s", async (_, answer) => {
    const { platform, channel, id, place, send, signal } = await openGreeted();
    for (const _ of [1, 2, 3]) await channel.showTyping(place, id, signal);
    expect(platform.openStreams.size).toBe(1);
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    await channel.hideTyping(place, id, signal);
    if (answer) await send(place, answer, { replyTo: id });
    vi.advanceTimersByTime(10_000);
    vi.useRealTimers();
    await expect.poll(() => platform.openStreams.size).toBe(0);
    expect(platform.messages).toMatchObject([{ text: answer ?? "✓" }]);
  });

  test("a sign that WeCom would cut off says that work goes on, and the answer follows", async () => {
    const { platform, channel, id, place, send, signal } = await openGreeted();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    for (const _ of [1, 2]) await channel.showTyping(place, id, signal);
    vi.advanceTimersByTime(5 * 60_000);
    vi.useRealTimers();
    await expect.poll(() => platform.openStreams.size).toBe(0);
    await send(place, "Done", { replyTo: id });
    expect(platform.messages).toMatchObject([{ text: "Still working on it…" }, { text: "Done" }]);
  });

  test("a rate limit is transient, and a chat that never wrote is explained", async () => {
    const { platform, place, send } = await openGreeted();
    platform.failSends(1, { status: 429 });
    expect(await failureOf(send(place, "hi"))).toMatchObject({ failure: "transient" });
    expect((await failureOf(send({ chat: platform.guest.id }, "hi"))).message).toMatch(
      /invalid chatid \(93006\)\. A bot can write only/,
    );
  });

  test("a large file goes in pieces", async () => {
    const { platform, channel, place, signal } = await openGreeted();
    const data = randomBytes(1_200_000);
    await channel.sendFile(place, { name: "a.webp", kind: "image", data, key: "k" }, signal);
    expect([platform.messages[0].raw.msgtype, platform.messages[0].file.data.equals(data)]).toEqual(["file", true]);
  });
});
