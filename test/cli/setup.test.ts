import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { parse as parseEnv } from "dotenv";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { manifests } from "../../channels/table.ts";
import { openStore } from "../../src/store/store.ts";
import { sendJson, serve } from "../support/http.ts";
import { limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { MODEL_KEY, startModel } from "../support/model.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { noMailServers, startEmail } from "../support/platforms/email.ts";
import { startFeishu } from "../support/platforms/feishu.ts";
import { noSynapse, startMatrix } from "../support/platforms/matrix.ts";
import { startSignal } from "../support/platforms/signal.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { startWeChat } from "../support/platforms/wechat.ts";
import { startWeCom } from "../support/platforms/wecom.ts";
import { startWhatsApp } from "../support/platforms/whatsapp.ts";
import { startWhatsAppWeb } from "../support/platforms/whatsappweb.ts";
import { settingsOf, withoutSearch, writeHome } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { openTerminal } from "./terminal.ts";

const configOf = (home) => parse(readFileSync(home.config, "utf8"));
const envOf = (home) => parseEnv(readFileSync(home.env));
const filesOf = (home) => [home.config, home.env].map((file) => readFileSync(file, "utf8"));

/** A home that knows only where the local platforms are. */
async function newHome(platforms = [], config = {}) {
  const model = await startModel();
  onTestFinished(() => Promise.all([model, ...platforms].map((server) => server.close())));
  const channels = Object.fromEntries(platforms.map(({ name, settings }) => [name, { api_url: settings.api_url }]));
  return { model, home: writeHome(withoutSearch({ channels, dashboard: { port: 0 }, ...config })) };
}

/** The tests' HOME is the home's own folder. */
function putHermesHome(home, model) {
  const folder = join(home.root, ".hermes");
  mkdirSync(folder);
  const settings = { provider: "custom", default: "test-model", base_url: model.url, api_key: MODEL_KEY };
  writeFileSync(join(folder, "config.yaml"), JSON.stringify({ model: settings }));
  writeFileSync(join(folder, "SOUL.md"), "You are a lighthouse keeper.");
}

async function sendCode(terminal, platform) {
  await terminal.sees(/Send \w{4}-\w{4}/);
  await platform.say({ text: /Send (\w{4}-\w{4})/.exec(terminal.text())[1] });
  await waitForMessage(platform, "Paired");
}

describe.skipIf(missing("tmux"))("in a terminal", () => {
  test("a QR code makes the Feishu app, and tells Lark from Feishu", async () => {
    const feishu = await startFeishu();
    const { home, model } = await newHome([feishu], { web: { search: undefined } });
    const terminal = openTerminal(home);
    await terminal.keepLocale();
    await terminal.pick("Who provides", "Another compatible server");
    await terminal.answer("address", model.url);
    await terminal.answer("API key", MODEL_KEY);
    await terminal.answer("Which model", "not-in-its-list");
    await terminal.asks("free services");
    terminal.type("n");
    await terminal.pick("Where do you want", "Feishu or Lark");
    expect(configOf(home).web.keyless).toBe(false);
    expect(configOf(home).model.default).toBe("not-in-its-list");
    await terminal.pick("How do you want", "Make a new bot");
    await terminal.sees(/█.*Scan this/s);
    feishu.scanned = "lark";
    await terminal.sees(/The Feishu bot is Limpet/);
    expect(envOf(home)).toMatchObject(feishu.env);
    expect([configOf(home).channels.feishu.domain, feishu.refused]).toEqual(["lark", []]);
  });

  test("whoever scans for WeChat or their own WhatsApp is the owner, and WhatsApp's warning comes first", async () => {
    const [wechat, whatsapp] = await Promise.all([startWeChat(), startWhatsAppWeb({ isSpare: false })]);
    const { home, model } = await newHome([wechat, whatsapp]);
    whatsapp.install(home.root);
    const terminal = openTerminal(home);
    await terminal.keepLocale();
    await terminal.pick("Who provides", "Another compatible server");
    await terminal.answer("address", model.url);
    await terminal.answer("API key", MODEL_KEY);
    await terminal.answer("Which model");
    await terminal.pick("Where do you want", "WhatsApp on your phone");
    await terminal.asks("Show the code");
    expect(terminal.text()).toMatch(/^[^█]*unofficial, and WhatsApp can ban[^█]*$/);
    terminal.type("y");
    await terminal.pick("Whose number", "Mine");
    await terminal.sees(/█.*Scan this with WhatsApp/s);
    whatsapp.scan();
    await terminal.pick("Add or change", "WeChat");
    await terminal.asks("Show the code");
    wechat.login = [{ status: "need_verifycode" }, { status: "confirmed" }];
    terminal.type("y");
    await terminal.answer("The number that WeChat shows", "42");
    await terminal.pick("Add or change", "No");
    await terminal.pick("Connect an account", "No");
    await terminal.asks("as a service");
    terminal.type("n");
    await terminal.ready();
    for (const platform of [wechat, whatsapp]) {
      expect(configOf(home).channels[platform.name].owners).toEqual([platform.owner.id]);
      model.script("Hello from the model");
      platform.say({ text: "hello" });
      await waitForMessage(platform, "Hello from the model");
    }
  });

  test("a first run goes from nothing to an answer on a phone, and a second setup changes nothing", async () => {
    const telegram = await startTelegram();
    const token = telegram.env.TELEGRAM_BOT_TOKEN;
    const { home, model } = await newHome([telegram]);
    const terminal = openTerminal(home);
    await terminal.keepLocale();
    await terminal.pick("Who provides", "Another compatible server");
    await terminal.answer("address", model.url);
    await terminal.answer("API key", "sk-a-wrong-key");
    await terminal.answer("Enter alone goes back", ` ${MODEL_KEY} `);
    await terminal.answer("Which model");
    await terminal.pick("Where do you want", "Telegram");
    await terminal.answer("Bot token", "1:a-wrong-token");
    await terminal.pick("What now", "Type it again");
    expect(terminal.text()).toMatch(/did not accept the API key.*does not accept the bot token/s);
    expect(envOf(home)).toEqual({ MODEL_API_KEY: MODEL_KEY });
    await terminal.answer("Bot token", token);
    await terminal.pick("Add or change", "No");
    await sendCode(terminal, telegram);
    await terminal.pick("Connect an account", "No");
    await terminal.asks("as a service");
    terminal.type("n");
    await terminal.ready();
    model.script("Hello from the model");
    await telegram.say({ text: "hello" });
    await waitForMessage(telegram, "Hello from the model");

    expect(envOf(home)).toEqual({ MODEL_API_KEY: MODEL_KEY, TELEGRAM_BOT_TOKEN: token });
    expect(statSync(home.env).mode & 0o777).toBe(0o600);
    expect(configOf(home).channels.telegram.owners.map(String)).toEqual([telegram.owner.id]);
    for (const secret of [MODEL_KEY, token]) expect(terminal.raw() + filesOf(home)[0]).not.toContain(secret);

    const before = filesOf(home);
    const again = openTerminal(home, ["setup"]);
    await again.keepLocale();
    await again.answer("Keep the model custom:test-model");
    await again.pick("Add or change", "Telegram (set up)");
    await again.answer("Enter keeps");
    await again.sees(/The Telegram bot is/);
    await again.pick("Add or change", "No");
    await again.pick("Connect an account", "No");
    await again.sees(/Limpet is running.*\[exit 0\]/s);
    expect(filesOf(home)).toEqual(before);
    terminal.press("C-d");
    await terminal.sees("[exit 0]");
  });

  test("offers to import a home that it finds, and goes on from what that brought", async () => {
    const { home, model } = await newHome();
    putHermesHome(home, model);
    const terminal = openTerminal(home, ["setup"]);
    await terminal.answer("Language");
    await terminal.answer("Import from Hermes");
    await terminal.asks("Bring these over");
    terminal.type("y");
    await terminal.answer("Which time zone");
    await terminal.answer("Keep the model custom:test-model");
    await terminal.pick("Where do you want", "Only in this terminal");
    await terminal.pick("Connect an account", "No");
    await terminal.asks("as a service");
    terminal.type("n");
    await terminal.answer("Start Limpet now");
    await terminal.ready();
    terminal.enter("hello");
    await terminal.sees(/\nok\n\n>$/);
    expect(model.requests.at(-1).messages[0].content).toContain("lighthouse keeper");
    terminal.press("C-d");
    await terminal.sees("[exit 0]");
  });

  test("asks for the language and the zone, and offers search, voice and the browser", async () => {
    const searxng = await serve(({ response }) => sendJson(response, { results: [] }));
    onTestFinished(searxng.close);
    // Its address stays the local model's.
    const config = {
      model: { provider: "groq" },
      timezone: "Europe/Berlin",
      browser: { program: "/nowhere/chromium" },
    };
    const bot = await startLimpet({ config, start: false });
    await bot.run("cron", "create", "0 8 * * *", "Say good morning", "--name", "morning");
    const terminal = openTerminal(bot.home, ["setup"]);
    await terminal.pick("Language", "English");
    await terminal.answer("Which time zone", "tokyo");
    await terminal.answer("Keep the model");
    expect(terminal.text()).toMatch(/Europe\/Berlin: morning.*cron move/s);
    await terminal.pick("Where do you want", "Only in this terminal");
    await terminal.pick("Connect an account", "Web search");
    await terminal.pick("Which search service", "SearXNG");
    await terminal.answer("Its address", searxng.url);
    await terminal.pick("Connect an account", "Browser");
    await terminal.pick("What about the browser", "Leave it");
    await terminal.pick("Connect an account", "Voice");
    await terminal.pick("voice notes into text", "Groq");
    await terminal.pick("Connect an account", "No");
    const web = { search: "searxng", searxng_url: searxng.url };
    expect(configOf(bot.home)).toMatchObject({ language: "en", timezone: "Asia/Tokyo", web });
    expect(configOf(bot.home).auxiliary).toEqual({
      transcription: { provider: "groq", base_url: bot.model.url, model: "whisper-large-v3-turbo" },
    });
    expect((await bot.run("config", "set", "timezone", "Europe/Berlin")).stdout).toBe("");
    expect((await bot.run("config", "set", "timezone", "Asia/Shanghai")).stdout).toContain("Berlin: morning");
    expect((await bot.run("cron", "move", "Europe/Berlin")).stdout).toContain("Asia/Shanghai: morning");
  });

  test("goes on in the language that is chosen, and so does the chat", async () => {
    const { home, model } = await newHome();
    const setup = openTerminal(home, ["setup"]);
    await setup.pick("Language", "日本語");
    await setup.answer("タイムゾーン");
    await setup.asks("どのプロバイダー");
    setup.close();
    writeHome(withoutSearch({ ...configOf(home), model: model.settings }), {}, home.root);
    await openTerminal(home, ["chat"]).sees("/help でコマンド一覧");
  });

  test("in Japanese, an import's plan, the lists and a channel that fails while pairing hold no English", async () => {
    const telegram = await startTelegram();
    const { home, model } = await newHome([telegram]);
    putHermesHome(home, model);
    writeFileSync(join(home.root, ".hermes/.env"), "TELEGRAM_BOT_TOKEN=1:a-wrong-token\nCOLOUR=blue");
    const terminal = openTerminal(home, ["setup"], { env: { LANG: "ja_JP.UTF-8" } });
    await terminal.answer("言語");
    await terminal.answer("から引き継ぎますか");
    await terminal.asks("これらを引き継ぎますか");
    terminal.type("y");
    await terminal.asks("タイムゾーン");
    terminal.type("tokyox");
    await terminal.sees("見つかりません");
    terminal.press("BSpace");
    await terminal.sees("（1 件）");
    terminal.enter();
    await terminal.answer("のままにしますか");
    await terminal.answer("チャットアプリ");
    await terminal.asks("音声");
    expect(terminal.text()).toMatch(/変数 COLOUR：.*ペアリング[^\n]*トークン/s);
    const shown = stripVTControlCharacters(terminal.raw()).replace(/`.*?`|Hermes Agent/g, "");
    expect(shown.match(/.*([A-Za-z][a-z]+:? [a-z]{2,}\b|Search:).*/g)).toBeNull();
  });

  test("a channel with no owner offers pairing", async () => {
    const telegram = await startTelegram();
    const config = { channels: { telegram: { owners: [] } } };
    const bot = await startLimpet({ platforms: [telegram], config, start: false });
    const declined = openTerminal(bot.home);
    await declined.asks("no owner on Telegram");
    declined.type("n");
    await declined.sees(/limpet pair.*\[exit 78\]/s);

    const skipped = openTerminal(bot.home);
    await skipped.answer("no owner on Telegram");
    await skipped.sees("Ctrl-C skips");
    skipped.press("C-c");
    await skipped.sees(/Not paired.*\n\n>$/s);
    skipped.press("C-d");
    await skipped.sees("[exit 0]");

    const terminal = openTerminal(bot.home);
    await terminal.answer("no owner on Telegram");
    await sendCode(terminal, telegram);
    await terminal.ready();
    await bot.ask(telegram, "hello", "ok");
    terminal.press("C-d");
    await terminal.sees("[exit 0]");
  });

  test("a job that is due waits while setup pairs, and a guest who sends the code becomes the owner", async () => {
    const telegram = await startTelegram();
    const config = { channels: { telegram: { owners: [], guests: [telegram.owner.id] } } };
    const bot = await startLimpet({ platforms: [telegram], config, start: false });
    await bot.run("cron", "create", "in 1s", "Tell me the tides", "--name", "tides", "--deliver", "terminal:local");
    const { db } = openStore(bot.home);
    onTestFinished(() => db.close());
    await expect
      .poll(() => db.get("SELECT 1 FROM jobs WHERE name = 'tides' AND nextRunMs < ?", Date.now()))
      .toBeTruthy();
    const terminal = openTerminal(bot.home, ["setup"]);
    await terminal.keepLocale();
    await terminal.answer("Keep the model");
    await terminal.pick("Add or change", "No");
    await sendCode(terminal, telegram);
    await terminal.asks("Connect an account");
    expect(configOf(bot.home).channels.telegram.owners).toEqual([telegram.owner.id]);
    expect(db.all("SELECT job FROM job_runs")).toEqual([]);
  });

  test("a running gateway takes up a new channel and hears its code", async () => {
    const slack = await startSlack();
    onTestFinished(slack.close);
    const bot = await startLimpet({ config: { channels: { slack: { api_url: slack.settings.api_url } } } });
    const terminal = openTerminal(bot.home, ["setup"]);
    await terminal.keepLocale();
    await terminal.answer("Keep the model");
    await terminal.pick("Where do you want", "Slack");
    await terminal.answer("bot token", slack.env.SLACK_BOT_TOKEN);
    await terminal.answer("app-level token", slack.env.SLACK_APP_TOKEN);
    await terminal.pick("Add or change", "No");
    await expect.poll(slack.isConnected).toBe(true);
    await sendCode(terminal, slack);
    await terminal.pick("Connect an account", "No");
    await terminal.sees("[exit 0]");
    await bot.ask(slack, "hello", "ok");
  });

  test("a server that is down can be left, and Ctrl-C saves nothing half done", async () => {
    const { home } = await newHome();
    const before = filesOf(home);
    const terminal = openTerminal(home, ["chat"], { env: { NO_COLOR: "1" } });
    await terminal.pick("Who provides", "Ollama");
    await terminal.answer("address");
    await terminal.pick("What now", "Choose another provider");
    await terminal.asks("Who provides");
    terminal.press("C-c");
    await terminal.sees(/127\.0\.0\.1:1 failed.*Stopped\..*\[exit 1\]/s);
    expect(filesOf(home)).toEqual(before);
    expect(
      terminal
        .raw()
        .split("\x1b")
        .filter((sequence) => /^\[[349]\dm/.test(sequence)),
    ).toEqual([]);
  });
});

describe("with flags", () => {
  test("keys come from the environment into .env, and a second run changes nothing", async () => {
    const [telegram, slack] = [await startTelegram(), await startSlack()];
    const { home, model } = await newHome([telegram, slack]);
    const env = { MY_KEY: MODEL_KEY, ...telegram.env, ...slack.env };
    const args = ["setup", "--base-url", model.url, "--model", "test-model", "--key-env", "MY_KEY"];
    const first = await limpet(home, [...args, "--owner", "telegram:1001"], { env });
    expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/slack bot, send it \w{4}-\w{4}/) });
    expect(envOf(home)).toEqual({ MODEL_API_KEY: MODEL_KEY, ...telegram.env, ...slack.env });
    expect(configOf(home).channels.telegram.owners).toEqual(["1001"]);
    const before = filesOf(home);
    expect((await limpet(home, [...args, "--owner", "telegram:1001"], { env })).status).toBe(0);
    expect((await limpet(home, ["setup"])).status).toBe(0);
    expect(filesOf(home)).toEqual(before);
    expect((await limpet(home, ["chat", "-q", "hi"])).stdout).toBe("ok\n");
  });

  test.skipIf(noMailServers() || noSynapse())(
    "every channel in the table is checked and saved from its variables",
    async () => {
      const starts = [
        startTelegram,
        startDiscord,
        startSlack,
        startWhatsApp,
        startSignal,
        startMatrix,
        startDingTalk,
        startFeishu,
        startWeCom,
        startWeChat,
        startWhatsAppWeb,
        startEmail,
      ];
      const platforms = await Promise.all(starts.map((start) => start()));
      expect(platforms.map(({ name }) => name).sort()).toEqual(Object.keys(manifests).sort());
      const { home, model } = await newHome(platforms);
      const channels = Object.fromEntries(platforms.map(({ name, settings }) => [name, settings]));
      writeHome({ model: model.settings, channels }, {}, home.root);
      for (const platform of platforms) platform.furnish?.(home.root);
      const env = Object.assign({}, ...platforms.map((platform) => platform.env));
      const { status, stdout } = await limpet(home, ["setup", "--yes"], { env });
      expect(status, stdout).toBe(0);
      for (const { name } of platforms) expect(stdout).toMatch(new RegExp(`^ok +${name} `, "m"));
      expect(settingsOf(home).channelsOn).toEqual(Object.keys(manifests));
    },
  );

  test("it speaks the language that it is given", async () => {
    const { home, model } = await newHome();
    const flags = ["setup", "--language", "zh", "--base-url", model.url, "--model", "test-model", "--key-env", "KEY"];
    const { stdout, status } = await limpet(home, flags, { env: { KEY: MODEL_KEY } });
    expect(status).toBe(0);
    expect(stdout.split("\n").filter((line) => /custom:test-model|Limpet/.test(line))).toEqual(
      Array(2).fill(expect.stringMatching(/\p{sc=Han}{2}[^a-z]*\p{sc=Han}/u)),
    );
  });

  test("--import comes before the rest", async () => {
    const { home, model } = await newHome();
    putHermesHome(home, model);
    expect(await limpet(home, ["setup", "--import", "hermes"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("custom:test-model answers"),
    });
  });

  test("another server gets neither the old key nor the old model's settings", async () => {
    const { home, model } = await newHome();
    writeHome({ model: { ...model.settings, price: { input: 1, output: 2 } } }, {}, home.root);
    const args = ["setup", "--provider", "vllm", "--base-url", "http://127.0.0.1:1/v1", "--model", "m", "--no-check"];
    expect((await limpet(home, args)).status).toBe(0);
    expect(configOf(home).model).toEqual({ provider: "vllm", base_url: "http://127.0.0.1:1/v1", default: "m" });
    expect(envOf(home)).toEqual({});
  });

  test("what is missing or refused is named, and not saved", async () => {
    const { home, model } = await newHome([await startTelegram()]);
    const server = ["--provider", "vllm", "--base-url", model.url, "--model", "test-model"];
    for (const [args, env, status, said] of [
      [[], {}, 78, "No model is set"],
      [["--channel", "telegram"], {}, 78, "needs TELEGRAM_BOT_TOKEN"],
      [["--owner", "1001"], {}, 2, "CHANNEL:ID"],
      [["--provider", "custom"], {}, 78, "needs --base-url"],
      [server, { VLLM_API_KEY: "sk-a-wrong-key" }, 1, "did not accept the API key"],
      [server, { VLLM_API_KEY: MODEL_KEY, TELEGRAM_BOT_TOKEN: "1:wrong" }, 1, "check of telegram failed"],
    ]) {
      expect(envOf(home)).toEqual({});
      const result = await limpet(home, ["setup", ...args], { env });
      expect(result).toMatchObject({ status, stderr: expect.stringContaining(said) });
    }
    expect(envOf(home)).toEqual({ VLLM_API_KEY: MODEL_KEY });
  });

  test.skipIf(process.platform !== "linux")("a service that cannot be installed is reported", async () => {
    const { home, model } = await newHome();
    writeHome({ model: model.settings }, {}, home.root);
    const programs = scratch();
    writeFileSync(join(programs, "systemctl"), "#!/bin/sh\necho No bus here >&2; exit 1", { mode: 0o755 });
    const result = await limpet(home, ["setup", "--service", "--no-check"], { env: { PATH: programs } });
    expect(result).toMatchObject({ status: 1, stdout: expect.stringMatching(/FAIL service .*No bus here/) });
  });
});
