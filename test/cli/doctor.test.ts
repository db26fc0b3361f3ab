import { chmodSync, readdirSync, readFileSync, statfsSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { checkRoom } from "../../src/cli/doctor/room.ts";
import { Database } from "../../src/store/database.ts";
import { call, lastText, limpet, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { writeHome } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

const local = { terminal: { backend: "local" } };

async function doctor(home, args = [], env = {}) {
  const { status, stdout, stderr } = await limpet(home, ["doctor", "--json", ...args], { env });
  expect(stderr).toBe("");
  const findings = JSON.parse(stdout);
  const failed = findings.filter(({ ok }) => !ok);
  for (const { fix } of failed) expect(fix).toMatch(/\w/);
  return { status, stdout, findings, failed: failed.map(({ area, text, fix }) => `${area}: ${text} ${fix}`) };
}

test("a sound home passes, running or not, and advice is no failure", async () => {
  const mcp_servers = { peer: { command: process.execPath, args: [resolve("test/mcp/peer.mjs")] } };
  const config = { ...local, mcp_servers, memroy: {} };
  const bot = await startLimpet({ platforms: [await startTelegram()], config, start: false });
  chmodSync(bot.home.config, 0o600);
  const { status, findings, failed } = await doctor(bot.home);
  expect({ status, failed }).toEqual({ status: 0, failed: [] });
  expect([...new Set(findings.map(({ area }) => area))].join(" ")).toBe(
    "settings secrets database room gateway model telegram sandbox browser mcp proxy",
  );
  expect(findings[0].fix).toContain("memory");
  await bot.start();
  const { stdout } = await bot.run("doctor");
  expect(stdout).toMatch(new RegExp(`ok +gateway +Running as process ${bot.gateway.child.pid}.*All is well`, "s"));
});

test("health and doctor fail on what keeps a running gateway from its job", async () => {
  const bot = await startLimpet({ platforms: [await startTelegram()], config: local });
  expect(await limpet(bot.home, ["health"])).toMatchObject({ status: 0, stdout: "ok\n" });
  await bot.run("config", "set", "channels.telegram.owners", "[]");
  const { status, stdout, stderr } = await limpet(bot.home, ["health"]);
  expect({ status, stdout, stderr }).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^owner: .*owner/),
  });
  expect((await doctor(bot.home)).failed).toContainEqual(expect.stringMatching(/^gateway: .*owner/));
});

const freeBytes = () => statfsSync(tmpdir()).bavail * statfsSync(tmpdir()).bsize;

test.skipIf(freeBytes() < 2e9)("a disk is low when it has no room for two more copies of the database", () => {
  const home = writeHome({});
  new Database(home.database).close();
  expect(checkRoom(home).at(-1).fix).toBeUndefined();
  // A sparse file, which takes no room. SQLite goes by the size in its header.
  truncateSync(home.database, freeBytes());
  const { ok, fix } = checkRoom(home).at(-1);
  expect([ok, String(fix)]).toEqual([true, expect.stringContaining("nearly full")]);
});

test("each failure is named with its fix, and no secret is shown", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({
    platforms: [telegram],
    script: [{ status: 402 }],
    start: false,
    env: { TELEGRAM_BOT_TOKEN: "1:a-wrong-token", SLACK_BOT_TOKEN: "xoxb-half-of-it" },
    config: {
      terminal: { backend: "local", mounts: ["/no/such/folder"] },
      channels: { telegram: { owners: [] } },
      fallback_models: [{ model: "spare", api_key: "sk-a-wrong-key" }],
      mcp_servers: { gone: { command: "no-such-program" } },
    },
  });
  chmodSync(bot.home.config, 0o644);
  const { status, stdout, failed } = await doctor(bot.home);
  expect(status).toBe(1);
  expect(failed).toEqual(
    [
      /^secrets: .*chmod 600 .*config\.yaml$/,
      /^model: .*out of credit/,
      /^model: .*fallback_models\.0\.api_key/,
      /^telegram: .*does not accept the bot token/,
      /^telegram: .*no owner/,
      /^slack: .*SLACK_APP_TOKEN/,
      /^sandbox: .*no\/such\/folder/,
      /^mcp: .*no-such-program/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  for (const secret of [MODEL_KEY, "a-wrong-token", "a-wrong-key"]) expect(stdout).not.toContain(secret);
});

test("wrong settings and a damaged database are reported, and the database is left as it is", async () => {
  const home = writeHome("limits:\n  turn_time: 30\n");
  writeFileSync(home.database, "not a database ".repeat(100));
  expect(await doctor(home)).toMatchObject({
    status: 78,
    failed: [
      expect.stringMatching(/^settings: .*config\.yaml:2: limits\.turn_time/),
      expect.stringMatching(/^database: .*damaged/),
    ],
  });
  writeHome({}, {}, home.root);
  expect((await doctor(home)).status).toBe(1);
  expect(readFileSync(home.database, "utf8")).toBe("not a database ".repeat(100));
  expect((await doctor(writeHome(local), ["--live"])).failed).toEqual([
    expect.stringMatching(/^model: No model is set.*limpet setup/),
    expect.stringMatching(/^live: No task was tried/),
  ]);
});

/** A model that does each task properly. */
function capable(request) {
  const said = lastText(request);
  if (request.messages.at(-1).role === "tool") return said;
  if (said.includes("parcel.txt")) return call("read_file", { path: "parcel.txt" });
  if (said.includes("locker")) return call("memory", { action: "add", content: said.split("\n").at(-1) });
  if (said.includes("water the fern"))
    return call("cronjob", { action: "create", name: "fern", schedule: "0 9 * * 1", prompt: "Water the fern" });
  if (said.includes("garden gate")) return call("skill_view", { name: "gate-code" });
  return said.includes("tool_search") ? call("tool_call", { name: "process", arguments: { action: "list" } }) : "OK";
}

test("--live judges by what happened, in a home that is thrown away, and books the cost", async () => {
  const config = { ...local, model: { price: { input: 10, output: 10 } } };
  const bot = await startLimpet({ config, start: false });
  chmodSync(bot.home.config, 0o600);
  const TMPDIR = scratch();
  bot.model.respondWith(capable);
  const able = await doctor(bot.home, ["--live"], { TMPDIR });
  expect(able).toMatchObject({ status: 0, failed: [] });
  const live = able.findings.filter(({ area }) => area === "live").map(({ text }) => text);
  expect(live).toHaveLength(6);
  const usd = Number(/10 calls.*Cost: \$([\d.]+)\./.exec(live[5])[1]);
  expect(usd).toBeGreaterThan(0.05);
  expect(JSON.parse((await bot.run("status", "--json")).stdout).today.usd).toBeCloseTo(usd, 1);
  expect(readdirSync(TMPDIR)).toEqual([]);
  expect(readFileSync(join(bot.home.workspace, "MEMORY.md"), "utf8")).toBe("");
  expect((await bot.run("cron", "list", "--json")).stdout).not.toContain("fern");

  // It claims success, and calls the deferred tool by its own name.
  bot.model.respondWith((request) =>
    lastText(request).includes("tool_search") ? call("process", { action: "list" }) : "Done, as you asked.",
  );
  const boastful = await doctor(bot.home, ["--live"]);
  expect(boastful.status).toBe(1);
  expect(boastful.failed.map((line) => /^live: It did not (.*?)\./.exec(line)?.[1])).toEqual([
    ...["call a tool", "save a memory", "schedule a job", "load a skill", "use tool_call"],
  ]);
});
