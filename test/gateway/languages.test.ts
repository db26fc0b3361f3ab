import { expect, onTestFinished, test } from "vitest";
import { catalogues } from "../../scripts/catalogues.mjs";
import { asDuration, asTime, fromStored, joined, toPlain, toStored, withFix } from "../../src/base/messages.ts";
import { say } from "../../src/gateway/messages.ts";
import { launchChromium, startDashboard } from "../dashboard/support.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing } from "../support/system.ts";
import "../../src/base/languages.ts";

const [ja, zh] = ["ja", "zh"].map(catalogues);

test("each reader gets their own language, menu and zone", async () => {
  const telegram = await startTelegram();
  const owner = { ...telegram.owner, language: "ja" };
  const guest = { ...telegram.guest, language: "zh-hans" };
  const script = [
    call("terminal", { command: "echo hi" }),
    lastText,
    call("cronjob", { action: "create", name: "bins", schedule: "0 9 * * *", reminder: "Bins" }),
    lastText,
  ];
  const config = { timezone: "UTC", terminal: { backend: "local" } };
  const bot = await startLimpet({ platforms: [telegram], config, script });
  const ask = (from, text, expected) => bot.ask(telegram, { from, text }, expected);
  const stopInMenu = ({ id }) => telegram.menus[id]?.find(({ command }) => command === "stop").description;

  await ask(owner, "/stop", ja.program["commands.nothingRunning"]);
  await ask(guest, "/stop", zh.program["commands.nothingRunning"]);
  await expect
    .poll(() => [owner, guest].map(stopInMenu))
    .toEqual([ja, zh].map((each) => each.program["commands.stop"]));

  const approval = await ask(owner, "run it", "echo hi");
  expect(approval.text).not.toContain("Approval needed");
  await telegram.press(approval, ja.program["gateway.denyButton"], owner);
  // The model passes on its tool's result, which stays English.
  await waitForMessage(telegram, "did not approve");

  await ask(owner, "/timezone Mars/Olympus", "Mars/Olympus");
  await ask(owner, "/timezone Asia/Tokyo", "Asia/Tokyo");
  await ask(owner, "remind me", /At 09:00.*Asia\/Tokyo/);
  await ask(owner, "/timezone UTC", "UTC");
  await ask(owner, "/cron", /00:00 [日月火水木金土]/);

  await ask(guest, "/language English", "Your language is English");
  await ask(guest, "/stop", "Nothing is running");
  await expect.poll(() => stopInMenu(guest)).toBeUndefined();
  expect(telegram.refused).toEqual([]);
});

test("a stored message is worded when it is read", () => {
  const stored = toStored(joined([withFix(say.stopped(), say.denied()), asDuration(60_000), asTime(0, "UTC")], "|"));
  expect(toPlain(fromStored(stored), { language: "zh", timezone: "Asia/Shanghai" })).toBe(
    `${zh.program["gateway.stopped"]} ${zh.program["gateway.denied"]}|1分钟|1970-01-01 08:00 周四`,
  );
  const older = `\u001e${JSON.stringify({ key: "gateway.tooLong", template: "Too long.", params: {} })}`;
  expect(toPlain(fromStored(older), { language: "zh" })).toBe("Too long.");
});

test.skipIf(missing("chromium"))("the dashboard follows the browser, unless a language is set", async () => {
  const [bot, browser] = await Promise.all([startDashboard(), launchChromium()]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ locale: "ja-JP", viewport: { width: 375, height: 700 } });
  async function isIn(language, words) {
    await expect.poll(() => page.locator("nav").innerText()).toContain(words.page["page.overview"]);
    expect(await page.evaluate(() => document.documentElement.lang)).toBe(language);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  }
  await page.goto(bot.address);
  await isIn("ja", ja);
  await bot.run("config", "set", "language", "zh");
  await expect.poll(async () => (await (await fetch(`${bot.url}language.json`)).json()).language).toBe("zh");
  await page.reload();
  await isIn("zh", zh);
});
