import { expect, test } from "vitest";
import { lastText, startLimpet } from "../support/limpet.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { noMailServers, startEmail } from "../support/platforms/email.ts";
import { startFeishu } from "../support/platforms/feishu.ts";
import { startSignal } from "../support/platforms/signal.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { startWeCom } from "../support/platforms/wecom.ts";
import { startWhatsApp } from "../support/platforms/whatsapp.ts";

const STARTS = [
  startTelegram,
  startSlack,
  startEmail,
  startDiscord,
  startWhatsApp,
  startSignal,
  startDingTalk,
  startFeishu,
  startWeCom,
];

test.skipIf(noMailServers())(
  "one gateway serves every channel, and a conversation goes from Telegram to Slack to email",
  async () => {
    const platforms = await Promise.all(STARTS.map((start) => start()));
    const [telegram, slack, email] = platforms;
    const people = { ann: [telegram, slack, email].map(({ name, owner }) => `${name}:${owner.id}`) };
    const bot = await startLimpet({ platforms, config: { people } });
    const lastLine = (request) =>
      lastText(request)
        .split(/\s*^-- $/m)[0]
        .split("\n")
        .at(-1);
    bot.model.respondWith((request) => `Heard ${lastLine(request)}`);
    const requestFor = (text) => bot.model.requests.find((request) => lastLine(request) === text);

    await Promise.all(
      platforms.map((platform) => bot.ask(platform, `hello by ${platform.name}`, `Heard hello by ${platform.name}`)),
    );
    expect(platforms.map(({ messages }) => messages.length)).toEqual(platforms.map(() => 1));

    await bot.ask(telegram, "the plan is Oslo", "Heard the plan");
    await bot.ask(slack, "/continue", "Continuing");
    await bot.ask(slack, "by train", "Heard by train");
    const { thread } = await bot.ask(email, "/continue", "Continuing");
    await bot.ask(email, { text: "on Friday", thread }, "Heard on Friday");

    const [first, second, third] = ["the plan is Oslo", "by train", "on Friday"].map(requestFor);
    expect(second.messages.slice(0, first.messages.length)).toEqual(first.messages);
    expect(third.messages.slice(0, second.messages.length)).toEqual(second.messages);
    expect(platforms.map(({ messages }) => messages.length)).toEqual([2, 3, 3, 1, 1, 1, 1, 1, 1]);
    expect([bot.model, ...platforms].flatMap(({ refused }) => refused)).toEqual([]);
  },
);
