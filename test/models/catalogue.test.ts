// The figures here are the snapshot's, so a new snapshot may change them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkModel, checkOtherModels } from "../../src/cli/doctor/checks.ts";
import { entryOf } from "../../src/features/migrate/plan/models.ts";
import { absenceOf, offers } from "../../src/models/choices.ts";
import { toEndpoint } from "../../src/models/endpoint.ts";
import { listingOf } from "../../src/models/listings.ts";
import { priced, pricedMedia, priceOf } from "../../src/models/price.ts";
import { providers } from "../../src/models/providers.ts";
import { TERMINAL_ORIGIN as origin } from "../../src/store/origin.ts";
import { formatCost } from "../../src/store/usage.ts";
import { sendJson, serve } from "../support/http.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";
import { scratch } from "../support/system.ts";
import { client, never, results, server, user } from "./harness.ts";

const at = (entry) => toEndpoint(makeSettings(), entry, "model");
const direct = ({ settings: { base_url, api_key } }, provider, id?) => ({ base_url, api_key, provider, default: id });

function open(config) {
  const app = openTestApp(makeSettings(config));
  onTestFinished(() => app.close());
  return app;
}

test.each([
  ["openai", "gpt-5.4-mini", 0.06 * 0.75 + 0.04 * 0.075 + 0.01 * 4.5],
  ["anthropic", "claude-sonnet-4-6", 0.06 * 3 + 0.04 * 0.3 + 0.01 * 15],
  ["gemini", "gemini-flash-latest", 0.06 * 0.75 + 0.04 * 0.075 + 0.01 * 3.75],
  ["deepseek", "deepseek-flash", 0.06 * 0.3 + 0.04 * 0.006 + 0.01 * 1.2],
  ["qwen", "qwen3.7-plus", 0.06 * 0.4 + 0.04 * 0.08 + 0.01 * 1.6],
  ["openai", "not-yet-known", 0.06 * 5 + 0.04 * 0.5 + 0.01 * 25],
])("the dollar cap stops %s:%s with no price set", async (provider, id, usd) => {
  const model = await server();
  model.respondWith(() => ({ text: "ok", usage: { input: 100_000, cached: 40_000, output: 10_000 } }));
  const { agent } = open({ model: direct(model, provider, id), limits: { usd_per_day: usd * 1.5 } });
  const turn = () => agent.runIsolated("hi", { kind: "chat", origin, signal: never });
  expect([(await turn()).end, (await turn()).end, (await turn()).end]).toEqual(["answered", "answered", "daily-cap"]);
  expect(model.requests).toHaveLength(2);
  const today = agent.budget.spentToday();
  expect(today.usd).toBeCloseTo(usd * 2, 6);
  expect(String(formatCost(today)).includes("estimate")).toBe(id === "not-yet-known");
});

test("a reported cost wins over the owner's price, and that over the snapshot's tiers", () => {
  const cost = (entry, reported) => priced({ outputTokens: 0, ...reported }, undefined, at(entry)).usd;
  const gpt = { provider: "openai", model: "gpt-5.4" };
  expect([272_000, 400_000].map((inputTokens) => cost(gpt, { inputTokens }))).toEqual([0.68, 2]);
  const own = { ...gpt, price: { input: 1, output: 1 } };
  expect([cost(own, { inputTokens: 1e6 }), cost(own, { inputTokens: 1e6, usd: 7 })]).toEqual([1, 7]);
  const thought = { inputTokens: 1000, outputTokens: 2000, reasoningTokens: 1000 };
  expect(cost({ provider: "qwen", model: "qwen-plus" }, thought)).toBeCloseTo((0.4 + 1.2 + 4) / 1000, 8);
});

test("a custom server is priced by where it is", () => {
  const price = (host) => priceOf(at({ base_url: `http://${host}/v1`, model: "deepseek-flash" }));
  for (const host of ["127.0.0.1:1", "192.168.1.5", "[::1]", "gpu", "gpu.local", "100.101.2.3", "gpu.tail1.ts.net"])
    expect(price(host), host).toBeUndefined();
  for (const host of ["llm.example.com", "10.example.com", "203.0.113.9", "[2001:db8::1]"])
    expect(price(host).isEstimate, host).toBe(true);
  expect(priceOf(at({ base_url: "https://api.deepseek.com/v1", model: "deepseek-flash" })).output).toBe(1.2);
});

test("a server on the owner's network is priced for a model that it can only be passing on", () => {
  const price = (model) => priceOf(at({ base_url: "http://127.0.0.1:4000/v1", model }));
  for (const id of [
    "claude-sonnet-4-6",
    "openai/gpt-5.4",
    "us.anthropic.claude-opus-4",
    "gemini-pro",
    "grok-4.3",
    "o3",
  ])
    expect(price(id)?.isEstimate, id).toBe(true);
  for (const id of ["openai/gpt-oss-120b", "gemma-3", "qwen3-claude-distill", "whisper-1", "olmo3"])
    expect(price(id), id).toBeUndefined();
});

