import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../outbox/support.ts";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

async function start(script = []) {
  const telegram = await startTelegram();
  const world = await startGateway([telegram], script);
  async function ask(message, expected) {
    const from = telegram.messages.length;
    await telegram.say(typeof message === "string" ? { text: message } : message);
    return waitForMessage(telegram, expected, { from });
  }
  return { ...world, telegram, ask };
}

test("/model offers choices with prices and buttons, and checks a name", async () => {
  const { ask, settings, telegram, model } = await start();
  settings.change([[["fallback_models"], [{ ...model.entry, provider: "deepseek", model: "deepseek-flash" }]]]);
  await ask("/model test-modle", /no model custom:test-modle.*nearest.*test-model.*Nothing has changed/);
  await ask("/model", "This chat uses custom:test-model");
  const list = await ask("/model list", /test-model: price unknown.*deepseek:deepseek-flash: \$0\.3 in, \$1\.2 out/s);
  await telegram.press(list, "deepseek-flash", telegram.owner);
  await waitForMessage(telegram, "This chat uses deepseek:deepseek-flash");
  await ask("hello", "ok");
  await ask("/model list nothing-like-it", "No model matches");
  await ask("/model hidden anyway", "This chat uses custom:hidden");
  expect(model.requests.map((request) => request.model)).toEqual(["deepseek-flash"]);
});

test("a command that is stopped has not failed", async () => {
  let asked = 0;
  const silent = await serve(() => void asked++);
  onTestFinished(silent.close);
  const { ask, settings, telegram, gateway, warnings } = await start();
  settings.change([[["model", "base_url"], `${silent.url}/v1`]]);
  for (const count of [1, 2, 3]) {
    await telegram.say({ text: "/model list" });
    await expect.poll(() => asked).toBe(count);
    await ask("/stop", "Stopped.");
  }
  expect([warnings, await gateway.health.check()]).toEqual([[], []]);
});

test("/think holds across a restart, and commands that Limpet lacks change nothing", async () => {
  const { ask, model, restart } = await start();
  await ask("/think hard", "Say /think off");
  await ask("/think HIGH", "Thinking in this chat: high.");
  await restart();
  await ask("/reasoning low", /no command \/reasoning.*\/think/);
  await ask("/verbose on", "nothing has changed");
  await ask("/tmp is full", "ok");
  expect(lastText(model.requests[0])).toContain("/tmp did not run as a command");
  await ask("/think default", "left to the model");
  await ask("hello", "ok");
  expect(model.requests.map((request) => request.reasoning_effort)).toEqual(["high", undefined]);
});

test("/voice on answers only a voice note with one, and the text survives a failure to speak", async () => {
  const { ask, model, settings, telegram, idle } = await start(["Plain.", "Typed.", "It is **noon**.", "Still here."]);
  const note = { text: "", files: [{ name: "voice-message.ogg", mime: "audio/ogg", data: Buffer.from("OggS") }] };
  await ask(note, "Plain.");
  await ask("/voice on", "Voice is on");
  await ask("hello", "Typed.");
  await ask(note, "It is noon.");
  await idle();
  expect(telegram.messages.filter(({ file }) => file).map(({ file }) => String(file.data))).toEqual([
    "OggSIt is noon.",
  ]);
  settings.change([[["auxiliary", "speech"], { ...model.entry, api_key: "sk-a-wrong-key" }]]);
  await ask(note, /Still here\..*could not be spoken.*API key/s);
});

test("a speech server's refusal is quoted as text, not as markup", async () => {
  const words = "no *such* [voice](https://example.org)";
  const speech = await serve(({ response }) => sendJson(response, { error: { message: words } }, 400));
  onTestFinished(speech.close);
  const { ask, settings } = await start(["Noon."]);
  settings.change([[["auxiliary", "speech"], { base_url: speech.url, model: "tts-1" }]]);
  await ask("/voice on", "Voice is on");
  const note = { text: "", files: [{ name: "voice-message.ogg", mime: "audio/ogg", data: Buffer.from("OggS") }] };
  expect((await ask(note, "could not be spoken")).text).toContain(words);
});

test("a job is not given a model that the server lacks", async () => {
  const job = { action: "create", name: "news", schedule: "every 2h", prompt: "News." };
  const { ask, model } = await start([
    call("cronjob", { ...job, model: "gpt-typo" }),
    call("cronjob", { action: "list" }),
  ]);
  await ask("every two hours", "ok");
  expect(model.requests.slice(1).map(lastText)).toEqual([
    expect.stringContaining("no model custom:gpt-typo"),
    "There are no jobs.",
  ]);
});

test("a mixture says when it had one model, and uses the others that there are", async () => {
  const { ask, model, settings } = await start();
  const mix = async () => {
    const from = model.requests.length;
    model.script(call("mixture_of_agents", { question: "Why?" }));
    await ask("think", "ok");
    const asked = model.requests.slice(from).filter((request) => lastText(request) === "Why?");
    return [new Set(asked.map((request) => request.model)).size, lastText(model.requests.at(-1))];
  };
  expect(await mix()).toEqual([1, expect.stringContaining("Only one model, custom:test-model")]);
  settings.change([[["fallback_models"], [{ model: "spare" }]]]);
  expect(await mix()).toEqual([2, "ok"]);
});
