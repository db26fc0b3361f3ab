import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detectModel } from "../../src/models/detect.ts";
import { tinyModel } from "../support/model-gguf.ts";
import { startOllama } from "../support/ollama.ts";
import { missing, scratch } from "../support/system.ts";
import { client, never, results, said, user } from "./harness.ts";

const WITH_TOOLS = `TEMPLATE """{{ .Tools }}{{ range .Messages }}{{ .Role }}: {{ .Content }}
{{ if .ToolCalls }}<call>{{ range .ToolCalls }}{{ .Function.Name }} {{ .Function.Arguments }}{{ end }}{{ end }}{{ end }}"""`;

test.skipIf(missing("ollama"))("a real Ollama is found, takes its context length, and drops nothing", async () => {
  const file = join(scratch(), "tiny.gguf");
  writeFileSync(file, tinyModel());
  const ollama = await startOllama();
  await ollama.create("tiny", file, WITH_TOOLS);
  await ollama.create("plain", file, "PARAMETER num_ctx 3000");

  const env = { OLLAMA_HOST: ollama.url, LLAMA_HOST: "127.0.0.1:1" };
  const found = await detectModel(client({}, env).settings, never);
  expect(found).toEqual({ provider: "ollama", default: "tiny:latest", base_url: `${ollama.url}/v1` });
  const using = (more) =>
    client({ model: { ...found, max_output_tokens: 8, extra_body: { temperature: 0 }, ...more } });
  const loadedLength = async () => (await (await fetch(`${ollama.url}/api/ps`)).json()).models[0].context_length;

  // The model has a token for each byte, so this is more than the 4,096 that Ollama would load it with.
  const { ask, models } = using({});
  expect(await models.describe({}, never)).toMatchObject({ contextLength: 8192, seesImages: false });
  const step = { role: "assistant", text: "", calls: [{ id: "call_1", name: "terminal", arguments: '{"a":[1]}' }] };
  const history = [user("x".repeat(4200), [{ file: "a.png", mime: "image/png" }]), step, ...results(step)];
  const first = await ask(history);
  expect(first).toMatchObject({ text: expect.stringMatching(/^[a-z]{8}$/), cutOff: true, usage: { usd: 0 } });
  expect(first.usage.inputTokens).toBeGreaterThan(4200);
  expect(await loadedLength()).toBe(8192);

  const small = using({ base_url: ollama.url, context_length: 512, max_output_tokens: 2000 });
  await expect(small.ask([...history, said(first), user("more")])).rejects.toMatchObject({ failure: "too-long" });
  const { usage, cutOff } = await small.ask();
  expect(cutOff).toBe(true);
  expect(usage.inputTokens + usage.outputTokens).toBeLessThan(520);
  expect(await loadedLength()).toBe(512);

  const compatible = using({ api: "chat", context_length: 8000 });
  expect((await compatible.models.describe({}, never)).contextLength).toBe(await loadedLength());
  const plain = using({ default: "plain" });
  expect(await plain.models.describe({}, never)).toMatchObject({ contextLength: 3000 });
  await expect(plain.ask()).rejects.toThrow("does not support tools");
  await expect(using({ default: "absent" }).ask()).rejects.toMatchObject({ failure: "unknown-model" });

  writeFileSync(file, tinyModel({ embeds: true }));
  await ollama.create("vectors", file);
  const embedding = { provider: "ollama", base_url: ollama.url, model: "vectors" };
  const [oats, milk] = await client({ auxiliary: { embedding } }).models.embed(["oats", "milk"], never);
  expect(oats).toHaveLength(64);
  expect(oats).not.toEqual(milk);
});
