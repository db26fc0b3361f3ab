import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shown, untilIdle } from "../faults/support.ts";
import { server } from "../models/harness.ts";
import { serve } from "../support/http.ts";
import { call, startLimpet } from "../support/limpet.ts";
import { countTokens } from "../support/model.ts";
import { tinyModel } from "../support/model-gguf.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing, scratch } from "../support/system.ts";
import { purposeOf } from "./support.ts";

const search = call("session_search", { query: "anything" });
const rolesOf = ({ messages }) => messages.map(({ role }) => role).join(" ");

test("empty replies and errors end in a notice, and are never stored as the model's words", async () => {
  const telegram = await startTelegram();
  const script = [{}, {}, {}, { status: 401 }, {}, { text: "<think>plan<final>Hi</final>", chunkSize: 3 }];
  const bot = await startLimpet({ platforms: [telegram], script });
  await bot.ask(telegram, "one", "empty reply");
  expect(bot.model.requests).toHaveLength(3);
  await bot.ask(telegram, "two", "key");
  await bot.ask(telegram, "hi", /^Hi$/);
  const last = bot.model.requests.at(-1);
  expect(rolesOf(last)).toBe("system user assistant user assistant user");
  expect([last.messages[2].content, last.messages[4].content]).toEqual(["[No answer.]", "[No answer.]"]);
});

test("the preview of a stream that broke off is taken down, also when the retry begins with a call", async () => {
  const telegram = await startTelegram();
  const broken = { text: "These words were never finished. ".repeat(4), chunkSize: 33, chunkMs: 400, drop: true };
  const bot = await startLimpet({ platforms: [telegram], script: [broken, search, "Found"] });
  await bot.ask(telegram, "look", "Found");
  await expect.poll(() => shown(telegram)).toEqual(["Found"]);
});

test("a small fallback is announced once and gets a window, and the main model then gets the whole history", async () => {
  const telegram = await startTelegram();
  const small = await server([], { model: "small", contextLength: 6000 });
  small.respondWith(() => "from small");
  const bot = await startLimpet({ platforms: [telegram], config: { fallback_models: [small.entry] } });
  for (const word of ["first", "second", "third"]) await bot.ask(telegram, `${word} `.repeat(2000), "ok");
  bot.model.script({ status: 402, error: "Insufficient credits" });
  for (const text of ["fourth", "fifth"]) await bot.ask(telegram, text, "from small");
  expect(shown(telegram).filter((text) => /fallback model custom:small.*credit/s.test(text))).toHaveLength(1);
  expect(small.requests.map(countTokens).filter((tokens) => tokens > 6000)).toEqual([]);
  expect(JSON.stringify(small.requests)).not.toContain("first first");

  // A restart forgets the outage, as a minute's wait does.
  await untilIdle(bot);
  await bot.stop();
  await bot.start();
  await bot.ask(telegram, "sixth", "ok");
  const [before, after] = bot.model.requests.slice(-2).map(({ messages }) => messages);
  expect(after.slice(0, before.length)).toEqual(before);
  expect([...bot.model.requests, ...small.requests].map(purposeOf)).not.toContain("summary");
});

test("reasoning is replayed after a restart, and the history stays valid from one protocol to the next", async () => {
  const telegram = await startTelegram();
  const others = await Promise.all(["anthropic", "responses"].map((api) => server([], { api, model: api })));
  const config = { fallback_models: others.map(({ entry }) => entry), skills: { learn: false } };
  const bot = await startLimpet({ platforms: [telegram], config });
  for (const [index, model] of [bot.model, ...others].entries()) {
    const reasoning = `secret thought ${index}`;
    await bot.ask(telegram, `/model ${model.entry.model}`, "This chat uses");
    model.script(
      { calls: [{ ...search.calls[0], id: `functions.search:${index}` }], reasoning },
      { hang: true },
      `answer ${index}`,
    );
    const answered = bot.ask(telegram, "look", `answer ${index}`);
    await expect.poll(() => model.requests).toHaveLength(2);
    await bot.stop("SIGKILL");
    await bot.start();
    await answered;
    expect(model.requests[2]).toEqual(model.requests[1]);
    expect([...new Set(JSON.stringify(model.requests[2]).match(/secret thought \d/g))]).toEqual([reasoning]);
  }
  await bot.ask(telegram, "/model default", "This chat uses");
  await bot.ask(telegram, "back", "ok");
  expect(rolesOf(bot.model.requests.at(-1))).toBe(`system ${"user assistant tool assistant ".repeat(3)}user`);
  expect([bot.model, ...others].flatMap(({ refused }) => refused)).toEqual([]);
  expect(shown(telegram).join()).not.toContain("secret thought");
});

test.skipIf(missing("llama-server"))(
  "a real llama-server finds the conversation in its cache after a kill",
  async () => {
    const file = join(scratch(), "tiny.gguf");
    writeFileSync(file, tinyModel());
    const free = await serve(() => {});
    free.close();
    const flags = `--host 127.0.0.1 --port ${new URL(free.url).port} --jinja --chat-template chatml -c 8192 -np 1 -t 1 --offline`;
    const child = spawn("llama-server", ["-m", file, ...flags.split(" ")], { stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));
    await expect.poll(async () => (await fetch(`${free.url}/health`)).status).toBe(200);

    const telegram = await startTelegram();
    const settings = { provider: "llama.cpp", base_url: `${free.url}/v1`, default: "tiny.gguf", max_output_tokens: 8 };
    const bot = await startLimpet({
      platforms: [telegram],
      model: { settings, close() {} },
      config: { model: { extra_body: { temperature: 0 } } },
    });
    async function usageAfter(text) {
      await bot.ask(telegram, text, /^[a-z]+$/);
      await untilIdle(bot);
      return JSON.parse((await bot.run("usage", "--json")).stdout)[0];
    }
    const first = await usageAfter("hello");
    await bot.stop("SIGKILL");
    writeFileSync(join(bot.home.workspace, "MEMORY.md"), "- Keeps bees\n");
    await bot.start();
    const both = await usageAfter("hello again");
    console.log(
      `llama-server: ${first.input_tokens} tokens, then ${both.input_tokens - first.input_tokens} with ${both.cached_tokens} cached`,
    );
    expect([first.cached_tokens, both.calls]).toEqual([0, 2]);
    expect(both.cached_tokens).toBeGreaterThanOrEqual(first.input_tokens);
  },
);
