import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readText } from "../../src/base/files.ts";
import { homeAt } from "../../src/config/home.ts";
import { requireKnownKey } from "../../src/config/keys.ts";
import { settingsTool } from "../../src/features/settings/tool.ts";
import { startPodman } from "../shell/machines.ts";
import { call, lastText, launch, limpet, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeSettings, RULES } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";

/** The model makes one call at each message, and repeats its result. */
async function startOwner(options = {}) {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], ...options });
  const use = (name, args, expected) => {
    bot.model.script(call("tool_call", { name, arguments: args }), (request) => `Result: ${lastText(request)}`);
    return bot.ask(telegram, "please", expected);
  };
  const change = async (args, shown) => {
    await use("settings", args, shown);
    return bot.ask(telegram, "/approve", "Result: ");
  };
  return { bot, telegram, use, change };
}

test.skipIf(missing("bwrap"))("“log every terminal command with its result, time and session”", async () => {
  const { bot, use, change } = await startOwner();
  const content = /```js\n(.*?)```/s.exec(readFileSync("docs/hooks.md", "utf8"))[1];
  await change({ action: "write", file: "hooks/commands.mjs", content }, "+export const after_tool_call");
  await use("terminal", { command: "echo logged" }, "Result: logged");
  const log = join(bot.home.logs, "commands.jsonl");
  await expect.poll(() => readText(log)).toContain("\n");
  expect(JSON.parse(readText(log))).toEqual({
    command: "echo logged",
    result: expect.stringContaining("logged"),
    time: expect.stringMatching(/^\d{4}-/),
    session: expect.any(String),
  });
  await change({ action: "undo" }, "-export const after_tool_call");
  expect(existsSync(join(bot.home.hooks, "commands.mjs"))).toBe(false);
});

test.skipIf(missing("podman", "runc", "busybox"))("“run commands in Docker from now on”", async () => {
  const podman = startPodman(scratch());
  onTestFinished(podman.stop);
  const { bot, use, change } = await startOwner({ config: { terminal: { docker: podman.terminal.docker } } });
  const before = readText(bot.home.config);
  await change({ action: "set", key: "terminal.backend", value: "docker" }, "+  backend: docker");
  await use("terminal", { command: "readlink /bin/sh" }, "Result: busybox");
  const [{ id }] = JSON.parse((await bot.run("journey", "--json")).stdout);
  await bot.run("undo", String(id));
  expect(readText(bot.home.config)).toBe(before);
});

test("“make me a second assistant for work”", async () => {
  const { bot, telegram, change } = await startOwner();
  await change({ action: "create_profile", name: "work", content: "You are Clerk." }, "second assistant");
  const work = homeAt(join(bot.home.profiles, "work"));
  expect(await bot.run("--profile", "work", "chat", "-q", "hello")).toMatchObject({ status: 0, stdout: "ok\n" });
  expect(bot.model.requests.at(-1).messages.map(({ content }) => content)).toEqual([
    expect.stringContaining("You are Clerk."),
    expect.stringContaining("hello"),
  ]);
  expect(readText(work.config)).not.toContain(MODEL_KEY);
  expect(readText(work.env)).not.toContain(telegram.env.TELEGRAM_BOT_TOKEN);

  const second = launch(bot.home, ["--profile", "work", "gateway"]);
  onTestFinished(() => void second.child.kill());
  await expect.poll(() => second.stderr).toContain("Limpet is running");
  expect(JSON.parse((await bot.run("profile", "list", "--json")).stdout)).toMatchObject([
    { name: "default", running: true },
    { name: "work", running: true },
  ]);
  expect((await bot.run("profile", "delete", "work", "--yes")).stderr).toContain("is running");
  second.child.kill();
  await second.exited;

  await bot.run("-p", "work", "config", "set", "channels.telegram", JSON.stringify(telegram.settings));
  const sameBot = await limpet(bot.home, ["-p", "work", "gateway"], { env: telegram.env });
  expect(sameBot).toMatchObject({ status: 78, stderr: expect.stringContaining("another running profile") });
  const doctor = await limpet(bot.home, ["-p", "work", "doctor"], { env: telegram.env });
  expect(doctor).toMatchObject({ status: 1, stdout: expect.stringContaining("another running profile") });
  expect(await bot.run("profile", "delete", "work")).toMatchObject({ status: 1 });
  await bot.run("profile", "delete", "work", "--yes");
  expect(existsSync(work.root)).toBe(false);
});

