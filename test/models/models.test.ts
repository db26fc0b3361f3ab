import { expect, onTestFinished, test, vi } from "vitest";
import { detectModel } from "../../src/models/detect.ts";
import { PNG } from "../support/model.ts";
import { client, never, results, said, server, user } from "./harness.ts";

test.each([
  [{ status: 401 }, "auth", "model.api_key"],
  [{ status: 400, error: [{ error: { message: "API key not valid." } }] }, "auth", "model.api_key"],
  [{ status: 429, error: { error: { code: "insufficient_quota" } } }, "credit", "out of credit"],
  [{ status: 404 }, "unknown-model", "model.default"],
  [{ status: 200, error: { error: { code: 402 } } }, "credit", "out of credit"],
  [{ status: 429, headers: { "retry-after": "3600" } }, "unavailable", "rate-limited"],
  [{ status: 400, error: "no sk-test-model-key-0123456789" }, "rejected", "no [secret:api_key]"],
  [{ finish: "refusal" }, "refused", "/undo"],
])("%j is not retried, and names the fix", async (step, failure, words) => {
  const { ask } = client({ model: (await server([step])).settings });
  await expect(ask()).rejects.toMatchObject({ failure, message: expect.stringContaining(words) });
});

test("a short Retry-After is waited out on the same model, and a longer one goes to the fallback", async () => {
  const limited = (seconds) => ({ status: 429, headers: { "retry-after": seconds } });
  const [main, spare] = [await server([limited("1"), "main", limited("5")]), await server(["spare"])];
  const { ask } = client({ model: main.settings, fallback_models: [spare.entry] });
  expect([(await ask()).text, (await ask()).text]).toEqual(["main", "spare"]);
});

test.each([
  ["Gemini", [{ error: { code: 429, details: [{ retryDelay: "5s" }] } }], 429, "spare"],
  ["Gemini", [{ error: { code: 429, details: [{ retryDelay: "0.1s" }] } }], 429, "main"],
  [
    "Gemini",
    [{ error: { details: [{ quotaId: "GenerateRequestsPerDayPerProject" }, { retryDelay: "0.1s" }] } }],
    429,
    "spare",
  ],
  ["OpenAI", "Rate limit reached. Please try again in 1m0.5s.", 429, "spare"],
  ["Qwen", { error: { code: "insufficient_quota", message: "See error-code#token-limit" } }, 429, "main"],
  [
    "Groq",
    { error: { code: "rate_limit_exceeded", message: "Request too large for model `m` on tokens per minute" } },
    413,
    "spare",
  ],
])("%s's limit %j with %i is answered by %s", async (_, error, status, answer) => {
  const [main, spare] = [await server([{ status, error }, "main"]), await server(["spare"])];
  expect((await client({ model: main.settings, fallback_models: [spare.entry] }).ask()).text).toBe(answer);
});

test.each([
  "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
  "Prompt exceeds max length",
  "invalid params, context window exceeds limit",
  "Input is too long for requested model.",
  "Input length 9000 exceeds the maximum allowed input length of 8192 tokens.",
])("%j is an overflow", async (error) => {
  const { ask } = client({ model: (await server([{ status: 400, error }])).settings });
  await expect(ask()).rejects.toMatchObject({ failure: "too-long" });
});

test("a request with a stale signature is made again without the reasoning", async () => {
  const stale = { status: 400, error: "Invalid `signature` in `thinking` block" };
  const model = await server([{ text: "Hello", reasoning: "A greeting." }, stale, "Again"], { api: "anthropic" });
  const { ask } = client({ model: model.settings });
  const history = [user("hi"), said(await ask()), user("more")];
  expect([(await ask(history)).text, (await ask(history)).text]).toEqual(["Again", "ok"]);
  expect(model.requests.map((body) => JSON.stringify(body).includes("A greeting."))).toEqual([
    false,
    true,
    false,
    false,
  ]);
});

test("a first run takes the first provider whose key it finds", async () => {
  const nobody = (await server()).url;
  const env = {
    GROQ_API_KEY: "gsk-0123456789",
    GEMINI_API_KEY: "AIza0123456789",
    OLLAMA_HOST: nobody,
    LLAMA_HOST: nobody,
  };
  expect(await detectModel(client({}, env).settings, never)).toEqual({
    provider: "gemini",
    default: "gemini-flash-latest",
  });
});

test("empty replies are tried three times", async () => {
  const { ask } = client({ model: (await server([{}, " ", "<think>hm</think>"])).settings });
  await expect(ask()).rejects.toMatchObject({ failure: "empty" });
});