test("every default model has a price, and the snapshot's length yields to the settings", async () => {
  for (const [provider, { listedAs, defaultModel }] of Object.entries(providers))
    if (listedAs && defaultModel) expect(listingOf(at({ provider })).tiers[0].output, provider).toBeGreaterThan(0);
  const model = direct(await server(), "openai", "o3-mini");
  const describe = (more) => client({ model: { ...model, ...more } }).models.describe({}, never);
  expect(await describe({})).toMatchObject({ contextLength: 200_000, seesImages: false });
  expect(await describe({ context_length: 9000, vision: true })).toMatchObject({
    contextLength: 9000,
    seesImages: true,
  });
});

test("pictures, speech and transcription have a cost", async () => {
  const auxiliary = { speech: { model: "tts-1-1106" } };
  const { models } = client({ model: direct(await server(), "openai"), auxiliary });
  const costs = [];
  const onUsage = (name, { usd, isEstimate }) => costs.push([name, Number(usd.toFixed(6)), !!isEstimate]);
  const minute = Buffer.alloc(60_000);
  minute.write("OpusHead", 28);
  minute.write("OggS", 59_900);
  minute.writeBigInt64LE(60n * 48_000n, 59_906);
  await models.transcribe({ data: minute, name: "note.ogg" }, never, onUsage);
  await models.speak("a".repeat(1000), never, onUsage);
  await models.generateImage("a limpet", never, onUsage);
  expect(costs).toEqual([
    ["openai:gpt-transcribe", 0.0045, false],
    ["openai:tts-1-1106", 0.015, false],
    ["openai:gpt-image-2.6-flare", 0.25, true],
  ]);
  const painter = { provider: "openai", model: "gpt-image-2.6-flare" };
  expect(pricedMedia("image", 1, { inputTokens: 100, outputTokens: 1000 }, at(painter)).usd).toBe(0.0305);
  expect(pricedMedia("image", 1, {}, at({ ...painter, price: { input: 0, output: 0 } })).usd).toBe(0);
});

const adaptive = (effort) => ({ thinking: { type: "adaptive" }, output_config: { effort } });

test.each([
  ["anthropic", "claude-sonnet-4-6", "high", adaptive("high")],
  ["anthropic", "claude-sonnet-4-6", "none", { thinking: { type: "disabled" } }],
  ["anthropic", "claude-opus-5-5", "none", adaptive("low")],
  ["anthropic", "claude-haiku-4-5", "medium", { thinking: { type: "enabled", budget_tokens: 4096 } }],
  ["openai", "gpt-5.4-mini", "none", { reasoning: { effort: "none" } }],
  ["openai", "gpt-4.1", "high", {}],
  ["gemini", "gemini-flash-latest", "none", { reasoning_effort: "low" }],
  ["deepseek", "deepseek-flash", "none", { thinking: { type: "disabled" } }],
  ["qwen", "qwen3.7-plus", "low", { enable_thinking: true, reasoning_effort: "low" }],
  ["zai", "glm-5.3", "medium", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
  ["openrouter", "some/model", "low", { reasoning_effort: "low" }],
  ["ollama", "test-model", "none", { think: false }],
])("%s:%s is told the effort %s in its own words", async (provider, id, effort, fields) => {
  const model = await server();
  await client({ model: direct(model, provider, id) }).ask(undefined, { choice: { effort } });
  const sent = Object.entries(model.requests[0]).filter(([key]) => /think|reasoning|output_config/.test(key));
  expect(Object.fromEntries(sent)).toEqual(fields);
});

test("Bedrock has a route for each maker, and Mistral gets the call ids that it demands", async () => {
  const seen = [];
  const { url, close } = await serve(({ response, url, body }) => {
    seen.push({ path: url.pathname, body: JSON.parse(body) });
    sendJson(response, { error: { message: "No." } }, 403);
  });
  onTestFinished(close);
  const old = { role: "assistant", text: "", calls: [{ id: "call_1", name: "terminal", arguments: "{}" }] };
  const ask = (provider, id) =>
    expect(
      client({ model: { provider, default: id, base_url: `${url}/v1` } }).ask([user("hi"), old, ...results(old)]),
    ).rejects.toThrow();
  for (const id of ["anthropic.claude-opus-5", "openai.gpt-5.5", "openai.gpt-oss-120b"]) await ask("bedrock", id);
  expect(seen.map(({ path }) => path)).toEqual([
    "/anthropic/v1/messages",
    "/openai/v1/responses",
    "/v1/chat/completions",
  ]);
  await ask("mistral", undefined);
  const { messages, stream_options } = seen.at(-1).body;
  expect(messages.at(-1).tool_call_id).toMatch(/^[a-z\d]{9}$/);
  expect([messages.at(-2).tool_calls[0].id, stream_options]).toEqual([messages.at(-1).tool_call_id, undefined]);
});

test("doctor fails an id that the server lacks, and warns of a retirement", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2026-12-30") });
  onTestFinished(() => void vi.useRealTimers());
  const model = await server([], { model: "claude-opus-4-5-20251101" });
  const auxiliary = { vision: { model: "claude-opus-4-5" }, review: { model: "claude-opus-45" } };
  const app = open({ model: direct(model, "anthropic", "claude-opus-4-5"), auxiliary });
  const findings = [...(await checkModel(app)), ...(await checkOtherModels(app))];
  expect(findings.map(({ ok, text, fix }) => [ok, `${text} ${fix}`])).toEqual([
    [true, expect.stringContaining("retires on 2027-01-22")],
    [true, expect.stringContaining("retires on 2027-01-22")],
    [false, expect.stringMatching(/no model anthropic:claude-opus-45.*auxiliary\.review/)],
  ]);
});

