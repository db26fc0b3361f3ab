import { expect, onTestFinished, test } from "vitest";
import { detectModel } from "../../src/models/detect.ts";
import { serve } from "../support/http.ts";
import { startLlama } from "../support/llama.ts";
import { missing } from "../support/system.ts";
import { client, never, results, said, user } from "./harness.ts";

test.skipIf(missing("llama-server"))("a real llama-server is found, and answers on all three protocols", async () => {
  const [url, noOllama] = [await startLlama(2048), await serve(({ response }) => response.writeHead(404).end())];
  onTestFinished(noOllama.close);

  const env = { LLAMA_HOST: url, OLLAMA_HOST: noOllama.url, LLAMA_API_KEY: "llama-key" };
  const found = await detectModel(client({}, env).settings, never);
  expect(found).toEqual({ provider: "llama.cpp", default: "tiny.gguf", base_url: `${url}/v1` });

  for (const api of ["chat", "responses", "anthropic"]) {
    const model = { ...found, api, max_output_tokens: 8, extra_body: { temperature: 0 } };
    const { ask, models } = client({ model }, env);
    expect(await models.describe({}, never)).toMatchObject({ contextLength: 2048, seesImages: false });
    const step = { role: "assistant", text: "", calls: [{ id: "call_1", name: "terminal", arguments: "{}" }] };
    const history = [user("hi"), step, ...results(step)];
    const first = await ask(history);
    expect(first.text, api).toMatch(/^[a-z]+$/);
    const second = await ask([...history, said(first), user("more")]);
    expect(second.usage.cachedTokens, api).toBeGreaterThan(first.usage.inputTokens / 2);
    await expect(ask([user("x".repeat(3000))])).rejects.toMatchObject({ failure: "too-long" });
    const stranger = client({ model: { ...model, api_key: "wrong" } }, env);
    await expect(stranger.ask()).rejects.toMatchObject({ failure: "auth" });
  }
});
