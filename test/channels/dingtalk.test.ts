import { describe, expect, test } from "vitest";
import { renderDingTalk } from "../../channels/dingtalk/channel.ts";
import { readDingTalk, startDingTalk } from "../support/platforms/dingtalk.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { carryingFiles, noticingSilence, openOn, renewingTokens, tellingOfGaps } from "./shared-cases.ts";

channelContract(startDingTalk, {
  ping: /isAtAll|atUserIds/,
  skip: { "bots are dropped": "DingTalk passes on no bot's messages" },
});
markdownProperties(renderDingTalk, readDingTalk, (plain) => readDingTalk(plain, false));
carryingFiles(startDingTalk, 20);
noticingSilence(startDingTalk);
renewingTokens(startDingTalk);
tellingOfGaps(startDingTalk, 5);

async function openListening() {
  const opened = await openOn(startDingTalk);
  await opened.listen();
  return opened;
}

describe("the reply webhook", () => {
  const ways = (platform) => platform.messages.map(({ via, chat }) => [via, chat]);

  test.each(["direct", "group"])(
    "in a %s chat, answers use it while it lasts, and the API afterwards",
    async (kind) => {
      const { platform, host, heard, send } = await openListening();
      const chat = kind === "group" ? platform.group : platform.owner.id;
      platform.say({ text: "hello", chat, mention: true });
      await heard("hello");
      await send({ chat }, "at once", { kind: "reply" });
      await send({ chat }, "plainly", { kind: "reply", asPlain: true });
      await send({ chat }, "a report", { kind: "report" });
      await (await openChannel(platform, { host })).send({ chat }, "after a restart", { kind: "reply" });
      platform.expireWebhooks();
      await send({ chat }, "it ended early", { kind: "reply" });
      expect(ways(platform)).toEqual(["webhook", "webhook", "api", "api", "api"].map((via) => [via, chat]));
      expect(JSON.stringify([host.received, host.logged])).not.toContain("sendBySession");
    },
  );

  test("past its time it is not tried", async () => {
    const { platform, heard, send } = await openListening();
    const { chat } = platform.say({ text: "hello", raw: { sessionWebhookExpiredTime: Date.now() } });
    await heard("hello");
    await send({ chat }, "late", { kind: "reply" });
    expect(ways(platform)).toEqual([["api", chat]]);
  });

  test("someone whom the message itself pairs is welcomed by it", async () => {
    const { platform, host, heard, send } = await openListening();
    const outsider = "$:LWCP_v1:$outsider";
    host.knows = (id) => host.received.some(({ sender }) => sender.id === id);
    platform.say({ text: "code", raw: { senderStaffId: undefined, senderId: outsider } });
    expect(await heard("code")).toMatchObject({ chat: outsider, sender: { id: outsider } });
    await send({ chat: outsider }, "Paired.", { kind: "notice" });
    expect(platform.messages).toMatchObject([{ via: "webhook" }]);
  });
});

describe("the stream", () => {
  test("a message is acknowledged, a ping is echoed, and a request to reconnect is followed", async () => {
    const { platform, host, heard } = await openListening();
    platform.say({ text: "hello" });
    await heard("hello");
    platform.system("ping", { opaque: "42" });
    await expect.poll(() => platform.answers).toMatchObject([{ data: '{"opaque":"42"}' }]);
    expect(platform.unacknowledged.size).toBe(0);
    platform.system("disconnect");
    await expect.poll(() => host.connections).toBe(2);
  });

  test.each([
    ["audio", { recognition: "买燕麦", downloadCode: "c" }, { text: "买燕麦", attachments: [] }],
    ["audio", { downloadCode: "c" }, { attachments: [{ kind: "voice", ref: "c" }] }],
    ["picture", { downloadCode: "c" }, { text: "", attachments: [{ kind: "image" }] }],
    ["chatRecord", { summary: "Sam: pay me" }, { text: "Sam: pay me", forwarded: true }],
    [
      "chatRecord",
      {
        summary: "Sam: pay…",
        chatRecord: JSON.stringify([
          { senderName: "Sam", msgType: "text", content: "pay me" },
          { senderName: "Bo", msgType: "picture", downloadCode: "c" },
        ]),
      },
      { text: "Sam: pay me\nBo:", attachments: [{ ref: "c" }], forwarded: true },
    ],
    ["richText", { richText: [{ text: "ask " }, { type: "at", atName: "Bo" }] }, { text: "ask @Bo" }],
    [
      "interactiveCard",
      { biz_custom_action_url: "https://example.com/d" },
      { text: "https://example.com/d", forwarded: true },
    ],
    ["interactiveCard", {}, { text: expect.stringContaining("cannot be read") }],
  ])("a message of type %s is read", async (msgtype, content, expected) => {
    const { platform, heard } = await openListening();
    platform.say({ raw: { msgtype, content, text: undefined } });
    expect(await heard("")).toMatchObject(expected);
  });

  test("a message withheld for quota is a warning, not an empty question", async () => {
    const { platform, host } = await openListening();
    platform.say({ raw: { errorCode: 20001, text: undefined } });
    await expect.poll(() => host.warnings).toEqual([expect.stringContaining("quota")]);
    expect(host.received).toEqual([]);
  });
});

