import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { detectModel } from "../../src/models/detect.ts";
import { serve } from "../support/http.ts";
import { tinyModel } from "../support/model-gguf.ts";
import { missing, scratch } from "../support/system.ts";
import { client, never, results, said, user } from "./harness.ts";

test.skipIf(missing("llama-server"))("a real llama-server is found, and answers on all three protocols", async () => {
  const file = join(scratch(), "tiny.gguf");
  writeFileSync(file, tinyModel());
  const [free, noOllama] = [await serve(() => {}), await serve(({ response }) => response.writeHead(404).end())];
  free.close();
  onTestFinished(noOllama.close);
  const flags = "--host 127.0.0.1 --api-key llama-key --jinja --chat-template chatml -c 2048 -np 1 -t 1 --offline";
  const child = spawn("llama-server", ["-m", file, "--port", new URL(free.url).port, ...flags.split(" ")], {
    stdio: "ignore",
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(async () => (await fetch(`${free.url}/health`)).status).toBe(200);

  const env = { LLAMA_HOST: free.url, OLLAMA_HOST: noOllama.url, LLAMA_API_KEY: "llama-key" };
  const found = await detectModel(client({}, env).settings, never);
  expect(found).toEqual({ provider: "llama.cpp", default: "tiny.gguf", base_url: `${free.url}/v1` });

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
