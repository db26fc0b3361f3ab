import { expect, onTestFinished, test, vi } from "vitest";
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
