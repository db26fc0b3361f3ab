import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { renderFeishu } from "../../channels/feishu/card.ts";
import { readFeishu, startFeishu } from "../support/platforms/feishu.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { carryingFiles, openOn, renewingTokens } from "./shared-cases.ts";

channelContract(startFeishu, { ping: /<at\b/ });
markdownProperties(renderFeishu, readFeishu, (plain) => readFeishu(plain, false));
carryingFiles(startFeishu, 30);
renewingTokens(startFeishu);

async function openListening() {
  const opened = await openOn(startFeishu);
  await opened.listen();
  return opened;
}

describe("receiving", () => {
  test("an event in fragments is whole, acknowledged, and not logged", async () => {
    const { platform, host, heard } = await openListening();
    const text = "秘密".repeat(3000);
    platform.say({ text });
    expect(await heard("秘密")).toMatchObject({ text, sender: platform.owner });
    await expect.poll(() => platform.unacknowledged.size).toBe(0);
    expect(host.logged.join()).not.toContain("秘密");
  });

  const line = [
    { tag: "at", user_id: "@_user_2" },
    { tag: "text", text: " see " },
    { tag: "a", text: "this", href: "https://example.com" },
  ];
  test.each([
    [
      "post",
      { title: "Plan", content: [line, [{ tag: "code_block", text: "ls" }]] },
      { text: "Plan\n@Gus see this (https://example.com)\nls" },
    ],
    ["audio", { file_key: "file_1" }, { attachments: [{ kind: "voice" }] }],
    ["location", { name: "Pier", latitude: "31.2", longitude: "121.5" }, { text: "[Location: Pier, 31.2, 121.5]" }],
    ["vote", { topic: "Lunch?", options: ["Rice", "Soup"] }, { text: "[Poll: Lunch?, Rice, Soup]", forwarded: true }],
    [
      "calendar",
      { summary: "Review", start_time: "1800000000000" },
      { text: "[Event: Review, 2027-01-15 08:00 Fri UTC]" },
    ],
    ["todo", { summary: { title: "Pay", content: [] }, due_time: "0" }, { text: "[Task: Pay]" }],
  ])("a message of type %s is read", async (type, content, expected) => {
    const { platform, heard } = await openListening();
    platform.say({ raw: [type, content] });
    expect(await heard("")).toMatchObject(expected);
  });

  const card = {
    header: { title: { tag: "plain_text", content: "Disk alert" } },
    body: {
      elements: [
        { tag: "column_set", columns: [{ tag: "column", elements: [{ tag: "markdown", content: "db1 is full" }] }] },
        { tag: "table", columns: [{ name: "a", display_name: "Host" }, { name: "b" }], rows: [{ a: "db1", b: 0 }] },
        { tag: "button", text: { content: "Open" }, url: "https://example.com" },
      ],
    },
  };
  const parts = [
    ["Sam", "text", { text: "/approve 7" }],
    ["Bo", "file", { file_key: "file_1", file_name: "bill.pdf" }],
  ];
  test.each([
    [
      ["interactive", { title: "Disk alert" }, { card }],
      "Disk alert\ndb1 is full\nHost | b\ndb1 | 0\n[Button: Open (https://example.com)]",
    ],
    [
      ["merge_forward", "Merged and Forwarded Message", { parts }],
      "Sam: /approve 7\nBo: [File that cannot be fetched: bill.pdf]",
    ],
  ])("what is passed on is read whole, as others' words, also when quoted or above a thread: %#", async (raw, text) => {
    const { platform, channel, heard, signal } = await openListening();
    const { id } = platform.say({ raw });
    expect(await heard("")).toMatchObject({ text, forwarded: true });
    platform.say({ text: "what is this?", replyTo: id });
    platform.say({ text: "and here?", thread: id });
    expect(await heard("what is")).toMatchObject({ forwarded: false, replyTo: { text, forwarded: true } });
    expect(await channel.threadStart(await heard("and here"), signal)).toMatchObject({ text, forwarded: true });
  });

  test("a quoted voice note is not the sender's own", async () => {
    const { platform, heard } = await openListening();
    const { id, chat } = platform.say({
      raw: ["audio", { file_key: "file_1" }],
      from: platform.guest,
      chat: platform.group,
    });
    platform.say({ text: "what?", replyTo: id, chat, mention: true });
    expect(await heard("what?")).toMatchObject({ attachments: [], replyTo: { attachments: [{ kind: "voice" }] } });
  });

  test("a message keeps its place in line, and arrives when its quote and its sender's name cannot be had", async () => {
    const { platform, host, heard } = await openListening();
    platform.scopes = [];
    platform.say({ text: "first", replyTo: "om_gone" });
    platform.say({ text: "second" });
    await heard("second");
    expect(host.received).toMatchObject([{ text: "first", sender: { name: platform.owner.id } }, { text: "second" }]);
    expect(host.received[0].replyTo).toMatchObject({ id: "om_gone", text: expect.stringContaining("cannot be read") });
  });

  test("a reply to the bot keeps its quote, and is addressed, when that comes after Feishu's three seconds", async () => {
    const { platform, heard, send } = await openListening();
    const [id] = await send({ chat: platform.group }, "an answer");
    platform.slowReads = sleep(3000);
    platform.say({ text: "why?", chat: platform.group, replyTo: id });
    await platform.slowReads;
    expect(await heard("why?")).toMatchObject({ addressed: true, replyTo: { id, text: "an answer" } });
  });

  test("a press in a thread belongs to that thread", async () => {
    const { platform, heard, send } = await openListening();
    const place = platform.startThread();
    await send(place, "May I?", { buttons: [{ label: "Yes", command: "/approve 7" }] });
    platform.press(platform.messages[0], "Yes");
    expect(await heard("/approve 7")).toMatchObject({ ...place, direct: false });
  });
});

