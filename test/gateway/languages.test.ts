import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { ChannelError } from "../../channels/contract.ts";
import { tooSlow } from "../../channels/http.ts";
import { catalogues } from "../../scripts/catalogues.mjs";
import { textOf } from "../../src/base/errors.ts";
import { asDuration, asTime, fromStored, joined, toPlain, toStored, withFix } from "../../src/base/messages.ts";
import { tunnel } from "../../src/base/tunnel.ts";
import { say as cli } from "../../src/cli/messages.ts";
import { wordIssue } from "../../src/config/yaml.ts";
import { Hooks } from "../../src/features/hooks/hooks.ts";
import { jobSchema } from "../../src/features/jobs/settings.ts";
import { planSetting } from "../../src/features/settings/plan.ts";
import { checkSettings } from "../../src/features/shell/check.ts";
import { say as skills } from "../../src/features/skills/messages.ts";
import { kindOf } from "../../src/features/skills/scan.ts";
import { serviceSources } from "../../src/features/web/search/services.ts";
import { say } from "../../src/gateway/messages.ts";
import { listModels } from "../../src/models/query.ts";
import { Failures } from "../../src/outbox/failures.ts";
import { say as sending } from "../../src/outbox/messages.ts";
import { copyDaily } from "../../src/store/copies.ts";
import { launchChromium, openPage, startDashboard } from "../dashboard/support.ts";
import { startHousehold } from "../people/support.ts";
import { serve } from "../support/http.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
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
  const english = telegram.menus[owner.id].filter(({ description }) => !/\P{ASCII}/u.test(description));
  expect(english).toEqual([]);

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

test("an approval's labels, and why a message did not arrive, are in the reader's language", async () => {
  const { telegram, store, outbox, ...app } = await startHousehold(() => ({ language: "ja" }));
  const to = `telegram:${telegram.guest.id}`;
  const tool = app.extensions.tools().find(({ name }) => name === "send_message");
  const run = makeRun({ settings: app.settings, read: ["web"] });
  const { action } = await tool.approval({ to, text: "_やあ_", files: ["a.txt"] }, run);
  expect(toPlain(action, { language: "ja" })).toBe(`宛先：${to}\nファイル：a.txt\n_やあ_`);

  const id = outbox.post({ to: { channel: "terminal", chat: "local" }, kind: "message", markdown: "やあ" });
  new Failures(outbox).record(store.outbox.get(id), new ChannelError("permanent", sending.overdue({ channel: "x" })));
  const [{ error }] = store.outbox.undelivered(1);
  expect(toPlain(fromStored(error), { language: "zh" })).toBe(zh.program["outbox.overdue"].replace("{channel}", "x"));
});

test("the cause of a wait for the model is in the reader's language", async () => {
  const telegram = await startTelegram();
  const script = [{ status: 429, error: "429", headers: { "retry-after": "50" } }];
  const bot = await startLimpet({ platforms: [telegram], script });
  const { text } = await bot.ask(
    telegram,
    { from: { ...telegram.owner, language: "ja" }, text: "hi" },
    "もう一度試します",
  );
  expect(text.replace("custom:test-model", "")).not.toMatch(/[a-z]{2} [a-z]{2}/);
});

test("no mistake in a setting or a job is left to Zod's own words", () => {
  const pathsIn = ({ properties = {}, additionalProperties, anyOf = [] }, path = []) => [
    path,
    ...Object.entries({ ...properties, ...(additionalProperties && { any: additionalProperties }) }).flatMap(
      ([key, inner]) => pathsIn(inner, [...path, key]),
    ),
    ...anyOf.flatMap((each) => pathsIn(each, path)),
  ];
  const issues = [makeSettings().rules.schema, jobSchema].flatMap((schema) =>
    pathsIn(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })).flatMap((path) =>
      ["", "?? !", -1, 0, 0.5, 1e99, true, [], [{}], {}].flatMap((value) => {
        const data = path.reduceRight((inner, key) => ({ [key]: inner }), value);
        return schema.safeParse(data, { error: wordIssue }).error?.issues ?? [];
      }),
    ),
  );
  const worded = issues.filter(({ code }) => code !== "unrecognized_keys");
  expect(worded.length).toBeGreaterThan(1000);
  expect(worded.filter(({ message }) => [undefined, "config.notValid"].includes(fromStored(message).key))).toEqual([]);
});

/** Three words in a row. */
const ENGLISH = /[a-z]{2,} [a-z]+ [a-z]{2,}/i;
const inJapanese = (text) => toPlain(text, { language: "ja" });
const failureOf = (work) => Promise.resolve().then(work).then(expect.unreachable, textOf);

