import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { serve } from "../support/http.ts";
import { call, limpet, startLimpet } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { noMailServers, startEmail } from "../support/platforms/email.ts";
import { startFeishu } from "../support/platforms/feishu.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { startWeChat } from "../support/platforms/wechat.ts";
import { startWeCom } from "../support/platforms/wecom.ts";
import { makeCertificate, moveFarAway, PROXY_PASSWORD, startProxy } from "../support/proxies.ts";
import { writeHome } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";

const far = (url, name) => url.replace("127.0.0.1", `${name}.far.test`);

describe.skipIf(missing("openssl")).each(["https", "socks5"])("behind a proxy of kind %s", (scheme) => {
  test("the gateway answers on each platform, and doctor says which way it went", async () => {
    const certificate = makeCertificate();
    const proxy = await startProxy(scheme, certificate);
    const starts = [startTelegram, startDiscord, startSlack, startFeishu, startDingTalk, startWeCom, startWeChat];
    const platforms = await Promise.all(starts.map(async (start) => moveFarAway(await start(), certificate)));
    const model = await startModel(platforms.map(() => "From afar."));
    const config = { proxy: proxy.url, model: { base_url: far(model.settings.base_url, "model") } };
    const bot = await startLimpet({ platforms, model, config, start: false });
    const env = { NODE_EXTRA_CA_CERTS: certificate.file };
    await bot.start({ env });
    for (const platform of platforms) await bot.ask(platform, "hello", "From afar");
    const sockets = ["discord", "slack", "feishu", "dingtalk", "wecom"].map((name) => `${name}-socket`);
    for (const name of ["model", "telegram", "discord", "slack", "wechat", ...sockets])
      expect(proxy.asked).toContain(`${name}.far.test`);
    expect(await bot.stop()).toBe(0);

    const { stdout } = await limpet(bot.home, ["doctor"], { env });
    expect(stdout).toMatch(new RegExp(`proxy +Through ${proxy.shown}: .*model.far.test.*telegram.far.test`));
    expect(stdout + bot.gateway.stderr).not.toContain(PROXY_PASSWORD);
  });

  test.skipIf(noMailServers())("mail is fetched and sent", async () => {
    const certificate = makeCertificate();
    const proxy = await startProxy(scheme, certificate);
    const email = await startEmail();
    const { EMAIL_IMAP, EMAIL_SMTP } = email.env;
    const env = { EMAIL_IMAP: far(EMAIL_IMAP, "imap"), EMAIL_SMTP: far(EMAIL_SMTP, "smtp"), all_proxy: proxy.url };
    const bot = await startLimpet({ platforms: [email], script: ["From afar."], env, start: false });
    const authorities = join(scratch(), "authorities");
    writeFileSync(authorities, certificate.cert + readFileSync(email.servers.certificateFile));
    await bot.start({ env: { NODE_EXTRA_CA_CERTS: authorities } });
    await bot.ask(email, "hello", "From afar.");
    expect(new Set(proxy.asked)).toEqual(new Set(["imap.far.test", "smtp.far.test"]));
  });
});

test.skipIf(missing("git")).each(["http", "socks5"])(
  "git asks for a skill through a proxy of kind %s",
  async (scheme) => {
    const proxy = await startProxy(scheme);
    const visits = [];
    const site = await serve(({ url, response }) => visits.push(url.pathname) && response.writeHead(404).end());
    onTestFinished(site.close);
    const { stderr } = await limpet(writeHome({ proxy: proxy.url }), [
      "skills",
      "install",
      `${far(site.url, "git")}/tides.git`,
    ]);
    expect(stderr).toContain("not found");
    expect(visits).toEqual(["/tides.git/info/refs"]);
  },
);

test("a hook's fetch goes through the proxy", async () => {
  const proxy = await startProxy("http");
  const site = await serve(({ response }) => response.end("from afar"));
  onTestFinished(site.close);
  const bot = await startLimpet({
    script: [call("read_file", { path: "none" }), "Done."],
    config: { proxy: proxy.url },
    start: false,
  });
  mkdirSync(join(bot.home.root, "hooks"));
  const hook = `export const before_tool_call = () => fetch("${far(site.url, "hook")}").then(() => {});`;
  writeFileSync(join(bot.home.root, "hooks/call.mjs"), hook);
  await bot.run("chat", "-q", "Hi");
  expect(proxy.asked).toEqual(["hook.far.test"]);
});

test.skipIf(missing("openssl"))("a certificate that is not trusted is refused behind a proxy too", async () => {
  const proxy = await startProxy("http");
  const telegram = await moveFarAway(await startTelegram(), makeCertificate());
  const bot = await startLimpet({ platforms: [telegram], env: { HTTPS_PROXY: proxy.url }, start: false });
  const { stdout } = await bot.run("doctor");
  expect(stdout).toMatch(/FAIL telegram.*SELF_SIGNED/);
  expect(stdout).toMatch(/proxy +Direct: 127.0.0.1/);
});
