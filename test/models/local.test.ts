import { describe, expect, onTestFinished, test, vi } from "vitest";
import { detectModel } from "../../src/models/detect.ts";
import { mainEndpoint } from "../../src/models/endpoint.ts";
import { sendJson, serve } from "../support/http.ts";
import { PNG } from "../support/model.ts";
import { client, never, results, said, server, user } from "./harness.ts";

const PICTURE = [{ file: "a.png", mime: "image/png" }];

/** A server that answers each request with what `answer` makes of its path and JSON. */
async function answering(answer) {
  const { url, close } = await serve(({ url, body, response }) =>
    sendJson(response, answer(url.pathname, JSON.parse(body.toString() || "{}"))),
  );
  onTestFinished(close);
  return url;
}

describe("Ollama", () => {
  async function start(entry = {}, options = {}, script = []) {
    const ollama = await server(script, options);
    const model = { ...ollama.settings, provider: "ollama", context_length: undefined, ...entry };
    return { ollama, ...client({ model }) };
  }

  test.each([
    ["by default", 32_768, {}, {}],
    ["for a model that holds less", 8192, {}, { contextLength: 8192 }],
    ["as set", 65_536, { context_length: 65_536 }, {}],
    ["when more is set than the model holds", 131_072, { context_length: 500_000 }, {}],
    ["as in the Modelfile", 12_000, {}, { shown: { parameters: 'stop    "x"\nnum_ctx    12000' } }],
    ["for a :cloud model", 131_072, { default: "glm-5:cloud" }, {}],
    ["for a -cloud model", 131_072, { default: "gpt-oss:120b-cloud" }, {}],
    ["for a copy of a cloud model", 131_072, {}, { shown: { remote_host: "https://ollama.com:443" } }],
  ])("%s, the context that is assumed and asked for is %i", async (_, contextLength, entry, options) => {
    const { ollama, ask, models } = await start(entry, options);
    await ask();
    expect(ollama.requests[0].options.num_ctx).toBe(contextLength);
    expect(await models.describe({}, never)).toMatchObject({ contextLength });
  });

  test.each(["", "/", "/v1", "/v1/", "/api"])("an address that ends in %j serves every use", async (ending) => {
    const ollama = await server();
    const model = { ...ollama.settings, provider: "ollama", base_url: ollama.url.replace("/v1", ending) };
    const { ask, models, list } = client({
      model,
      auxiliary: { embedding: { provider: "ollama", model: "all-minilm" } },
    });
    await ask();
    expect(ollama.requests[0].truncate).toBe(false);
    expect(await list()).toEqual(["test-model"]);
    expect(await models.embed(["a", "b"], never)).toHaveLength(2);
  });

  test.each([
    [{ base_url: "http://127.0.0.1:11434/v1" }, "ollama"],
    [{ base_url: "http://127.0.0.1:11434/v1", api: "chat" }, "chat"],
    [{ base_url: "http://127.0.0.1:1143/v1" }, "chat"],
  ])("the custom server %j is spoken to in %s", (model, api) => {
    expect(mainEndpoint(client({ model }).settings).api).toBe(api);
  });

  test("settings that were written for the compatible API still take effect", async () => {
    const extra_body = { temperature: 0.3, stop: "END", keep_alive: "1h", options: { top_k: 5 } };
    const { ollama, ask } = await start({ extra_body, max_output_tokens: 99, reasoning_effort: "none" });
    await ask();
    expect(ollama.requests[0]).toMatchObject({ think: false, keep_alive: "1h" });
    const options = { temperature: 0.3, stop: ["END"], top_k: 5, num_predict: 99, num_ctx: 32_768 };
    expect(ollama.requests[0].options).toEqual(options);
  });

  test.each([true, false])("with vision %s, the first request already has the right images", async (vision) => {
    const { ollama, ask } = await start({ context_length: 16_000 }, { vision });
    const step = { role: "assistant", text: "", calls: [{ id: "call_1", name: "terminal", arguments: "{}" }] };
    await ask([user("look", PICTURE), step, { ...results(step)[0], images: PICTURE }]);
    const images = ollama.requests.flatMap(({ messages }) => messages.flatMap((each) => each.images ?? []));
    expect(images).toEqual(Array(vision ? 2 : 0).fill(PNG.toString("base64")));
  });

  test("an image that it cannot read does not fail the turn", async () => {
    const unreadable = { status: 500, error: "failed to process inputs: image: unknown format" };
    const { ollama, ask } = await start({}, {}, [unreadable]);
    await ask([user("look", PICTURE)]);
    expect(ollama.requests.map(({ messages }) => "images" in messages[1])).toEqual([true, false]);
  });

  test("calls without ids, as older versions send them, are answered by name", async () => {
    const calls = ["a", "b"].map((name) => ({ function: { name, arguments: {} } }));
    const { ollama, ask } = await start({}, {}, [{ events: [{ message: { tool_calls: calls }, done: true }] }]);
    const reply = await ask();
    await ask([user("hi"), said(reply), ...results(reply)]);
    expect(ollama.requests[1].messages.slice(-2).map((each) => each.tool_name)).toEqual(["a", "b"]);
  });

  test("the tool named tool_call does not capture the calls of other tools", async () => {
    const offered = (body) => ({ calls: body.tools.map((tool) => ({ name: tool.function.name })) });
    const { ollama, models } = await start({}, {}, [offered]);
    const tools = ["terminal", "tool_call"].map((name) => ({ name, description: "", parameters: { type: "object" } }));
    const options = { choice: {}, signal: never, beforeRequest() {}, onUsage() {} };
    const ask = (...messages) => models.respond({ system: "", tools, messages }, options);
    const reply = await ask(user("hi"));
    expect(reply.calls.map(({ name }) => name)).toEqual(["terminal", "tool_call"]);
    await ask(user("hi"), said(reply), ...results(reply));
    const { tools: sent, messages } = ollama.requests[1];
    expect(messages[1].tool_calls.map((call) => call.function.name)).toEqual(sent.map((tool) => tool.function.name));
  });

  test("a reply that arrives a byte at a time is whole", async () => {
    const lines = '{"message":{"content":"日本"}}\n\n{"message":{"content":"語"},"done":true}';
    const { url, close } = await serve(async ({ url, response }) => {
      if (url.pathname !== "/api/chat") return sendJson(response, {});
      for (const byte of Buffer.from(lines)) await new Promise((sent) => response.write(Buffer.of(byte), sent));
      response.end();
    });
    onTestFinished(close);
    const { ask } = client({ model: { provider: "ollama", base_url: url, default: "qwen3" } });
    expect((await ask()).text).toBe("日本語");
  });

  test.each([
    ["a local model", 0, {}, {}],
    ["a cloud model", 5, { default: "glm-5:cloud" }, {}],
    ["a copy of a cloud model", 5, {}, { shown: { remote_host: "https://ollama.com:443" } }],
    ["a cloud model on a flat plan", 0, { default: "glm-5:cloud", price: { input: 0, output: 0 } }, {}],
  ])("a million tokens to %s count as %i dollars", async (_, usd, entry, options) => {
    const events = [{ message: { content: "ok" }, done: true, prompt_eval_count: 1e6, eval_count: 0 }];
    const { ask } = await start(entry, options, [{ events }]);
    expect((await ask()).usage.usd).toBe(usd);
  });

  test.each(["0.12.6", "0.12.10", "0.13.0-rc1", "1.0.0", "0.0.0", "odd"])("version %s is used", async (version) => {
    const { ask } = await start({}, { version });
    expect((await ask()).text).toBe("ok");
  });

  test.each(["0.12.5", "0.9.9"])("version %s would cut a prompt, so it is refused until updated", async (version) => {
    const options = { version };
    const { ollama, ask } = await start({}, options);
    await expect(ask()).rejects.toThrow(/older than 0.12.6.*Update Ollama/);
    expect(ollama.requests).toEqual([]);
    options.version = "0.12.6";
    vi.setSystemTime(Date.now() + 61_000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await ask()).text).toBe("ok");
  });

  test("a cloud model that needs a sign-in says so", async () => {
    const error = { error: "unauthorized", signin_url: "https://ollama.com/connect" };
    const { ask } = await start({ default: "glm-5:cloud" }, {}, [{ status: 401, error }]);
    await expect(ask()).rejects.toMatchObject({ failure: "auth", message: expect.stringContaining("ollama signin") });
  });

  test("a first run prefers a model that has tools and runs on this machine", async () => {
    const data = ["glm-5:cloud", "gemma3:4b", "qwen3:4b"].map((id) => ({ id }));
    const url = await answering((path, { model }) =>
      path === "/api/show" ? { capabilities: model === "gemma3:4b" ? ["completion"] : ["tools"] } : { data },
    );
    const { settings } = client({}, { OLLAMA_HOST: url, LLAMA_HOST: url });
    expect(await detectModel(settings, never)).toMatchObject({ provider: "ollama", default: "qwen3:4b" });
  });
});

test.each([
  ["as it is loaded", 16_384, { loaded: 16_384 }],
  ["as a first request loads it", 8192, { loads: 8192 }],
  ["though more is set", 8192, { loads: 8192, set: 64_000 }],
  ["when less is set", 6000, { loaded: 16_384, set: 6000 }],
  ["when it does not load", 4096, {}],
])("LM Studio's context, %s, is %i", async (_, contextLength, { loaded, loads, set }) => {
  const url = await answering((path) => {
    if (path === "/v1/chat/completions") loaded = loads;
    const loaded_instances = loaded ? [{ id: "qwen/qwen3-8b", config: { context_length: loaded } }] : [];
    return { models: [{ key: "qwen/qwen3-8b", max_context_length: 131_072, loaded_instances }] };
  });
  const model = { provider: "lmstudio", base_url: `${url}/v1`, default: "qwen/qwen3-8b", context_length: set };
  expect(await client({ model }).models.describe({}, never)).toMatchObject({ contextLength });
});
