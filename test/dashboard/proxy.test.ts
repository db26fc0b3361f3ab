import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PASSWORD, startShop, USER } from "../browser/shop.ts";
import { call, lastText } from "../support/limpet.ts";
import { startLlama } from "../support/llama.ts";
import { freePort } from "../support/ports.ts";
import { makeCertificate } from "../support/proxies.ts";
import { missing, scratch } from "../support/system.ts";
import { faultsOn } from "./accessibility.ts";
import { launchChromium, openPage } from "./support.ts";

/** nginx with TLS and HTTP/2, and the `location` that the manual gives. Resolves to the dashboard's address there. */
async function startNginx(target) {
  const [folder, port] = [scratch(), await freePort()];
  const { file, key } = makeCertificate();
  writeFileSync(join(folder, "key.pem"), key);
  const [, location] = /```nginx\n(.*?)```/s.exec(readFileSync("docs/dashboard.md", "utf8"));
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; user ${userInfo().username}; pid nginx.pid; events {}
    http { access_log off; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port} ssl http2; ssl_certificate ${file}; ssl_certificate_key key.pem;
        ${location.replace("http://127.0.0.1:7421/", target)} } }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  onTestFinished(() => void nginx.kill("SIGKILL"));
  await expect.poll(() => once(connect(port, "127.0.0.1").end(), "connect")).toEqual([]);
  return `https://127.0.0.1:${port}/limpet/`;
}

test.skipIf(missing("chromium", "bwrap", "nginx", "openssl", "llama-server"))(
  "behind nginx with TLS, answers stream, files go both ways, the owner takes the browser over, and llama-server answers",
  { timeout: 300_000 },
  async () => {
    const [shop, llama, browser] = await Promise.all([startShop(), startLlama(32_768), launchChromium()]);
    onTestFinished(() => browser.close());
    const { bot, page, go, press, sees, say } = await openPage(browser, {
      config: { web: { allow_private: [shop.host] } },
      device: { ignoreHTTPSErrors: true },
      through: startNginx,
    });
    expect(await page.evaluate(() => performance.getEntriesByType("navigation")[0].nextHopProtocol)).toBe("h2");

    await go("Chat");
    bot.model.script({ text: "The beginning of an answer that never comes to its end", hang: true });
    await say("Tell me");
    await sees("The beginning of an answer");
    await press("Stop");
    await sees("Stopped");

    // More than nginx takes by default.
    const buffer = randomBytes(3_000_000);
    bot.model.script("Got it.");
    await page.locator("[type=file]").setInputFiles({ name: "潮汐.bin", mimeType: "application/octet-stream", buffer });
    await say("Keep this");
    await sees("Got it.");
    await go("Files");
    await go("inbox");
    await go(readdirSync(join(bot.home.files, "inbox"))[0]);
    const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
    expect(readFileSync(await download.path()).equals(buffer)).toBe(true);

    await go("Chat");
    bot.model.script(
      call("browser", { action: "open", url: shop.url }),
      call("browser", { action: "takeover", text: "Log in" }),
      "Waiting.",
    );
    await say(`Order at ${shop.url}`);
    await sees("Waiting.");
    await go("Browser");
    const screen = page.locator("canvas");
    const isFitted = (canvas) => canvas.width > 300 && Math.abs(canvas.width - canvas.parentElement.clientWidth) < 3;
    await expect.poll(() => screen.evaluate(isFitted)).toBe(true);
    for (const [y, text] of [
      [40, USER],
      [100, PASSWORD],
    ]) {
      await screen.click({ position: { x: 100, y } });
      await page.getByRole("textbox", { name: "type here" }).fill(text);
      await press("Type");
    }
    await screen.click({ position: { x: 100, y: 160 } });
    await expect.poll(() => shop.asked).toEqual(["/", "/login", "/"]);
    expect(await faultsOn(page)).toEqual([]);
    bot.model.script(call("browser", { action: "read" }), "You are in.");
    await press("Hand back");
    await go("Chat");
    await sees("You are in.");
    expect(lastText(bot.model.requests.at(-1))).toContain("Hello");

    const model = { provider: "llama.cpp", default: "tiny.gguf", base_url: `${llama}/v1`, api_key: "llama-key" };
    await go("Settings");
    await page.evaluate(() => location.assign("#/settings/model"));
    await page
      .getByLabel("Value")
      .fill(JSON.stringify({ ...model, max_output_tokens: 8, extra_body: { temperature: 0 } }));
    await press("Check");
    await press("Apply");
    await sees("Set model");
    await page.getByRole("button", { name: "Undo" }).waitFor();
    await go("Chat");
    await say("/new");
    await say("Hello there");
    await expect.poll(() => page.getByRole("log").innerText()).toMatch(/Hello there.*\n[a-z]{8}$/ms);
    await go("Usage");
    await sees("tiny.gguf");
    const used = async () => (await bot.api("usage", { days: 2 })).model.find(({ name }) => name.includes("tiny"));
    await expect.poll(async () => (await used()).inputTokens).toBeGreaterThan(3000);
  },
);
