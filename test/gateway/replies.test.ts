import { describe, expect, test } from "vitest";
import { call, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const SECRET = "3f2c9a1e-7b44-4d0a-9c55-made-up-0001";
const words = (count) => Array.from({ length: count }, (_, index) => `word${index}`).join(" ");

describe.each(THREE)("on %s", (_, start) => {
  test("a ready reply is one message, a slow one is edited, and a long one is split", async () => {
    const platform = await start();
    const slow = { text: `${words(60)} end`, chunkMs: 150 };
    const bot = await startLimpet({ platforms: [platform], script: ["**Quick**", slow, `${words(1500)} last`] });
    await bot.ask(platform, "quick", "Quick");
    const streamed = await bot.ask(platform, "slow", "word59 end");
    expect(platform.messages.map(({ text }) => text)).toEqual(["Quick", slow.text]);
    expect(streamed.edits).toBeGreaterThan(0);

    await bot.ask(platform, "long", "last");
    expect(
      platform.messages
        .slice(2)
        .map(({ text }) => text.trim())
        .join(" "),
    ).toBe(`${words(1500)} last`);
    expect(platform.refused).toEqual([]);
  });
});

test("no secret, reasoning or control word leaves, whole or in halves", async () => {
  const telegram = await startTelegram();
  const text = `<think>the plan</think>The value that you asked for is ${SECRET} and so that is all, done. HEARTBEAT_OK`;
  const bot = await startLimpet({
    platforms: [telegram],
    env: { MADE_UP: SECRET },
    script: [{ text, chunkSize: 3, chunkMs: 120 }],
  });
  await bot.ask(telegram, `mine is ${SECRET}`, /is \[secret:MADE_UP\] and so that is all, done\.$/);
  const sent = telegram.calls.map(({ payload }) => payload.text).filter(Boolean);
  expect(sent.length).toBeGreaterThan(1);
  expect(sent.filter((each) => /3f2c|HEART|plan/.test(each))).toEqual([]);
  expect(JSON.stringify(bot.model.requests)).not.toContain(SECRET);
});

test("when the markup is refused, the plain text is sent", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["**From:** Ann <ann@example.com> & co"] });
  telegram.failSends(1, { status: 400, description: "Bad Request: can't parse entities: something new" });
  const { raw } = await bot.ask(telegram, "who?", "From: Ann <ann@example.com> & co");
  expect(raw.parse_mode).toBeUndefined();
});

test("the commands are in the menu, and a message past the limit is refused", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  await expect
    .poll(() => telegram.commands.map(({ command }) => command))
    .toEqual(expect.arrayContaining(["new", "stop", "help"]));
  telegram.say({ text: "/start" });
  await waitForMessage(telegram, "/retry");
  const lines = await limpet(bot.home, ["chat"], { input: "x".repeat(200_001) });
  expect(lines.stderr).toContain("too long");
  expect(bot.model.requests).toEqual([]);
});

test("a person's own text arrives as written: in a reminder, a job's name, a memory and an error", async () => {
  const text = "2*3*4, __init__.py, [SILENT]";
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  bot.model.script(
    call("cronjob", { action: "create", name: "bins", schedule: "in 1h", reminder: text }),
    call("memory", { action: "add", content: text }),
    "Done",
  );
  await bot.ask(telegram, "remind me", "Done");
  await bot.ask(telegram, "/memory", text);
  await bot.ask(telegram, "/cron run bins", /^2\*3\*4, __init__.py, \[SILENT]$/);
  await bot.ask(telegram, "/cron run __a__", 'There is no job "__a__"');
});

test("reasoning that a template opened is in no preview, in a group's first reply or after a restart", async () => {
  const telegram = await startTelegram();
  const thought = { text: `${"the plan ".repeat(30)}\n</think>\n\n${words(30)} end`, chunkSize: 20, chunkMs: 150 };
  const bot = await startLimpet({ platforms: [telegram], script: [thought, thought] });
  await bot.ask(telegram, { text: "hello", chat: telegram.group, mention: true }, "end");
  await bot.stop();
  await bot.start();
  expect((await bot.ask(telegram, "hello", "end")).edits).toBeGreaterThan(0);
  expect(telegram.calls.filter(({ payload }) => payload.text?.includes("plan"))).toEqual([]);
});