test("a change that would not load, or is not approved, leaves the files as they were, and secrets stay unseen", async () => {
  const { bot, telegram, use, change } = await startOwner();
  const before = readText(bot.home.config);
  await use("settings", { action: "set", key: "limits.turn_time", value: "soon" }, /Result: Error.*must be a duration/);
  await use("settings", { action: "write", file: "hooks/bad.mjs", content: "export const = 1" }, "would not load");
  await use("settings", { action: "write", file: "../.env", content: "x" }, "must be SOUL.md");
  await use("settings", { action: "set", key: "limits.usd_per_day", value: 1000 }, "Approval needed");
  await bot.ask(telegram, "/deny", "did not approve");
  await use("settings", { action: "get" }, "api_key: (hidden)");
  expect(readText(bot.home.config)).toBe(before);

  await change({ action: "write", file: "SOUL.md", content: "You are a poet.\n" }, "+You are a poet.");
  await bot.ask(telegram, "hello", "ok");
  expect(bot.model.requests.findLast((request) => lastText(request).endsWith("hello")).messages[0].content).toContain(
    "You are a poet.",
  );
  expect(JSON.stringify(bot.model.requests)).not.toContain(MODEL_KEY);
});

test("secrets that are written out in config.yaml reach neither the model nor the journey's output", async () => {
  const server = { enabled: false, command: "x", args: ["--token", "zebra-in-args", "--key=zebra-in-option"] };
  const mcp_servers = {
    local: { ...server, env: { DATABASE: "postgres://ann:zebra-in-address@db/shop" } },
    far: {
      enabled: false,
      url: "http://127.0.0.1:1",
      headers: { Cookie: "zebra-in-header", Accept: "application/json" },
    },
  };
  const { bot, use, change } = await startOwner({ config: { mcp_servers, web: { brave_api_key: "zebra" } } });
  await use("settings", { action: "get" }, "Result: ");
  expect(lastText(bot.model.requests.at(-1))).toContain("application/json");
  expect(JSON.stringify(bot.model.requests)).not.toContain("zebra");
  await change({ action: "set", key: "web.page_mb", value: 2 }, "Approval needed");
  for (const format of [[], ["--json"]]) {
    const { stdout } = await bot.run("journey", "show", "1", ...format);
    expect(stdout).toContain("page_mb: 2");
    expect(stdout).not.toContain("zebra");
  }
});

test("the bundled skill on settings names only calls and keys that exist", () => {
  const skill = readFileSync("skills/configure-limpet/SKILL.md", "utf8");
  const calls = skill.match(/\{"action".*?\}/g).map((text) => JSON.parse(text));
  const { input } = settingsTool({ settings: makeSettings(), store: {} });
  for (const given of calls) expect(input.parse(given)).toEqual(given);
  const keys = [...skill.matchAll(/^\|[^|]*\|([^|]*)/gm)].flatMap(([, cell]) => cell.match(/[\w.]+(?=`)/g) ?? []);
  expect(keys).toContain("limits.usd_per_day");
  for (const key of keys) requireKnownKey(RULES, key.split("."));
});

test("a secret set by chat goes to .env, and the request says so", async () => {
  const { bot, change } = await startOwner();
  await change(
    { action: "set", key: "web.brave_api_key", value: "made-up-brave-key" },
    "new secret for web.brave_api_key",
  );
  expect(readText(bot.home.env)).toContain("made-up-brave-key");
  expect(readText(bot.home.config)).not.toContain("made-up-brave-key");
});