test.each([
  ["ollama", "qwen3", "qwen3:latest", true],
  ["ollama", "qwen3:70b", "qwen3", false],
  ["openrouter", "a/b:nitro", "a/b", true],
  ["azure", "my-deployment", "gpt-5.4", true],
  ["qwen", "text-embedding-v4", "qwen-plus", true],
  ["openai", "gpt-5.4", "gpt-5.4-mini", false],
])("at %s, %s beside a list of %s is there: %s", (provider, model, id, isThere) => {
  expect(!absenceOf(at({ provider, model }), [{ id }])).toBe(isThere);
});

test("OpenRouter's choices have its own prices", async () => {
  const data = [{ id: "a/b", pricing: { prompt: "0.000002", completion: "0.000008" } }, { id: "a`b" }];
  const { url, close } = await serve(({ response }) => sendJson(response, { data }));
  onTestFinished(close);
  const settings = makeSettings({ model: { provider: "openrouter", base_url: url, default: "a/b" } });
  expect(await offers(settings, undefined, never)).toEqual([
    { name: "openrouter:a/b", id: "a/b", price: { input: 2, output: 8 } },
  ]);
});

test.each([
  [
    { provider: "z-ai", id: "glm-5" },
    { provider: "zai", model: "glm-5" },
  ],
  [
    { provider: "mistral", id: "m", api: "chat", baseUrl: "https://api.mistral.ai/v1" },
    { provider: "mistral", model: "m" },
  ],
  [
    { provider: "minimax", id: "m", api: "anthropic", baseUrl: "https://api.minimax.io/anthropic" },
    { provider: "minimax", model: "m" },
  ],
  [
    { provider: "azure-foundry", id: "mine", baseUrl: "https://ann.openai.azure.com/" },
    { provider: "azure", model: "mine", base_url: "https://ann.openai.azure.com/openai/v1" },
  ],
  [
    {
      provider: "amazon-bedrock",
      id: "eu.anthropic.claude-haiku-4-5-20251001-v1:0",
      api: "bedrock-converse-stream",
      baseUrl: "https://bedrock-runtime.eu-west-1.amazonaws.com",
    },
    {
      provider: "bedrock",
      model: "anthropic.claude-haiku-4-5",
      base_url: "https://bedrock-mantle.eu-west-1.api.aws/v1",
    },
  ],
])("the importer knows $provider", (old, entry) => expect(entryOf(old)).toEqual(entry));

test("the script writes nothing while a default is retiring and has a successor", () => {
  const wheel = scratch();
  const target = join(wheel, "snapshot.ts");
  const write = (path, text) => {
    mkdirSync(dirname(join(wheel, path)), { recursive: true });
    writeFileSync(join(wheel, path), text);
  };
  write("litellm-1.dist-info/licenses/LICENSE", "MIT License");
  const run = (successor_model) => {
    const next = { litellm_provider: "openai", mode: "chat", input_cost_per_token: 1e-6 };
    const old = { ...next, deprecation_date: "2020-01-01", successor_model };
    write(
      "litellm/model_prices_and_context_window_backup.json",
      JSON.stringify({ [providers.openai.defaultModel]: old, next }),
    );
    return spawnSync("npm", ["run", "-s", "snapshot", "--", wheel, target], { encoding: "utf8" });
  };
  expect(run("next")).toMatchObject({ status: 1, stderr: expect.stringContaining("Put next in") });
  expect(existsSync(target)).toBe(false);
  expect(run(undefined).status).toBe(0);
  expect(readFileSync(target, "utf8")).toContain('openai next {"tiers":[{"input":1,');
});