test("a refusal that reaches a chat or setup holds no English", async () => {
  const [page, closed] = await Promise.all([
    serve(({ response }) => response.writeHead(403).end("<html>")),
    serve(() => {}),
  ]);
  onTestFinished(page.close);
  await closed.close();
  const app = openTestApp(
    makeSettings({
      terminal: { backend: "local", mounts: ["/nowhere"], env: ["UNSET"] },
      web: { search: "searxng", searxng_url: page.url },
    }),
  );
  onTestFinished(app.close);
  const { settings, jobs, sandbox } = app;
  const { signal } = new AbortController();
  const damaged = join(scratch(), "state.db");
  writeFileSync(damaged, "x".repeat(4096));
  const hooks = new Hooks(settings, pino({ enabled: false }));
  onTestFinished(() => hooks.close());
  writeFileSync(join(settings.home.hooks, "guard.mjs"), "export const before_tool_call = () => process.exit(3);");
  const failures = [
    () => jobs.draft({ schedule: 5, reminder: "x", missed: "maybe", secrets: [1] }),
    () => settings.preview([[["model", "provider"], "azure"]]),
    () => sandbox.approvalFor("mkfs /dev/sda", "private"),
    () => sandbox.readFile("none.txt", makeRun({ settings })),
    () => listModels(settings, { provider: "custom", base_url: page.url }, signal),
    () => serviceSources(settings, signal)[0].search("x"),
    () => tunnel(new URL(closed.url), new URL(page.url), signal),
    () => Promise.reject(tooSlow()),
  ];
  const texts = [
    ...(await Promise.all(failures.map(failureOf))),
    fromStored(toStored(await hooks.fire("before_tool_call", { tool: "terminal", arguments: {} }))),
    ...checkSettings(settings, true).flatMap(({ text, fix }) => [text, fix]),
    planSetting(app, "web.brave_api_key", "a-new-secret-key").shown,
    ...makeSettings({ timezoon: "UTC" }).warnings,
  ];
  expect(inJapanese(await failureOf(() => copyDaily(damaged, signal)))).toContain("データベースが破損");
  expect(texts.filter((text) => !ENGLISH.test(String(text)))).toEqual([]);
  expect(texts.map(inJapanese).filter((text) => ENGLISH.test(text))).toEqual([]);
});

test("a server that lists no models is not called a model", async () => {
  const server = await serve(({ response }) => response.writeHead(404).end());
  onTestFinished(server.close);
  const listing = listModels(makeSettings(), { provider: "custom", base_url: server.url }, AbortSignal.timeout(60_000));
  await expect(listing).rejects.toThrow("No list of models was found at the model server (404).");
});

test("why an MCP server is down is in the reader's language", async () => {
  const locked = await serve(({ response }) => response.writeHead(401).end());
  onTestFinished(locked.close);
  const mcp_servers = { ends: { command: "false" }, absent: { command: "/nowhere" }, locked: { url: locked.url } };
  const { servers, close } = openTestApp(makeSettings({ mcp_servers }));
  onTestFinished(close);
  servers.start();
  await expect
    .poll(() => servers.status().map(({ problem = "" }) => inJapanese(problem)))
    .toEqual(
      ["で終了しました", "を起動できません", "拒否されました（401）"].map((words) => expect.stringContaining(words)),
    );
});

test("a title or a kind that is more than a name is translated", () => {
  const words = joined([
    cli.titled({ id: "email", title: "Email" }),
    cli.titled({ id: "slack", title: "Slack" }),
    skills.isDangerous({ kind: kindOf({ kind: "hidden text" }) }),
  ]);
  expect(toPlain(words, { language: "zh" })).toBe("电子邮件\nSlack\n有一行看起来有危险（隐藏文字）");
  expect(String(words)).toBe("Email\nSlack\na line looks dangerous (hidden text)");
});

test("a stored message is worded when it is read", () => {
  const stored = toStored(joined([withFix(say.stopped(), say.denied()), asDuration(60_000), asTime(0, "UTC")], "|"));
  expect(toPlain(fromStored(stored), { language: "zh", timezone: "Asia/Shanghai" })).toBe(
    `${zh.program["gateway.stopped"]}${zh.program["gateway.denied"]}|1分钟|1970-01-01 08:00 周四`,
  );
  expect(toPlain(withFix(say.stopped(), say.denied()), { language: "ja" })).toMatch(/^\S+。\S+。$/);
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

test.skipIf(missing("chromium")).for([
  ["ja-JP", ja, "にほんご", "日本語"],
  ["zh-CN", zh, "zhongwen", "中文"],
])("in %s every page fits a phone, and an input method's Enter sends nothing", async ([locale, words, keys, word]) => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const device = { locale, viewport: { width: 375, height: 700 } };
  const { page, sees } = await openPage(browser, { device, script: ["了解。"] });
  await expect.poll(() => page.locator("nav").innerText()).toContain(words.page["page.overview"]);
  const open = (hash) => page.evaluate((hash) => location.assign(hash), hash);
  const hashes = await page.locator("nav a").evaluateAll((links) => links.map(({ hash }) => hash));

  await open(hashes.find((hash) => hash.includes("chat")));
  const field = page.getByRole("textbox", { name: words.page["page.message"] });
  await field.focus();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: keys, selectionStart: keys.length, selectionEnd: keys.length });
  const pressEnter = (code) =>
    input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: code });
  await pressEnter(13);
  expect(await field.inputValue()).toBe(keys);
  await input.send("Input.insertText", { text: word });
  // Safari ends the composition before it reports the key.
  await pressEnter(229);
  expect(await field.inputValue()).toBe(word);
  await page.keyboard.press("Enter");
  await sees("了解。");
  expect(await page.locator(".said").allInnerTexts()).toEqual([expect.stringContaining(word)]);

  for (const hash of hashes) {
    await open(hash);
    await page.locator(`nav a[href$="${hash}"][aria-current]`).waitFor();
    await expect.poll(() => page.locator("main").innerText()).toMatch(/\p{Script=Han}/u);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), hash).toBeLessThanOrEqual(375);
  }
});
