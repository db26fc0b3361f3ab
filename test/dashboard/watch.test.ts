import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../support/http.ts";
import { call } from "../support/limpet.ts";
import { MODEL_KEY } from "../support/model.ts";
import { missing } from "../support/system.ts";
import { faultsOn } from "./accessibility.ts";
import { launchChromium, openPage } from "./support.ts";

const PAGE = "<h1>Report</h1><script>document.title = 'ran'</script>";

describe.skipIf(missing("chromium", "bwrap", "curl"))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  test("long work, its files and the settings can be watched, and every page is accessible", {
    timeout: 600_000,
  }, async () => {
    const sites = await Promise.all([1, 2, 3].map(() => serve(({ response }) => response.end("Tides at noon"))));
    onTestFinished(() => Promise.all(sites.map((site) => site.close())));
    const hosts = sites.map(({ url }) => new URL(url).host);
    const opened = await openPage(browser, { failing: /400/, config: { web: { trusted_hosts: hosts } } });
    await watchGoal(opened, hosts);
    await browseFiles(opened);
    await editSettings(opened);
    await checkEveryPage(opened);
  });
});

async function watchGoal({ bot, page, go, press, sees, say }, [before, fetched, inBackground]) {
  await go("Chat");
  bot.model.script(call("web_extract", { url: `http://${before}/` }), "At noon.");
  await say("When is high tide?");
  await sees("At noon.");
  bot.model.script(
    call("goal", { action: "note", text: "Plan: fetch the tables, then compare them" }),
    call("web_extract", { url: `http://${fetched}/` }),
    call("goal", { action: "note", text: "The first table is in" }),
    call("process", { action: "start", command: `curl -s http://${inBackground}/; sleep 600` }),
    "Waiting.",
  );
  await say("/goal Compare the tide tables");
  await sees("process start curl -s");
  await go("Tasks");
  await go("Compare the tide tables");
  for (const text of ["Waiting for its tasks", "then compare them", "The first table is in"]) await sees(text);
  const card = (name) => page.getByRole("region", { name, exact: true });
  await expect
    .poll(async () => (await card("Hosts reached").locator(".title").allInnerTexts()).sort())
    .toEqual([fetched, inBackground].sort());
  expect(await card("Tokens").locator("strong").innerText()).toMatch(/^[1-9]/);
  await go("curl");
  await sees("Tides at noon");
  expect(await card("Hosts reached").locator(".title").allInnerTexts()).toEqual([inBackground]);
  await press("Stop");
  await sees("It was stopped.");
  expect(JSON.parse((await bot.run("audit", "--hosts", "--json")).stdout)).toMatchObject([
    { host: before, taskId: null, channel: "dashboard" },
    { host: fetched, taskId: 1 },
    { host: inBackground, taskId: 2 },
  ]);
}

async function browseFiles({ bot, page, go, press, sees }) {
  const at = (path) => join(bot.home.files, path);
  mkdirSync(at("潮 #1"));
  writeFileSync(at("潮 #1/report 100%.html"), PAGE);
  writeFileSync(at("long.txt"), "潮".repeat(50_000));
  symlinkSync("long.txt", at("near"));
  symlinkSync(bot.home.config, at("far"));
  symlinkSync(bot.home.root, at("up"));
  execFileSync("mkfifo", [at("pipe")]);

  await go("Files");
  await go("潮 #1");
  await go("report");
  await sees(PAGE);
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "report 100%.html",
    PAGE,
  ]);
  await go("Working folder");
  await go("far");
  await sees("leads out of the working folder");

  const get = (path, token = bot.token) =>
    fetch(`${bot.url}api/download?${new URLSearchParams({ path })}`, { headers: { authorization: `Bearer ${token}` } });
  expect((await get("潮 #1/report 100%.html")).headers.get("content-type")).toBe("application/octet-stream");
  expect((await get("long.txt", "not-the-right-token")).status).toBe(401);
  expect(await (await get("near")).text()).toHaveLength(50_000);
  expect((await bot.api("file", { path: "near" })).file).toMatchObject({ isCut: true, text: "潮".repeat(33_333) });
  const refusals = {
    far: "leads out",
    up: "leads out",
    "up/config.yaml": "leads out",
    [relative(bot.home.files, bot.home.config)]: "leads out",
  };
  for (const [path, cause] of Object.entries({ ...refusals, pipe: "not a regular file", gone: "no file" })) {
    expect((await bot.api("file", { path })).error, path).toContain(cause);
    expect((await (await get(path)).json()).error, path).toContain(cause);
  }
}

