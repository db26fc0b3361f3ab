import { describe, expect, test } from "vitest";
import { renderFeishu } from "../../channels/feishu/card.ts";
import { readFeishu, startFeishu } from "../support/platforms/feishu.ts";
import { channelContract, failureOf } from "./contract.ts";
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
    ["merge_forward", "Merged and Forwarded Message", { text: expect.stringContaining("cannot be read") }],
  ])("a message of type %s is read", async (type, content, expected) => {
    const { platform, heard } = await openListening();
    platform.say({ raw: [type, content] });
    expect(await heard("")).toMatchObject(expected);
  });

  test("a message keeps its place in line, and arrives when its quote and its sender's name cannot be had", async () => {
    const { platform, host, heard } = await openListening();
    platform.scopes = [];
    platform.say({ text: "first", replyTo: "om_gone" });
    platform.say({ text: "second", from: platform.stranger });
    await heard("second");
    expect(host.received).toMatchObject([{ text: "first", sender: { name: platform.owner.id } }, { text: "second" }]);
  });

  test("a press in a thread belongs to that thread", async () => {
    const { platform, heard, send } = await openListening();
    const place = platform.startThread();
    await send(place, "May I?", { buttons: [{ label: "Yes", command: "/approve 7" }] });
    platform.press(platform.messages[0], "Yes");
    expect(await heard("/approve 7")).toMatchObject({ ...place, direct: false });
  });
});

describe("connecting", () => {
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
