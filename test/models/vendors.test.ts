import { expect, onTestFinished, test, vi } from "vitest";
import { Conversation } from "../../src/agent/conversation.ts";
import { listModels } from "../../src/models/query.ts";
import { sendJson, serve } from "../support/http.ts";
import { chunk } from "../support/model-chat.ts";
import { client, never, results, said, server, user } from "./harness.ts";

const foreign = { role: "assistant", text: "", calls: [{ id: "old", name: "terminal", arguments: "{}" }] };

/** The reply to `events`, and the request after it. The history opens with another model's call. */
async function exchange(provider, events, id = "test-model") {
  const model = await server([{ events: [...events, chunk({}, "stop")] }]);
  const { ask } = client({ model: { ...model.settings, provider, api: "chat", default: id } });
  const history = [user("hi"), foreign, ...results(foreign)];
  const reply = await ask(history);
  await ask([...history, said(reply), ...results(reply), user("more")]);
  const body = model.requests[1];
  return { reply, body, sent: body.messages.filter(({ role }) => role === "assistant") };
}

test("Gemini: calls that share an index are kept apart, and signatures go back", async () => {
  const call = (name) => chunk({ tool_calls: [{ index: 0, function: { name, arguments: "{}" } }] });
  const signature = chunk({ tool_calls: [{ index: 0, extra_content: { google: { thought_signature: "sig" } } }] });
  const { reply, sent } = await exchange("gemini", [call("a"), signature, call("b")]);
  expect(reply.calls.map(({ name }) => name)).toEqual(["a", "b"]);
  const signatures = sent.flatMap((each) =>
    each.tool_calls.map((call) => call.extra_content?.google.thought_signature),
  );
  expect(signatures).toEqual(["skip_thought_signature_validator", "sig", undefined]);
});

test.each([
  ["deepseek", "reasoning_content", ["", "why"]],
  ["moonshot", "reasoning_content", [" ", "why"]],
  ["ollama", "reasoning", [undefined, "why"]],
  ["groq", "reasoning", [undefined, undefined]],
])("%s gets %s back as %j", async (provider, field, expected) => {
  const { sent } = await exchange(provider, [chunk({ [field]: "why" }), chunk({ content: "Hi" })]);
  expect(sent.map((message) => message[field])).toEqual(expected);
});

