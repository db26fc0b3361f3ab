import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { homeAt } from "../../src/config/home.ts";
import { call, lastText, limpet, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY, startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { writeHome } from "../support/settings.ts";
import { scratch } from "../support/system.ts";
import { snapshot, writeTree } from "./support.ts";

test("after `claw migrate` the old bot answers as itself, and finds its old conversations", async () => {
  const [telegram, model] = [await startTelegram(), await startModel()];
  const bot = await startLimpet({ platforms: [telegram], model, start: false });
  writeHome({ dashboard: { port: 0 } }, {}, bot.home.root);
  const token = telegram.env.TELEGRAM_BOT_TOKEN;
  const user = writeTree({
    ".openclaw/openclaw.json": {
      agents: { defaults: { model: "local/test-model" } },
      models: { providers: { local: { baseUrl: model.url, api: "openai-completions", apiKey: MODEL_KEY } } },
      channels: { telegram: { botToken: token, apiRoot: telegram.settings.api_url, allowFrom: [telegram.owner.id] } },
    },
    ".openclaw/workspace/SOUL.md": "You are Pip.",
    ".openclaw/agents/main/sessions/s.jsonl": {
      message: { role: "user", content: "The keeper is Oddvar", timestamp: 5 },
    },
  });
  const { status, stdout, stderr } = await limpet(bot.home, ["claw", "migrate", "--yes"], { env: { HOME: user } });
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/To bring over:.*Owners on telegram: 1001.*\[1\/6\].*\[6\/6\] 1 conversation.*Done/s);
  for (const secret of [token, MODEL_KEY]) expect(stdout).not.toContain(secret);

  await bot.start();
  model.script(call("session_search", { query: "keeper" }), (request) =>
    lastText(request).includes("Oddvar") ? "Oddvar." : "No idea.",
  );
  await bot.ask(telegram, "Who is the keeper?", "Oddvar.");
  expect(model.requests[0].messages[0].content).toContain("You are Pip.");
});

test("nothing is changed by a dry run, without a yes, or by a wrong folder", async () => {
  const from = writeTree({ "config.yaml": "timezone: Asia/Tokyo", "memories/USER.md": "Keeps bees." });
  const home = homeAt(join(scratch(), "new"));
  const dry = await limpet(home, ["migrate", "hermes", "--from", from, "--dry-run"]);
  expect(dry).toMatchObject({ status: 0, stdout: expect.stringContaining("Setting timezone: Asia/Tokyo") });
  const wrong = await limpet(home, ["migrate", "openclaw", "--from", from]);
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("There is no OpenClaw home at") });
  expect(existsSync(home.root)).toBe(false);

  const unasked = await limpet(home, ["migrate", "hermes", "--from", from]);
  expect(unasked).toMatchObject({ status: 1, stderr: expect.stringContaining("add --yes") });
  expect(JSON.stringify(snapshot(home.root))).not.toMatch(/Tokyo|bees/);

  const before = snapshot(from);
  const inside = await limpet(homeAt(join(from, "limpet")), ["migrate", "hermes", "--from", from, "--yes"]);
  expect(inside).toMatchObject({ status: 1, stderr: expect.stringContaining("never written to") });
  expect(snapshot(from)).toEqual(before);
});
