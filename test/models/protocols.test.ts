import { describe, expect, test } from "vitest";
import { client, results, said, server, user } from "./harness.ts";

const APIS = ["chat", "responses", "anthropic", "ollama"];

describe.each(APIS)("%s", (api) => {
  test("streams text and calls, and sends the reasoning back after a restart", async () => {
    const calls = [{ name: "terminal", arguments: { command: "echo 日本語" } }, { name: "terminal" }];
    const model = await server([{ text: "Let me look at that.", reasoning: "I need a shell.", calls }], { api });
    const { ask, texts } = client({ model: model.settings });
    const reply = await ask();
    expect(texts).toEqual(["Let me look at t", "Let me look at that."]);
    expect(reply).toMatchObject({ text: "Let me look at that.", model: "custom:test-model", cutOff: false });
    expect(reply.calls.map((call) => call.arguments)).toEqual(['{"command":"echo 日本語"}', "{}"]);

    await client({ model: model.settings }).ask([user("hi"), said(reply), ...results(reply)]);
    expect(JSON.stringify(model.requests[1])).toContain("I need a shell.");
    expect(model.refused).toEqual([]);
  });

  test.each(APIS)("a history stays valid on %s, and each request extends the last", async (nextApi) => {
    const calls = [{ id: "functions.terminal:0", name: "functions.terminal" }];
    const first = await server([{ reasoning: "private", calls }], { api });
    const reply = await client({ model: first.settings }).ask();
    const next = await server([], { api: nextApi, model: "other" });
    const { ask } = client({ model: next.settings });
    const history = [user("", [{ file: "a.png", mime: "image/png" }]), said(reply), ...results(reply, "")];
    await ask([...history, said(await ask(history)), user("half \ud83d"), user("more")]);
    const unmarked = (key, value) => (key === "cache_control" ? undefined : value);
    const [shorter, longer] = next.requests.map((body) => JSON.stringify(body, unmarked).slice(0, -2));
    expect(longer.slice(0, shorter.length)).toBe(shorter);
    expect(longer).not.toContain("private");
    expect(next.refused).toEqual([]);
  });

  test.each([{ error: "Overloaded" }, { drop: true }, { drop: "clean" }])("retries after %j", async (fault) => {
    const model = await server(
      [
        { text: "Half", ...fault },
        { text: "Whole", usage: { input: 1000, cached: 800, output: 10 } },
      ],
      { api },
    );
    const reply = await client({
      model: { ...model.settings, price: { input: 1, output: 10, cached_input: 0.5 } },
    }).ask();
    // Ollama does not tell what was cached.
    const billed = api === "ollama" ? { cachedTokens: 0, usd: 0.0011 } : { cachedTokens: 800, usd: 0.0007 };
    expect(reply).toMatchObject({ text: "Whole", usage: { inputTokens: 1000, ...billed } });
  });

  test("keep-alive pings are silence, and one deadline covers the retries", async () => {
    const model = await server([], { api });
    model.respondWith(() => ({ hang: true }));
    await expect(client({ model: model.settings, limits: { model_silence: "600ms" } }).ask()).rejects.toThrow("silent");
    expect(model.requests.length).toBeLessThanOrEqual(2);
  });

  test("an abort throws its reason and is still billed", async () => {
    const { ask, usages } = client({ model: (await server([{ text: "Hm", hang: true }], { api })).settings });
    const stop = new AbortController();
    await expect(ask(undefined, { signal: stop.signal, onEvent: () => stop.abort("stopped") })).rejects.toBe("stopped");
    expect(usages).toHaveLength(1);
  });

  test("an overflow is thrown at once, and its limit is remembered", async () => {
    const model = await server([], { api, contextLength: 500 });
    const { ask, models } = client({ model: { ...model.settings, context_length: 9000 } });
    await expect(ask([user("word ".repeat(900))])).rejects.toMatchObject({ failure: "too-long" });
    expect(model.requests).toHaveLength(1);
    expect(await models.describe({}, new AbortController().signal)).toMatchObject({ contextLength: 500 });
  });

  // Ollama sends arguments as an object.
  test.skipIf(api === "ollama")("mends arguments, but runs no call that was cut off", async () => {
    const calls = ["{command: 'ls',}", '{"command":"rm -r a/{b}'].map((json) => ({
      id: "same",
      name: "terminal",
      arguments: json,
    }));
    const { ask } = client({ model: (await server([{ calls }, { calls, finish: "length" }], { api })).settings });
    const [mended, half] = (await ask()).calls;
    expect(mended).toEqual({ id: "same", name: "terminal", arguments: '{"command": "ls"}' });
    expect(half).toMatchObject({ id: expect.stringMatching(/^call_/), arguments: "{}", broken: expect.any(String) });
    expect((await ask()).calls.map((call) => Boolean(call.broken))).toEqual([true, true]);
  });
});