/** By keyboard alone. */
async function editSettings({ bot, page, sees, isTold }) {
  const config = () => readFileSync(bot.home.config, "utf8");
  async function tabTo(role, name) {
    const target = page.getByRole(role, { name }).first();
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses, `Tab reaches ${name}`).toBeLessThan(100);
      await page.keyboard.press("Tab");
    }
  }
  async function enter(role, name) {
    await tabTo(role, name);
    await page.keyboard.press("Enter");
  }
  async function check(value) {
    await tabTo("textbox", "Value");
    await page.keyboard.press("ControlOrMeta+A");
    await page.keyboard.type(value);
    await enter("button", "Check");
  }
  const before = config();
  await enter("link", "Settings");
  await tabTo("searchbox", "Find");
  await page.keyboard.type("usd_per_day");
  await enter("link", /^limits.usd_per_day/);
  await check("plenty");
  await expect.poll(() => page.getByRole("alert").innerText()).toContain("limits.usd_per_day");
  const value = () => page.getByRole("textbox", { name: "Value" }).inputValue();
  await page.reload();
  expect(await value()).toBe("plenty");
  await enter("button", "Cancel");
  await enter("link", /^limits.usd_per_day/);
  expect(await value()).toBe("10");
  await check("7");
  await sees("+  usd_per_day: 7");
  expect(await faultsOn(page)).toEqual([]);
  expect(config()).toBe(before);
  await enter("button", "Apply");
  await isTold("Saved");
  expect(config()).toContain("usd_per_day: 7");
  await enter("button", "Undo");
  await expect.poll(config).toBe(before);

  const planned = async (key, value) => ({
    key,
    value,
    version: (await bot.api("planSetting", { key, value })).version,
  });
  const stale = await planned("limits.usd_per_day", "8");
  appendFileSync(bot.home.config, "limits:\n  usd_per_day: 3\n");
  expect((await bot.api("changeSetting", stale)).error).toContain("changed since");
  const refusing = await serve(({ response }) => response.writeHead(401).end("{}"));
  onTestFinished(refusing.close);
  expect((await bot.api("changeSetting", await planned("model.base_url", refusing.url))).error).toContain(
    "does not answer",
  );
  expect(config()).toBe(`${before}limits:\n  usd_per_day: 3\n`);
  bot.model.script("OK");
  expect(await bot.api("changeSetting", await planned("model.api_key", MODEL_KEY))).toContain("Saved");
  expect(readFileSync(bot.home.env, "utf8")).toContain(MODEL_KEY);
  expect(config() + JSON.stringify(await bot.api("settings"))).not.toContain(MODEL_KEY);
}

async function checkEveryPage({ bot, page }) {
  await bot.run("cron", "create", "every 1d", "Tell me the tides", "--name", "tides");
  await bot.api("remember", { target: "user", text: "Sails on Sundays" });
  const { sessionId } = await bot.api("task", { id: 1 });
  const inNav = await page.locator("nav a").evaluateAll((links) => links.map((link) => link.hash.slice(2)));
  const inner = `tasks/1 tasks/2 files/long.txt settings/timezone sessions/${sessionId} learning/memory learning/skills jobs/new jobs/show/tides jobs/edit/tides`;
  const faults = [];
  async function check(place) {
    faults.push(...(await faultsOn(page)).map((fault) => `${place}: ${fault}`));
  }
  for (const place of [...inNav, ...inner.split(" ")]) {
    await page.evaluate((place) => location.assign(`#/${place}`), place);
    await page.locator(`main.${place.split("/")[0]} h1`).waitFor();
    await page.locator(".loading").first().waitFor({ state: "detached" });
    await check(place);
  }
  await page.evaluate(() => location.assign("#/overview"));
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("button", { name: "Sign in" }).waitFor();
  await check("sign-in");
  expect(faults).toEqual([]);
}
