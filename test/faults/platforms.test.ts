import { expect, test } from "vitest";
import { launch, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { backlogOf, inDatabase, shown, untilIdle } from "./support.ts";

const writesTo = (telegram, chat) =>
  telegram.calls.filter(
    ({ method, payload }) => /^(sendMessage|edit)/.test(method) && String(payload.chat_id) === chat,
  );

test("a 429 on the final send, after one on a preview or not, holds that chat alone, across a restart, and the answer comes once", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const [previewed, plain] = [telegram.owner, telegram.guest];
  const waits = () =>
    inDatabase(bot, (db) =>
      db.prepare("SELECT notBeforeMs FROM outbox WHERE error IS NOT NULL AND notBeforeMs").pluck().all(),
    );
  const long = "word ".repeat(60).trim();
  const startedMs = Date.now();

  bot.model.script({ text: long, chunkSize: 30, chunkMs: 350 });
  await bot.ask(telegram, "stream", "word");
  telegram.failSends(2, { retryAfter: 149, chat: previewed.id });
  telegram.failSends(1, { retryAfter: 149, chat: plain.id });
  telegram.say({ text: "hello", from: plain });
  // Two answers, and the preview to take down.
  await expect.poll(() => backlogOf(bot)).toEqual({ unanswered: 0, unsent: 3 });
  await expect.poll(waits).toHaveLength(2);
  for (const untilMs of waits()) expect(untilMs).toBeGreaterThanOrEqual(startedMs + 149_000);
  const tried = [previewed, plain].map(({ id }) => writesTo(telegram, id).length);

  await bot.stop("SIGKILL");
  await bot.start();
  telegram.say({ text: "again", from: plain });
  await bot.ask(telegram, { text: "anyone there?", chat: telegram.group, mention: true }, "ok");
  expect([previewed, plain].map(({ id }) => writesTo(telegram, id).length)).toEqual(tried);

  // All but a moment of the wait passes.
  await expect.poll(() => backlogOf(bot)).toEqual({ unanswered: 0, unsent: 4 });
  await bot.stop();
  inDatabase(bot, (db) => db.prepare("UPDATE outbox SET notBeforeMs = ? WHERE notBeforeMs").run(Date.now() + 3000));
  await bot.start();
  await untilIdle(bot);
  expect([shown(telegram, previewed.id), shown(telegram, plain.id)]).toEqual([[long], ["ok", "ok"]]);
});

test("a reply that can never be delivered is told to the owner, on another channel if need be", async () => {
  const [telegram, slack] = await Promise.all([startTelegram(), startSlack()]);
  const bot = await startLimpet({ platforms: [telegram, slack] });
  telegram.failSends(1, { status: 403, chat: telegram.guest.id });
  telegram.say({ text: "hello", from: telegram.guest });
  const notice = new RegExp(`could not be delivered to telegram:${telegram.guest.id}.*blocked`);
  await waitForMessage(telegram, notice, { chat: telegram.owner.id });
  await bot.ask(telegram, { text: "unblocked", from: telegram.guest }, "ok");

  telegram.failSends(1000, { status: 403, chat: telegram.owner.id });
  telegram.say({ text: "hello" });
  await waitForMessage(slack, `could not be delivered to telegram:${telegram.owner.id}`);
  await untilIdle(bot);
  expect(shown(slack)).toHaveLength(1);
});

test("bad tokens are reported once, on the channel that works", async () => {
  const platforms = await Promise.all(THREE.map(([, start]) => start()));
  const slack = platforms[2];
  const env = {
    TELEGRAM_BOT_TOKEN: "4242:AAH-revoked_token_0123456789abcdefgh",
    DISCORD_BOT_TOKEN: "revoked.discord.token",
  };
  const bot = await startLimpet({ platforms, env, start: false });
  for (const _ of ["first start", "restart"]) {
    await bot.stop();
    bot.gateway = launch(bot.home, ["gateway"]);
    for (const line of ["telegram is off", "discord is off", "slack is connected"])
      await expect.poll(() => bot.gateway.stderr).toContain(line);
    await bot.ask(slack, "hello", /^ok$/);
    await untilIdle(bot);
  }
  expect((await bot.run("status")).stdout).toMatch(/telegram: +failed.*discord: +failed.*slack: +connected/s);
  expect(
    shown(slack)
      .filter((text) => text !== "ok")
      .sort(),
  ).toEqual([
    expect.stringMatching(/discord channel is off.*token/is),
    expect.stringMatching(/telegram channel is off.*token/is),
  ]);
});

test("a poll that never answers is shown in status, and is begun again", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], start: false });
  telegram.stallPolls();
  telegram.say({ text: "hello" });
  bot.gateway = launch(bot.home, ["gateway"]);
  await expect.poll(() => bot.gateway.stderr).toContain("Reconnecting");
  expect((await bot.run("status")).stdout).toMatch(/telegram: +reconnecting.*no answer in time/);
  telegram.stallPolls(false);
  telegram.dropConnections();
  await waitForMessage(telegram, "ok");
});
