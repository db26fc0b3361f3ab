import { expect, test } from "vitest";
import { lastText, startLimpet } from "../support/limpet.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

async function startBoth() {
  const [telegram, slack] = await Promise.all([startTelegram(), startSlack()]);
  const bot = await startLimpet({ platforms: [telegram, slack] });
  const requestFor = (text) => bot.model.requests.find((request) => lastText(request).endsWith(`\n${text}`));
  return { telegram, slack, bot, requestFor };
}

test("a conversation follows a linked person with its prefix intact, and each answer goes where it was asked", async () => {
  const { telegram, slack, bot, requestFor } = await startBoth();
  await bot.ask(telegram, "/model other anyway", "other");
  await bot.ask(telegram, "begun here", "ok");
  await bot.ask(slack, "/continue", "no other conversation");

  const [code] = /\w{4}-\w{4}/.exec((await bot.ask(telegram, "/link", "other account")).text);
  await bot.ask(slack, code, "Paired");
  await bot.ask(slack, "/continue", "begun on telegram");
  const sentToTelegram = telegram.messages.length;
  await bot.ask(slack, "goes on here", "ok");
  const [first, second] = [requestFor("begun here"), requestFor("goes on here")];
  expect({ ...second, messages: second.messages.slice(0, 2) }).toEqual(first);

  await bot.run("chat", "-q", "/continue");
  await bot.run("chat", "-q", "and here");
  expect(requestFor("and here").messages.slice(0, 4)).toEqual(second.messages);
  expect(telegram.messages).toHaveLength(sentToTelegram);

  await bot.ask(slack, "/new", "new session");
  await bot.ask(telegram, "still going", "ok");
  expect(requestFor("still going").messages).toHaveLength(8);
});

test("nobody continues another's conversation, or a private one in a group", async () => {
  const { telegram, slack, bot, requestFor } = await startBoth();
  await bot.ask(telegram, "private", "ok");
  const id = /Session: (\w+)/.exec((await bot.ask(telegram, "/status", "Session")).text)[1];
  await bot.ask(telegram, { text: `/continue ${id}`, from: telegram.guest }, "no such conversation");
  await bot.ask(slack, `/continue ${id}`, "no such conversation");
  await bot.ask(
    telegram,
    { text: `/continue ${id}`, chat: telegram.group, mention: true },
    "only be continued in a direct chat",
  );

  await bot.ask(telegram, { text: "a guest's own", from: telegram.guest }, "ok");
  const { stdout: code } = await bot.run("pair", "--guest", "--person", `telegram:${telegram.guest.id}`);
  await bot.ask(slack, { text: code, from: slack.stranger }, "now a guest");
  await bot.ask(slack, { text: "/continue", from: slack.stranger }, "Continuing");
  await bot.ask(slack, { text: "more", from: slack.stranger }, "ok");
  expect(requestFor("more").messages[1].content).toContain("a guest's own");
});