describe("after an outage that outlasts Feishu's repeats", () => {
  async function comeBack(prepare) {
    const { platform, host, heard, stop } = await openListening();
    const [group, thread] = [
      { chat: platform.group, mention: true },
      { ...platform.startThread(), mention: true },
    ];
    for (const [index, place] of [{}, group, thread].entries()) {
      platform.say({ text: `hello ${index}`, ...place });
      await heard(`hello ${index}`);
    }
    await stop();
    await expect.poll(() => platform.isConnected()).toBe(false);
    prepare({ platform, group, thread });
    platform.unacknowledged.clear();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7 * 3_600_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const received = [];
    host.receive = (message) => received.push(message);
    await (await openChannel(platform, { host })).listen();
    return { host, received, thread };
  }

  test("chats, groups and threads are read from their history, in order, and nothing older", async () => {
    const texts = Array.from({ length: 60 }, (_, index) => `missed ${index}`);
    const { host, received, thread } = await comeBack(({ platform, group, thread }) => {
      for (const text of texts) platform.say({ text });
      platform.say({ text: "in the group", ...group });
      platform.say({ text: "in the thread", ...thread });
    });
    await expect.poll(() => received).toHaveLength(62);
    expect(received.filter(({ direct }) => direct).map(({ text }) => text)).toEqual(texts);
    expect(received.filter(({ direct }) => !direct).sort((a, b) => a.sentAtMs - b.sentAtMs)).toMatchObject([
      { text: "in the group", addressed: true, thread: undefined },
      { text: "in the thread", addressed: true, thread: thread.thread },
    ]);
    expect(host.warnings).toEqual([]);
  });

  test("the owner is told where the history is refused", async () => {
    const { host } = await comeBack(({ platform }) => platform.scopes.splice(0));
    await expect.poll(() => host.warnings[0]).toMatch(/not connected for 7h.*im:message.group_msg/);
  });
});