describe("answering", () => {
  test("in a group an answer mentions who asked, and only them, or names them once the webhook is gone", async () => {
    const { platform, heard, send } = await openListening();
    const { id, chat } = platform.say({ text: "hello", chat: platform.group, mention: true });
    await heard("hello");
    await send({ chat }, "Ask @all", { kind: "reply", replyTo: id });
    platform.expireWebhooks();
    await send({ chat }, "Late", { kind: "reply", replyTo: id });
    const [first, late] = platform.messages;
    expect(first.raw.at).toEqual({ atUserIds: [platform.owner.id] });
    expect([first.text, late.text]).toEqual([`@${platform.owner.id}\nAsk @all`, "@Ann\nLate"]);
  });

  test("after a restart an answer still names who asked, and the reaction is still taken away", async () => {
    const { platform, channel, host, heard, signal } = await openListening();
    const { id, chat } = platform.say({ text: "hello", chat: platform.group, mention: true });
    await heard("hello");
    for (const _ of [1, 2]) await channel.showTyping({ chat }, id, signal);
    expect(platform.reactions.size).toBe(1);
    const next = await openChannel(platform, { host });
    await next.channel.hideTyping({ chat }, id, signal);
    await next.send({ chat }, "Late", { kind: "reply", replyTo: id });
    expect([platform.reactions.size, platform.messages[0].text]).toEqual([0, "@Ann\nLate"]);
  });

  test.each([
    ["```py\nif a:\n    b()\n```", "if a:\n    b()"],
    ["Use `<b>`", "Use <b>"],
    ["| a | b |\n|---|---|\n| 1 | 2 |", "1 | 2"],
  ])("code and tables go as text, which the app shows as written: %j", async (markdown, shown) => {
    const { platform, send } = await openOn(startDingTalk);
    await send({ chat: platform.group }, markdown);
    expect(platform.messages).toMatchObject([{ raw: { msgKey: "sampleText" }, text: expect.stringContaining(shown) }]);
  });

  test("a turn that lasts gets a reaction, which is taken away", async () => {
    const { platform, channel, heard, signal } = await openListening();
    const { id, chat } = platform.say({ text: "hello" });
    await heard("hello");
    const sizes = [];
    for (const step of ["showTyping", "showTyping", "hideTyping"]) {
      await channel[step]({ chat }, id, signal);
      sizes.push(platform.reactions.size);
    }
    expect(sizes).toEqual([0, 1, 0]);
  });
});

describe("refusals", () => {
  test("the check fails without the permission to write first, and sends nothing with it", async () => {
    const { platform, channel, signal } = await openOn(startDingTalk);
    expect([await channel.check(signal), platform.messages]).toMatchObject([[{ ok: true }], []]);
    platform.maySend = false;
    expect((await channel.check(signal))[1]).toMatchObject({
      ok: false,
      fix: expect.stringContaining("qyapi_robot_sendmsg"),
    });
  });

  test("status 200 is no delivery when the person is listed as unknown or throttled", async () => {
    const { platform, send } = await openOn(startDingTalk);
    expect(await failureOf(send({ chat: "nobody" }, "hi"))).toMatchObject({ failure: "permanent" });
    platform.throttled = true;
    expect(await failureOf(send({ chat: platform.owner.id }, "hi"))).toMatchObject({ failure: "transient" });
  });

  test.each([
    ["Forbidden.AccessDenied.QpsLimitForAppkeyAndApi", "transient", "QpsLimit"],
    ["Forbidden.AccessDenied.AccessTokenPermissionDenied", "permanent", "qyapi_robot_sendmsg"],
    ["Forbidden.AccessDenied.ApiCountLimitForOrg", "permanent", "monthly quota"],
  ])("%s is %s", async (code, failure, words) => {
    const { platform, send } = await openOn(startDingTalk);
    platform.failSends(1, { status: 403, body: { code, message: "no" } });
    expect(await failureOf(send({ chat: platform.group }, "hi"))).toMatchObject({
      failure,
      message: expect.stringContaining(words),
    });
  });
});
