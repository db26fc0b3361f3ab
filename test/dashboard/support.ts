import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { askGateway } from "../../src/app/control.ts";
import { startLimpet } from "../support/limpet.ts";

/** A running Limpet, with the address that `limpet dashboard` prints and a way to call its API. */
export async function startDashboard(options = {}) {
  const bot = await startLimpet(options);
  const address = (await bot.run("dashboard", "--no-open")).stdout.trim();
  const [url, token] = address.split("#token=");
  const post = (path, body, bearer = token) =>
    fetch(`${url}api/${path}`, {
      method: "POST",
      body,
      duplex: "half",
      headers: { authorization: `Bearer ${bearer}` },
    });
  const api = async (name, input = {}) => (await post(name, JSON.stringify(input))).json();
  return Object.assign(bot, { address, url, token, post, api });
}

export const launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    // Whatever its flags, Chromium calls its maker, unless no name resolves.
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });

/** `failing` matches the browser's reports of requests that the test makes fail. `through` puts a proxy in front. */
export async function openPage(browser, { failing = /^$/, device, through = (url) => url, ...options } = {}) {
  const bot = await startDashboard(options);
  const url = await through(bot.url);
  const context = await browser.newContext(device);
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
  page.on("request", (request) => request.url().includes(url) || problems.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(problems.filter((problem) => !failing.test(problem))).toEqual([]);
  });
  await page.goto(`${url}#code=${(await askGateway(bot.home, "dashboard", "dashboard")).code}`);
  const go = (name) =>
    page
      .getByRole("link", { name: new RegExp(`^${name}`) })
      .first()
      .click();
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  const sees = (text) => expect.poll(() => page.locator("main").innerText()).toContain(text);
  async function say(text) {
    await page.getByRole("textbox", { name: "Message" }).fill(text);
    await page.keyboard.press("Enter");
  }
  const isTold = (text) => expect.poll(() => page.getByRole("status").innerText()).toContain(text);
  return { bot, page, go, press, sees, say, isTold };
}
