import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { faultsOn } from "../dashboard/accessibility.ts";
import { launchChromium, openPage, startDashboard } from "../dashboard/support.ts";
import { serve } from "../support/http.ts";
import { call, lastText, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing, scratch } from "../support/system.ts";
import { PASSWORD, refOf, startShop, startSite, USER } from "./shop.ts";

/** A reverse proxy that serves `target` under /limpet/, and knows no WebSockets. */
async function startProxy(target) {
  const proxy = await serve(({ request: { method, headers, url }, body, response }) =>
    request(target + url.replace("/limpet/", ""), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => response.destroy())
      .end(body),
  );
  onTestFinished(proxy.close);
  return `${proxy.url}/limpet/`;
}

test.skipIf(missing("chromium", "bwrap"))(
  "the owner logs in from a phone, the model orders, and after a crash it downloads the receipt",
  { timeout: 300_000 },
  async () => {
    const [shop, telegram, phones] = await Promise.all([startShop(), startTelegram(), launchChromium()]);
    onTestFinished(() => phones.close());
    const bot = await startDashboard({ platforms: [telegram], config: { web: { allow_private: [shop.host] } } });
    writeFileSync(join(bot.home.files, "design.txt"), "a limpet");
    const browser = (action, args) => call("browser", { action, ...args });
    const on = (element, action, args) => (sent) => browser(action, { ref: refOf(lastText(sent), element), ...args });
    const questions = () => telegram.messages.filter(({ text }) => text?.includes("127.0.0.1 in the browser"));

    bot.model.script(
      browser("open", { url: shop.url }),
      browser("takeover", { text: "Log in" }),
      browser("read"),
      "Waiting.",
    );
    await bot.ask(telegram, `Order a large one at ${shop.url}`, "Waiting.");
    await waitForMessage(telegram, "Please take over the browser");
    expect(lastText(bot.model.requests.at(-1))).toContain("The owner has the browser");
    expect((await bot.post("browserView", "{}", "not-the-right-token")).status).toBe(401);

    const phone = await phones.newPage({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });
    await phone.goto(`${await startProxy(bot.url)}#token=${bot.token}`);
    await phone.getByRole("link", { name: "Browser" }).tap();
    const screen = phone.locator("canvas");
    await expect
      .poll(async () => Number(await screen.getAttribute("width")))
      .toSatisfy((width) => width > 300 && width < 390);
    for (const [y, text] of [
      [40, USER],
      [100, PASSWORD],
    ]) {
      await screen.tap({ position: { x: 100, y } });
      await phone.getByRole("textbox", { name: "type here" }).fill(text);
      await phone.getByRole("button", { name: "Type" }).tap();
    }
    await screen.tap({ position: { x: 100, y: 160 } });
    await expect.poll(() => shop.asked).toEqual(["/", "/login", "/"]);

    bot.model.script(
      browser("read"),
      on('textbox "Street"', "type", { text: "1 Shore Road" }),
      on('combobox "Size"', "pick", { options: ["Large"] }),
      on('checkbox "Gift"', "press", { key: "Space" }),
      on('button "Design"', "upload", { files: ["design.txt"] }),
      on('button "Order"', "click"),
      on('button "Order"', "click", { confirm: true }),
      "Ordered.",
    );
    await phone.getByRole("button", { name: "Hand back" }).tap();
    await waitForMessage(telegram, "127.0.0.1 in the browser");
    await phones.close();
    await bot.ask(telegram, "/approve", "Ordered.");
    expect(shop.orders).toEqual([
      { street: "1 Shore Road", size: "l", gift: "on", design: "design.txt text/plain a limpet" },
    ]);
    expect(questions()).toHaveLength(1);
    const seen = JSON.stringify(bot.model.requests);
    expect(seen).toContain("Hello (hidden)");
    expect(seen).toContain("It was cancelled");
    expect(seen).toContain("The field now holds design.txt");
    expect(seen).not.toMatch(/ann@example|c0rrect/);

    await bot.stop("SIGKILL");
    const backup = join(scratch(), "backup.tgz");
    expect((await bot.run("backup", backup)).status).toBe(0);
    expect(String(execFileSync("tar", ["-tf", backup]))).not.toMatch(/^(\.\/)?browser/m);
    await bot.start();
    await bot.ask(telegram, "/new");
    bot.model.script(
      call("terminal", { command: `ls ${bot.home.root}/browser` }),
      browser("open", { url: `${shop.url}/orders` }),
      on('link "Receipt"', "click"),
      "Saved.",
    );
    await bot.ask(telegram, "/language ja");
    await bot.ask(telegram, `Get the receipt from ${shop.url}/orders`, /ブラウザー.*link "Receipt".* をクリック/s);
    expect(shop.asked).not.toContain("/receipt");
    await bot.ask(telegram, "/approve", "Saved.");
    expect(lastText(bot.model.requests.at(-3))).toContain("No such file");
    const downloads = join(bot.home.files, "inbox/downloads");
    const [name] = readdirSync(downloads);
    expect(lastText(bot.model.requests.at(-1))).toContain(`Downloaded to inbox/downloads/${name}`);
    expect(readFileSync(join(downloads, name), "utf8")).toBe("Paid for 1 order to 1 Shore Road");
  },
);

test.skipIf(missing("chromium", "bwrap"))("in a takeover, the owner answers what a page asks", async () => {
  const button = (script) => `<button style="width:200px;height:100px" onclick="${script}">Go</button>`;
  const [site, chromium] = await Promise.all([
    startSite({
      "/": button("fetch('/sure?' + confirm('Delete <b>all</b>?'))"),
      "/name": "<script>fetch('/named?' + prompt('Name?', 'Ann'))</script>",
    }),
    launchChromium(),
  ]);
  onTestFinished(() => chromium.close());
  const { page, go, press, sees } = await openPage(chromium, { config: { web: { allow_private: [site.host] } } });
  async function open(path) {
    await page.getByLabel("Address").fill(site.url + path);
    await press("Open");
  }
  async function ask() {
    await page.locator("canvas").click({ position: { x: 50, y: 50 } });
    await sees("The page says: Delete <b>all</b>?");
  }
  async function answer(label, request) {
    await press(label);
    await expect.poll(() => site.asked.at(-1)).toBe(request);
    await page.getByRole("alert").waitFor({ state: "detached" });
  }
  await go("Browser");
  // The slash shows once the page does.
  await open("");
  await expect.poll(() => page.getByLabel("Address").inputValue(), { timeout: 60_000 }).toBe(`${site.url}/`);
  await ask();
  expect(await faultsOn(page)).toEqual([]);
  expect(site.asked).toEqual(["/"]);
  await answer("Cancel", "/sure?false");
  await ask();
  await answer("OK", "/sure?true");
  await open("/name");
  await page.getByLabel("Name?").fill("Bob");
  await answer("OK", "/named?Bob");

  await open("/");
  await expect.poll(() => site.asked.at(-1)).toBe("/");
  await ask();
  await press("Hand back");
  await open("/name");
  await sees("The page says: Name?");
  expect(site.asked.filter((path) => path === "/sure?true")).toHaveLength(1);
});