test("OpenRouter: reasoning details, cost and Claude's cache marker", async () => {
  const piece = (fields) => chunk({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const answer = { ...chunk({ content: "Hi" }), usage: { prompt_tokens: 9, completion_tokens: 1, cost: 0.25 } };
  const events = [piece({ text: "a" }), piece({ text: "b" }), piece({ signature: "sig" }), answer];
  const { reply, body, sent } = await exchange("openrouter", events, "anthropic/claude-sonnet-4.6");
  expect(sent[1].reasoning_details).toEqual([{ type: "reasoning.text", index: 0, text: "ab", signature: "sig" }]);
  expect([reply.usage.usd, body.cache_control]).toEqual([0.25, { type: "ephemeral" }]);
});

test.each([
  [{ upstream_inference_cost: 9.5 }, 9.75],
  [
    { upstream_inference_cost: null, upstream_inference_prompt_cost: 9, upstream_inference_completions_cost: 0.5 },
    9.75,
  ],
  // The cautious price, since the fee alone would be too little.
  [{}, 0.00007],
])("OpenRouter: with the owner's own key, %j costs %s", async (cost_details, usd) => {
  const usage = { prompt_tokens: 9, completion_tokens: 1, cost: 0.25, is_byok: true, cost_details };
  expect((await exchange("openrouter", [{ ...chunk({ content: "Hi" }), usage }])).reply.usage.usd).toBe(usd);
});

test("OpenRouter: a small balance gets a shorter reply, and none is reported", async () => {
  const afford = (tokens) => ({
    status: 402,
    error: `You requested up to 65536 tokens, but can only afford ${tokens}.`,
  });
  const model = await server([afford(4000), "Hi", afford(3)]);
  const { ask } = client({ model: { ...model.settings, provider: "openrouter" } });
  expect((await ask()).text).toBe("Hi");
  await expect(ask()).rejects.toMatchObject({ failure: "credit" });
  expect(model.requests.map((body) => body.max_tokens)).toEqual([undefined, 3600, undefined]);
});

test("OpenRouter hears, draws and speaks in its own way, and OpenAI has no default for speech", async () => {
  const { settings, others } = await server();
  const { models } = client({ model: { ...settings, provider: "openrouter" }, auxiliary: { speech: { model: "a" } } });
  await models.transcribe({ data: Buffer.from("OggS"), name: "a.ogg" }, never);
  await models.generateImage("a limpet", never);
  expect((await models.speak("hi", never)).name).toBe("speech.mp3");
  expect(others.map(({ path, body }) => [path, body.response_format])).toEqual([
    ["/v1/audio/transcriptions", undefined],
    ["/v1/images", undefined],
    ["/v1/audio/speech", "mp3"],
  ]);
  const openai = client({ model: { ...settings, provider: "openai" } }).models;
  expect((await openai.generateImage("a limpet", never)).name).toBe("image.png");
  await expect(openai.speak("hi", never)).rejects.toThrow("no default for it. Set auxiliary.speech");
});

test.each([
  ["openrouter", "a/b:nitro", { id: "a/b", context_length: 9000 }, 9000],
  ["anthropic", "m", { id: "m", max_input_tokens: 1_000_000 }, 1_000_000],
  ["custom", "m", { id: "m", context_length: "9000" }, 9000],
  ["custom", "m", { id: "m", context_length: 1 }, 128_000],
])("%s: the context of %s, listed as %j, is %i", async (provider, id, row, contextLength) => {
  const { url, close } = await serve(({ response }) => sendJson(response, { data: [null, row] }));
  onTestFinished(close);
  const { models } = client({ model: { provider, base_url: url, default: id } });
  expect(await models.describe({}, never)).toMatchObject({ contextLength });
});

test("Kimi gets its call ids back on any host, and other models' calls in the same form", async () => {
  const call = { index: 0, id: "functions.terminal:7", function: { name: "terminal", arguments: "{}" } };
  const { body, sent } = await exchange("custom", [chunk({ tool_calls: [call] })], "moonshotai/Kimi-K2.6");
  const ids = ["functions.terminal:0", "functions.terminal:7"];
  expect(sent.map(({ tool_calls }) => tool_calls[0].id)).toEqual(ids);
  expect(body.messages.flatMap((message) => message.tool_call_id ?? [])).toEqual(ids);
});

test("Claude's thoughts go back in their places", async () => {
  const thought = (thinking) => ({ type: "thinking", thinking, signature: "signed" });
  const use = (id) => ({ type: "tool_use", id, name: "terminal", input: {} });
  const text = (text) => ({ type: "text", text });
  const blocks = [thought("a"), text("One."), use("1"), thought("b"), text(" Two."), use("2")];
  const events = blocks.map((content_block, index) => ({ type: "content_block_start", index, content_block }));
  const model = await server([{ events: [...events, { type: "message_stop" }] }], { api: "anthropic" });
  const { ask } = client({ model: model.settings });
  const reply = await ask();
  await ask([user("hi"), said(reply), ...results(reply)]);
  expect(model.requests[1].messages[1].content).toEqual(blocks);
});

function conversationOf(entries) {
  const log = { get() {}, entries: () => entries.map((entry, index) => ({ ...entry, id: index + 1 })) };
  return new Conversation(log, "session-1");
}

test.each([
  ["anthropic", "test-model", { type: "compaction", summary: "So far", keepFrom: 1 }, false],
  ["anthropic", "test-model", { type: "prefix", system: "A new persona", tools: [] }, false],
  ["chat", "anthropic/claude-opus-5.5", { type: "compaction", summary: "So far", keepFrom: 1 }, false],
  ["chat", "deepseek-flash", { type: "compaction", summary: "So far", keepFrom: 1 }, true],
])("%s, %s: reasoning from before %j is sent: %s", async (api, id, change, isSent) => {
  const script = ["earlier", "later"].map((reasoning) => ({ text: "Hi", reasoning }));
  const model = await server(script, { api, model: id });
  const { ask, respond } = client({ model: model.settings });
  const turn = async () => [
    { type: "user", text: "hi" },
    { type: "assistant", ...(await ask()) },
  ];
  await respond(
    conversationOf([...(await turn()), change, ...(await turn()), { type: "user", text: "more" }]).request(),
  );
  const sent = JSON.stringify(model.requests[2]);
  expect([sent.includes("earlier"), sent.includes("later")]).toEqual([isSent, true]);
});

test.each([
  ["openrouter", { session_id: "session-1" }],
  ["openai", { prompt_cache_key: "session-1" }],
  ["groq", {}],
])("%s is told the session as %j", async (provider, expected) => {
  const model = await server();
  const { respond } = client({ model: { ...model.settings, provider } });
  await respond(conversationOf([{ type: "user", text: "hi" }]).request());
  const { session_id, prompt_cache_key } = model.requests[0];
  expect({ session_id, prompt_cache_key }).toEqual(expected);
});

test("another server gets neither the main key nor OPENAI_* variables", async () => {
  for (const name of ["OPENAI_API_KEY", "OPENAI_ORG_ID"]) vi.stubEnv(name, "private-value");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: private-value");
  onTestFinished(() => void vi.unstubAllEnvs());
  const other = await serve(({ request, response }) =>
    sendJson(response, { choices: [{ message: { content: JSON.stringify(request.headers) }, finish_reason: "stop" }] }),
  );
  onTestFinished(other.close);
  const { ask } = client({
    model: (await server()).settings,
    auxiliary: { review: { base_url: other.url, model: "b" } },
  });
  const { text } = await ask(undefined, { choice: { task: "review" } });
  expect(text).toContain("user-agent");
  expect(text).not.toMatch(/private-value|authorization/);
});

test("the key of an unsaved entry is checked", async () => {
  const { entry } = await server();
  const { settings } = client({});
  expect(await listModels(settings, entry, never)).toEqual(["test-model"]);
  await expect(listModels(settings, { ...entry, api_key: "wrong" }, never)).rejects.toMatchObject({ failure: "auth" });
});