test.each([
  ["<think>plan<final>Hi</final>", "Hi"],
  ["<think>plan</think>\nHi", "Hi"],
  ["Use <think>a</think> tags", "Use <think>a</think> tags"],
])("%j is shown as %j", async (text, shown) => {
  const { ask, texts } = client({ model: (await server([{ text, chunkSize: 3 }])).settings });
  expect((await ask()).text).toBe(shown);
  expect(texts.filter((preview) => !shown.startsWith(preview))).toEqual([]);
});

test("once a template is seen to open <think>, reasoning is in no preview and no cut-off answer", async () => {
  const thought = { text: "Let me plan.\n</think>\n\nHello there", chunkSize: 3 };
  const plain = { text: "No thought", chunkSize: 3 };
  const model = await server([thought, thought, plain, ...Array(3).fill({ text: "Let me", finish: "length" })]);
  const { ask, texts } = client({ model: model.settings });
  const previews = async (options?) => {
    texts.length = 0;
    await ask(undefined, options);
    return [...texts];
  };
  await ask();
  expect(await previews()).toEqual(["H", "Hell", "Hello t", "Hello ther", "Hello there"]);
  expect(await previews({ choice: { effort: "none" } })).toContain("No tho");
  await expect(ask()).rejects.toThrow("used up its output");

  // The server has been given a parser for reasoning.
  model.script(plain, plain);
  expect((await ask()).text).toBe("No thought");
  expect(await previews()).toContain("No tho");
});

test.each([
  ["vllm", "any", false],
  ["custom", "Qwen3-30B", false],
  ["ollama", "qwen3:8b", false],
  ["custom", "any", true],
  ["openrouter", "qwen/qwen3", true],
])("%s:%s streams its first reply: %s, and its second", async (provider, id, streams) => {
  const plain = { text: "No thought", chunkSize: 3 };
  const model = await server([plain, plain]);
  const { ask, texts } = client({ model: { ...model.settings, provider, default: id } });
  await ask();
  expect(texts.splice(0).length > 0).toBe(streams);
  await ask();
  expect(texts).toContain("No tho");
});

test("a small fallback gets a window, is announced once, and gives way later", async () => {
  const [main, spare] = [await server([{ status: 402 }]), await server([], { model: "spare", contextLength: 600 })];
  const { ask, notices } = client({ model: main.settings, fallback_models: [spare.entry] });
  const steps = Array.from({ length: 30 }, (_, n) => ({
    role: "assistant",
    text: "",
    calls: [{ id: `c${n}`, name: "terminal", arguments: "{}" }],
  }));
  const history = [user("the task"), ...steps.flatMap((step) => [step, ...results(step, "line ".repeat(40))])];
  expect([(await ask(history)).model, (await ask()).model]).toEqual(["custom:spare", "custom:spare"]);
  expect(JSON.stringify(spare.requests[0])).toMatch(/the task.*c29/);
  expect([spare.refused, notices.length, main.requests.length]).toEqual([[], 1, 1]);
  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => void vi.useRealTimers());
  expect((await ask()).model).toBe("custom:test-model");
});

test("learns that a model cannot see", async () => {
  const { ask, models } = client({ model: (await server([], { vision: false })).settings });
  expect((await ask([user("look", [{ file: "a.png", mime: "image/png" }])])).text).toBe("ok");
  expect((await models.describe({}, never)).seesImages).toBe(false);
});

test("transcribes, speaks, draws, embeds and lists on the main connection", async () => {
  const { models, list } = client({ model: (await server()).settings });
  expect(await models.transcribe({ data: Buffer.from("OggS"), name: "a.oga" }, never)).toBe("hello from a voice note");
  expect(await models.speak("hi", never)).toEqual({ data: Buffer.from("OggShi"), name: "speech.ogg" });
  expect(await models.generateImage("a limpet", never)).toEqual({ data: PNG, name: "image.png" });
  expect((await models.embed(["a", "b"], never)).map((vector) => vector.length)).toEqual([64, 64]);
  expect(await list()).toEqual(["test-model"]);
});

test("mistaken settings name their fix", () => {
  const mistaken = { model: { provider: "opnai" }, fallback_models: [{ provider: "custom", model: "a" }] };
  expect(() => client(mistaken)).toThrow(/mean openai.*needs base_url/s);
  expect(String(client({}).models.problem())).toContain("limpet setup");
});
