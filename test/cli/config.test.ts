import { readFileSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sendJson, serve } from "../support/http.ts";
import { launch, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeSettings, writeHome } from "../support/settings.ts";

const WRITTEN = `# My assistant
model:
  provider: openai       # for now
  default: old-model     # cheap

channels:
  telegram: { token: "\${BOT_TOKEN}", owners: [1001] }
  discord:
    owners: [123456789012345678901]
`;

describe("config set", () => {
  test("changes one line, and keeps comments, references and every digit", async () => {
    const home = writeHome(WRITTEN, { BOT_TOKEN: "1:abcdefgh" });
    expect(await limpet(home, ["config", "set", "model.default", "new-model"])).toMatchObject({ status: 0 });
    expect(readFileSync(home.config, "utf8")).toBe(WRITTEN.replace("old-model     #", "new-model #"));
    expect((await limpet(home, ["config", "get", "channels.discord.owners.0"])).stdout).toBe("123456789012345678901\n");
    expect((await limpet(home, ["config", "get", "limits.turn_time"])).stdout).toBe("30m\n");
    expect((await limpet(home, ["config", "get"])).stdout).not.toContain("abcdefgh");
  });

  test("puts a secret in .env, and only a reference in config.yaml", async () => {
    const home = writeHome("", { OTHER: "kept" });
    await limpet(home, ["config", "set", "model.api_key", "sk-a b#c-12345"]);
    expect(readFileSync(home.config, "utf8")).toBe("model:\n  api_key: ${MODEL_API_KEY}\n");
    expect(readFileSync(home.env, "utf8")).toBe("OTHER=kept\nMODEL_API_KEY='sk-a b#c-12345'\n");
    expect(statSync(home.env).mode & 0o777).toBe(0o600);
  });

  test("unset takes a variable, or a secret that was set, out of .env", async () => {
    const home = writeHome("model: { api_key: '${MODEL_API_KEY}' }", {
      A: "1",
      BANK_PASSWORD: '"two\nlines"',
      MODEL_API_KEY: "k",
    });
    for (const key of ["BANK_PASSWORD", "model.api_key"])
      expect((await limpet(home, ["config", "unset", key])).status).toBe(0);
    expect(readFileSync(home.env, "utf8")).toBe("A=1\n");
    expect((await limpet(home, ["config", "unset", "terminal.alow"])).status).toBe(78);
  });

  test("twelve at once are all kept", async () => {
    const home = writeHome("");
    const names = [..."ABCDEFGHIJKL"];
    const set = (name, at) => (at % 2 ? [name, "1"] : [`people.${name}`, `telegram:${at}`]);
    const results = await Promise.all(names.map((name, at) => limpet(home, ["config", "set", ...set(name, at)])));
    expect(results.map(({ stderr }) => stderr).join("")).toBe("");
    const written = readFileSync(home.config, "utf8") + readFileSync(home.env, "utf8");
    expect(written.match(/[A-L]/g).sort()).toEqual(names);
  });

  test("refuses what would not load, and leaves the file as it was", async () => {
    const home = writeHome(WRITTEN);
    expect(await limpet(home, ["config", "set", "limits.turn_time", "soon"])).toMatchObject({ status: 78 });
    expect((await limpet(home, ["config", "set", "modle.default", "x"])).stderr).toContain("Did you mean model?");
    expect(await limpet(home, ["config", "set", "model.default"])).toMatchObject({ status: 2 });
    expect(readFileSync(home.config, "utf8")).toBe(WRITTEN);
  });
});

test.each([
  ["limits:\n  turn_time: 30", /config.yaml:2: limits.turn_time must be a duration.*30m/],
  ["\nterminal:\n  backend: jail", /config.yaml:3: terminal.backend must be one of: sandbox, local/],
  [
    "terminal: { aproval: always }",
    /config.yaml:1: terminal.aproval is not a known key.*terminal.approval at its default/,
  ],
  ["timezone: Mars/Base", /config.yaml:1: timezone must be a time zone/],
  ["model:\n  provider: opnai", /config.yaml:2: model.provider .*openai/],
  ["model:\n  default: ${NOT_SET}", /config.yaml:2: model.default needs NOT_SET.*\.env/],
  ["model: { api_key: ${KEY} }", /config.yaml:1: this is not valid YAML.*put quotes around/],
  ["limits:\n\tturn_time: 1m", /config.yaml:2: this is not valid YAML/],
])("a mistake names file, line, key and fix: %j", async (config, message) => {
  expect(await limpet(writeHome(config), ["config", "check"])).toMatchObject({
    status: 78,
    stderr: expect.stringMatching(message),
  });
});

