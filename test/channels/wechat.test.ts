import { describe, expect, test } from "vitest";
import { renderWeChat } from "../../channels/wechat/channel.ts";
import { readWeChat, startWeChat } from "../support/platforms/wechat.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { carryingFiles, openOn } from "./shared-cases.ts";

channelContract(startWeChat);
// The plain form is never sent, and only fills quotes.
markdownProperties(renderWeChat, readWeChat, (plain) => plain);
carryingFiles(startWeChat, 100);

async function openGreeted() {
  const opened = await openOn(startWeChat);
  await opened.listen();
  const { id, chat } = opened.platform.say({ text: "hello" });
  await opened.heard("hello");
  return { ...opened, id, place: { chat } };
}

test("ids keep every digit, and text keeps its numbers", async () => {
  const { platform, id, place, send, heard } = await openGreeted();
  const [sent] = await send(place, "an answer");
  const text = 'why "message_id":7400000000000000001, \\" 12345678901234567890?';
  platform.say({ text, replyTo: sent });
  expect([id, (await heard("hello")).id, sent]).toEqual(["7400000000000000001", id, "7400000000000000002"]);
  expect(await heard("why")).toMatchObject({ text, replyTo: { id: sent, isUnseen: true } });
});

test("a voice message is its transcript, or says that it has none", async () => {
  const { platform, heard } = await openGreeted();
  for (const text of ["明天下雨吗", undefined]) platform.say({ items: [{ type: 3, voice_item: { text } }] });
  expect((await heard("明天")).text).toBe("明天下雨吗");
  await heard("no transcript");
});

describe("ten messages after each of theirs", () => {
  test("reports leave three for answers, the last of each says so, and a restart keeps the count", async () => {
    const { platform, host, place, send, heard } = await openGreeted();
    for (let sent = 0; sent < 7; sent++) await send(place, "report", { kind: "report" });
    expect(await failureOf(send(place, "report", { kind: "report" }))).toMatchObject({ failure: "held" });
    const next = await openChannel(platform, { host });
    for (let sent = 0; sent < 3; sent++) await next.send(place, "answer", { kind: "reply" });
    expect(await failureOf(send(place, "answer", { kind: "reply" }))).toMatchObject({ failure: "held" });
    expect(platform.messages.flatMap(({ text }, at) => (text.includes("Write anything") ? at : []))).toEqual([6, 9]);
    expect(host.warnings[0]).toContain("wait until they write");
    platform.say({ text: "go on" });
    await heard("go on");
    await send(place, "more", { kind: "report" });
    expect(platform.messages).toHaveLength(11);
  });

  test("what WeChat turns down with HTTP 200 is held, and so is a first word", async () => {
    const { platform, place, send } = await openGreeted();
    platform.closeWindow(platform.owner);
    for (const to of [place, { chat: platform.guest.id }])
      expect(await failureOf(send(to, "late"))).toMatchObject({ failure: "held" });
  });
});

describe("logging in", () => {
  test("outlasts an expired code, a wrong number and a move to another host", async () => {
    const { platform, manifest, signal } = await openOn(startWeChat);
    const other = (await openOn(startWeChat)).platform;
    platform.login = [{ status: "expired" }, { status: "scaned_but_redirect", redirect_host: new URL(other.url).host }];
    other.login = ["need_verifycode", "need_verifycode", "confirmed"].map((status) => ({ status }));
    const [codes, questions] = [new Set(), []];
    const scanning = { show: (code) => codes.add(code), enter: async (text) => String(questions.push(String(text))) };
    expect(await manifest.scan(platform.settings, scanning, signal)).toEqual({
      credentials: { token: other.env.WECHAT_TOKEN },
      owner: other.owner.id,
      settings: { api_url: other.url },
    });
    expect([codes.size, other.verifyCodes, questions[1]]).toEqual([
      2,
      [null, "1", "2"],
      expect.stringContaining("not match"),
    ]);
  });

  test("ends after three codes that nobody scans", async () => {
    const { platform, manifest, signal } = await openOn(startWeChat);
    platform.login = Array(3).fill({ status: "expired" });
    expect((await failureOf(manifest.scan(platform.settings, { show() {} }, signal))).message).toContain("not scanned");
  });
});