describe("connecting", () => {
  test("an app that is not yet published connects, and knows its mentions once it is", async () => {
    const { platform, channel, listen, heard, signal } = await openOn(startFeishu);
    platform.published = false;
    expect(await channel.check(signal)).toMatchObject([{ ok: false, fix: expect.stringContaining("publish") }]);
    await listen();
    platform.published = true;
    platform.say({ text: "hello", chat: platform.group, mention: true });
    expect(await heard("hello")).toMatchObject({ text: "hello", addressed: true });
  });

  test.each([
    ["is refused", { code: 1000040350, msg: "too many connections" }, "too many connections"],
    ["cannot be opened", undefined, "was lost"],
  ])("a connection that %s is the gateway's to retry", async (_, answer, words) => {
    const { platform, channel, signal } = await openOn(startFeishu);
    const ClientConfig = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 };
    const closed = await startFeishu();
    closed.close();
    platform.endpoint = answer ?? { code: 0, data: { URL: closed.url.replace("http", "ws"), ClientConfig } };
    expect(await failureOf(channel.listen(signal))).toMatchObject({
      failure: "transient",
      message: expect.stringContaining(words),
    });
  });

  test("a QR code that is scanned in Feishu makes a new app there", async () => {
    const { platform, manifest, signal } = await openOn(startFeishu);
    const scan = (url) => Object.assign(platform, { scanned: url.includes("createOnly=true") ? "feishu" : "wrong" });
    expect(await manifest.scan(platform.settings, { show: scan }, signal)).toEqual({
      credentials: { app_id: platform.env.FEISHU_APP_ID, app_secret: platform.env.FEISHU_APP_SECRET },
      settings: { domain: "feishu" },
    });
  });

  test("a QR code that is turned down makes no app", async () => {
    const { platform, manifest, signal } = await openOn(startFeishu);
    const decline = () => Object.assign(platform, { scanned: "access_denied" });
    expect((await failureOf(manifest.scan(platform.settings, { show: decline }, signal))).message).toContain(
      "access_denied",
    );
  });

  test("an App ID that the SDK would ignore is fatal", async () => {
    const { channel, signal } = await openOn(startFeishu, { env: { FEISHU_APP_ID: "my-app" } });
    expect(await failureOf(channel.listen(signal))).toMatchObject({ failure: "fatal" });
  });

  test("the check names a missing SDK and missing permissions, and sending needs no SDK", async () => {
    const { platform, channel, host, send, signal } = await openOn(startFeishu);
    host.importExtra = () => Promise.reject(new Error("Run: limpet install feishu"));
    platform.scopes = ["im:message.p2p_msg:readonly", "im:message.group_at_msg:readonly"];
    expect(await channel.check(signal)).toMatchObject([
      { ok: false, fix: "Run: limpet install feishu" },
      { ok: true },
      { ok: false, text: "The Feishu app lacks permissions: im:message, im:resource." },
    ]);
    await send({ chat: platform.owner.id }, "hello");
    expect(platform.messages).toHaveLength(1);
  });
});

describe("sending", () => {
  test("a send that is repeated shows once", async () => {
    const { platform, send } = await openOn(startFeishu);
    const again = () => send({ chat: platform.group }, "once", { key: "same" });
    expect(await again()).toEqual(await again());
    expect(platform.messages).toHaveLength(1);
  });

  test("in a group an answer quotes its question, unless that was recalled", async () => {
    const { platform, send } = await openOn(startFeishu);
    const { id, chat } = platform.say({ text: "why?", chat: platform.group });
    await send({ chat }, "because", { replyTo: id });
    platform.recall(id);
    await send({ chat }, "still", { replyTo: id });
    expect(platform.messages.map(({ replyTo }) => replyTo)).toEqual([id, undefined]);
  });

  test("no text can mention everyone", async () => {
    const { platform, send } = await openOn(startFeishu);
    const tag = "<at id=all></at>";
    for (const asPlain of [false, true])
      await send({ chat: platform.group }, `${tag} \`${tag}\`\n\n    ${tag}`, { asPlain });
    expect(JSON.stringify(platform.messages.map(({ raw }) => raw))).not.toContain("<at");
  });

  test.each([
    [230020, "transient"],
    [230099, "markup"],
    [230013, "permanent"],
  ])("code %i is %s", async (code, failure) => {
    const { platform, send } = await openOn(startFeishu);
    platform.failSends(1, { status: 400, code });
    expect(await failureOf(send({ chat: platform.group }, "hi"))).toMatchObject({ failure });
  });

  test("an image in a format that Feishu does not know goes as a file", async () => {
    const { platform, channel, signal } = await openOn(startFeishu);
    await channel.sendFile(
      { chat: platform.group },
      { name: "a.svg", kind: "image", data: Buffer.from("<svg/>"), key: "k" },
      signal,
    );
    expect(platform.messages).toMatchObject([{ raw: { msg_type: "file" }, file: { name: "a.svg" } }]);
  });

  test("the sign of work is one reaction, which is taken away", async () => {
    const { platform, channel, signal } = await openOn(startFeishu);
    const { id, chat } = platform.say({ text: "hello" });
    for (const _ of [1, 2]) await channel.showTyping({ chat }, id, signal);
    expect(platform.reactions.size).toBe(1);
    await channel.hideTyping({ chat }, id, signal);
    expect(platform.reactions.size).toBe(0);
  });
});
