import { expect, test } from "vitest";
import { call, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { startLamp } from "./support.ts";

/** Two words in a row that are no command. */
const ENGLISH = /(?<![\w/]|\/people )(?!limpet )[A-Za-z][a-z']+ [a-z']{2,}\b/;
const [KANA, HAN] = [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, /\p{sc=Han}/u];

test("a Japanese owner and a Chinese guest see no English sentence", async () => {
  const [telegram, lamp] = await Promise.all([startTelegram(), startLamp()]);
  const config = {
    channels: { telegram: { owners: [], guests: [], streaming: false } },
    mcp_servers: { home: { url: lamp.url } },
    skills: { learn: false },
  };
  const bot = await startLimpet({ platforms: [telegram], config, start: false });
  const { model } = bot;
  const owner = Object.assign(telegram.owner, { name: "花子", language: "ja" });
  const guest = Object.assign(telegram.guest, { name: "小美", language: "zh-hans" });
  const asGuest = (text, expected) => bot.ask(telegram, { text, from: guest }, expected);
  const seenBy = ({ id }) => telegram.messages.filter(({ chat, deleted }) => chat === id && !deleted);

  const code = (await bot.run("pair")).stdout.trim();
  await bot.start();
  await bot.ask(telegram, code, KANA);

  telegram.say({ text: "你好", from: guest });
  await waitForMessage(telegram, "/people admit 1", { chat: owner.id });
  expect(seenBy(guest)).toEqual([]);
  const invitation = await bot.ask(telegram, "/invite", "t.me");
  await asGuest(`/start ${/start=([\w-]+)/.exec(invitation.text)[1]}`, HAN);
  await waitForMessage(telegram, /小美.*招待/, { chat: owner.id });

  model.script(call("people", { action: "grant", who: "小美", tool: "mcp_home_*" }), "許可しました。");
  await bot.ask(telegram, "小美が照明を使えるようにして", "mcp_home_*");
  await bot.ask(telegram, "はい", "許可しました。");

  model.script(call("mcp_home_HassTurnOn", { name: "台灯" }), "灯开了。");
  await asGuest("请开灯", "灯开了。");
  expect(lamp.switched).toEqual([{ name: "台灯" }]);

  model.script(call("cronjob", { action: "create", schedule: "in 1s", reminder: "该喝水了" }), "好的。");
  await asGuest("提醒我喝水", "好的。");
  await expect.poll(() => seenBy(guest).some(({ text }) => text.startsWith("该喝水了"))).toBe(true);

  for (const from of [owner, guest]) {
    model.script({ status: 401, error: "401" });
    await bot.ask(telegram, { text: from === owner ? "元気？" : "在吗？", from }, HAN);
  }
  await bot.ask(telegram, "/people", "mcp_home_*");
  await asGuest("/invite", "/invite");

  const wordsOf = (person) =>
    seenBy(person).flatMap(({ text, buttons = [] }) => [
      text.replace(/^--- config\.yaml.*mcp_home_\*/ms, ""),
      ...buttons,
    ]);
  expect([...wordsOf(owner), ...wordsOf(guest)].filter((text) => ENGLISH.test(text))).toEqual([]);
  expect(wordsOf(owner).filter((text) => !KANA.test(text) && !HAN.test(text))).toEqual([]);
  expect(wordsOf(guest).filter((text) => KANA.test(text) || !HAN.test(text))).toEqual([]);
});