test("a file is checked before it replaces the settings", async () => {
  const home = writeHome("channels: { telegram: { owners: [1001] } }", { TELEGRAM_BOT_TOKEN: "1:made-up", CAP: 2 });
  const file = `${home.root}/next.yaml`;
  const check = (yaml) => writeFileSync(file, yaml) ?? limpet(home, ["config", "check", file]);
  const good = `channels: { telegram: { owners: [1002] } }\nlimits:\n  usd_per_day: \${CAP}\n`;
  expect(await check(good)).toMatchObject({ status: 0, stderr: "" });
  expect(await check(`${good}timezone: BST`)).toMatchObject({
    status: 78,
    stderr: expect.stringContaining("next.yaml:4"),
  });
  expect((await check("{}")).stderr).toContain("nobody as an owner");
  expect(JSON.parse((await limpet(home, ["config", "schema"])).stdout).$schema).toContain("draft-07");
});

test("settings read the same however they were saved", () => {
  const plain = makeSettings("limits:\n  steps_per_turn: 5\nterminal:\n  network: false\n", { KEY: "value" });
  const saved = makeSettings('\ufefflimits:\r\n  steps_per_turn: "5"\r\nmodel:\r\nterminal:\r\n  network: no\r\n');
  writeFileSync(saved.home.env, '\ufeffexport KEY="value"\r\n');
  saved.reload();
  expect([saved.config, saved.variable("KEY")]).toEqual([plain.config, "value"]);
});

test("an unknown key is a warning, and a bad edit leaves a running gateway on its last good settings", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { timzone: 1 } });
  expect(bot.gateway.stderr).toMatch(/config.yaml:\d+: timzone is not a known key.*"timezone"/);
  const good = readFileSync(bot.home.config, "utf8");
  writeFileSync(bot.home.config, `${good}colour: 1\n`);
  await expect.poll(() => bot.gateway.stderr).toContain("colour is not a known key");
  writeFileSync(bot.home.config, `${good}timezone: Nowhere\n`);
  await waitForMessage(telegram, /last good.*timezone/s);
  await bot.ask(telegram, "still there?", "ok");
});

describe("a first run", () => {
  test("with no model and no terminal says what to set", async () => {
    for (const args of [["gateway"], ["chat", "-q", "hi"], []])
      expect(await limpet(writeHome(""), args)).toMatchObject({
        status: 78,
        stderr: expect.stringContaining("API_KEY"),
      });
  });

  test("finds a local model server", async () => {
    const ollama = await serve(({ response }) => sendJson(response, { data: [{ id: "qwen3:4b" }] }));
    const home = writeHome("");
    await limpet(home, ["chat", "-q", "/help"], { env: { OLLAMA_HOST: ollama.url } });
    ollama.close();
    expect((await limpet(home, ["config", "get", "model.default"])).stdout).toBe("qwen3:4b\n");
  });

  test("a gateway waits for a `chat -q` that holds the home", async () => {
    let answer: (text: string) => void;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    const bot = await startLimpet({ start: false, script: [() => answered] });
    const chat = launch(bot.home, ["chat", "-q", "hello"]);
    await expect.poll(() => bot.model.requests.length).toBe(1);
    expect((await bot.run("status")).stdout).toContain("only for a terminal");
    expect((await bot.run("cron", "create", "every 1h", "Look")).stdout).toContain("jobs wait");
    const started = bot.start();
    await expect.poll(() => bot.gateway.stderr).toContain("Waiting");
    answer("Hello.");
    await started;
    expect([await chat.exited, chat.stdout]).toEqual([0, "Hello.\n"]);
  });

  test("a second gateway on one home is refused", async () => {
    const bot = await startLimpet();
    expect(await bot.run("gateway")).toMatchObject({ status: 1, stderr: expect.stringContaining("already running") });
    expect(JSON.parse((await bot.run("status", "--json")).stdout)).toMatchObject({
      running: true,
      pid: bot.gateway.child.pid,
    });
  });
});
