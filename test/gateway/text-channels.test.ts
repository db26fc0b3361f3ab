import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { noMailServers, startEmail } from "../support/platforms/email.ts";
import { startFeishu } from "../support/platforms/feishu.ts";
import { startSignal } from "../support/platforms/signal.ts";
import { startWeChat } from "../support/platforms/wechat.ts";
import { startWeCom } from "../support/platforms/wecom.ts";
import { startWhatsApp } from "../support/platforms/whatsapp.ts";
import { startWhatsAppWeb } from "../support/platforms/whatsappweb.ts";

const PLATFORMS = [
  ["Email", startEmail, noMailServers()],
  ["WhatsApp", startWhatsApp],
  ["Signal", startSignal],
  ["DingTalk", startDingTalk],
  ["Feishu", startFeishu],
  ["WeCom", startWeCom],
  ["WeChat", startWeChat],
  ["A linked WhatsApp", startWhatsAppWeb],
];

for (const [title, start, isMissing] of PLATFORMS)
  test.skipIf(isMissing)(`${title} pairs, answers, takes an approval as text, and gets a job's report`, async () => {
    const platform = await start();
    const { name, stranger: from } = platform;
    const script = [
      "Hello, **Sam**",
      call("terminal", { command: "touch ran" }),
      "It ran",
      "Rain at noon",
      "Take a coat",
    ];
    const bot = await startLimpet({ platforms: [platform], config: { terminal: { backend: "local" } }, script });

    await platform.say({ text: "let me in", from });
    const code = (await bot.run("pair")).stdout.trim();
    const { thread } = await bot.ask(platform, { text: code, from }, "now an owner");
    await bot.ask(platform, { text: "hello", from, thread }, "Hello, Sam");
    expect(lastText(bot.model.requests[0])).not.toMatch(/Paired|let me in/);

    const request = await bot.ask(platform, { text: "do it", from, thread }, "/approve 1");
    expect(existsSync(join(bot.home.files, "ran"))).toBe(false);
    await bot.ask(platform, { text: "/approve 1", from, replyTo: request.id }, "It ran");
    expect(existsSync(join(bot.home.files, "ran"))).toBe(true);
    expect((await bot.run("config", "get", "terminal.allow")).stdout).not.toContain("touch");

    const created = await bot.run("cron", "create", "in 1s", "Weather", "--deliver", `${name}:${from.id}`);
    expect(created.status, created.stderr).toBe(0);
    const report = await waitForMessage(platform, "Rain at noon", { chat: from.id });
    const answer = await bot.ask(platform, { text: "So?", from, replyTo: report.id }, "Take a coat");
    expect(lastText(bot.model.requests.at(-1))).toContain("Rain at noon");
    expect(answer.thread).toBe(report.thread);
    expect(platform.refused).toEqual([]);
    expect(await bot.stop()).toBe(0);
  });

test.skipIf(noMailServers())("words below a mail's command are answered, and deny nothing", async () => {
  const email = await startEmail();
  const script = [call("terminal", { command: "touch ran" }), "It ran", "Off to Oslo"];
  const bot = await startLimpet({ platforms: [email], config: { terminal: { backend: "local" } }, script });
  const request = await bot.ask(email, "do it", "/approve 1");
  const answer = await bot.ask(email, { text: "/approve 1\nThen buy oats", replyTo: request.id }, "It ran");
  expect(existsSync(join(bot.home.files, "ran"))).toBe(true);
  expect(lastText(bot.model.requests.at(-1))).toContain("Then buy oats");

  const files = [{ name: "plan.txt", mime: "text/plain", data: Buffer.from("by train") }];
  const fresh = await bot.ask(email, { text: "/new\nPlan a trip", files, replyTo: answer.id }, "Off to Oslo");
  expect(fresh.thread).toBe(answer.thread);
  expect(lastText(bot.model.requests.at(-1))).toMatch(/by train.*Plan a trip/s);
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toContain("Then buy oats");
});

test("a WhatsApp report outside the window outlives a crash, and comes when the person writes", async () => {
  const whatsapp = await startWhatsApp();
  const bot = await startLimpet({ platforms: [whatsapp], script: ["Rain at noon", "Good morning"] });
  whatsapp.closeWindow(whatsapp.owner);
  await bot.run("cron", "create", "in 1s", "Weather", "--deliver", `whatsapp:${whatsapp.owner.id}`);
  await expect.poll(() => bot.gateway.stderr).toContain("waits until they write");
  await bot.stop("SIGKILL");
  await bot.start();
  expect(whatsapp.messages).toEqual([]);
  await bot.ask(whatsapp, "hello", "Good morning");
  await waitForMessage(whatsapp, "Rain at noon");
});

test("held WeChat messages outlive a crash and come as one, and the owner hears elsewhere of them and of a stale login", async () => {
  const [wechat, other] = await Promise.all([startWeChat(), startWhatsAppWeb()]);
  const bot = await startLimpet({ platforms: [wechat, other] });
  for (const text of ["one", "two", "three"]) await bot.run("send", `wechat:${wechat.owner.id}`, text);
  await waitForMessage(other, "wait until they write");
  await expect.poll(async () => (await bot.run("doctor")).stdout).toContain(`held for ${wechat.owner.id}: 3`);
  await bot.stop("SIGKILL");
  await bot.start();
  bot.model.script("Good morning");
  await bot.ask(wechat, "hello", "Good morning");
  expect(wechat.messages[0].text).toMatch(/one.*two.*three/s);
  expect(wechat.messages.flatMap(({ text }) => text.match(/two|three/g) ?? [])).toEqual(["two", "three"]);
  wechat.isStale = true;
  wechat.dropConnections();
  await waitForMessage(other, "no longer accepts the login");
});
