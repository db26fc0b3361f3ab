import { expect, test } from "vitest";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const goalOf = ({ messages }) => /Task: (.*)/.exec(messages[1]?.content)?.[1];
const delegate = (...tasks) => call("delegate_task", { tasks });

test("three isolated subagents run at once, on their own models, and one's failure sinks no other", async () => {
  const bot = await startLimpet({ start: false, config: { fallback_models: [{ model: "small" }] } });
  const waiting = [];
  bot.model.script(delegate({ goal: "a" }, { goal: "b", model: "small" }, { goal: "c" }, { goal: "d" }));
  bot.model.respondWith(async (request) => {
    const goal = goalOf(request);
    if (!goal) return lastText(request);
    // None is answered until three have asked.
    await new Promise((resolve) => waiting.push(resolve) >= 3 && waiting.map((release) => release()));
    return goal === "c" ? { status: 400, error: "No." } : `${goal} by ${request.model}`;
  });
  const { stdout } = await bot.run("chat", "-q", "a private remark");
  expect(stdout).toMatch(/1 finished:\na by test-model.*2 finished:\nb by small.*3 failed:.*4 finished:\nd by/s);
  expect(JSON.stringify(bot.model.requests.filter(goalOf))).not.toContain("private remark");
});

test("no subagent starts if one is given a model that the server lacks", async () => {
  const script = [delegate({ goal: "a" }, { goal: "b", model: "test-modle" }), lastText];
  const bot = await startLimpet({ start: false, script });
  expect((await bot.run("chat", "-q", "go")).stdout).toMatch(/test-modle.*test-model/);
  expect(bot.model.requests.filter(goalOf)).toEqual([]);
});

test.each([
  ["delegate_task", { tasks: [{ goal: "deeper" }] }],
  ["cronjob", { action: "list" }],
  ["settings", { action: "get" }],
  ["send_message", { text: "hi" }],
  ["memory", { action: "add", target: "memory", content: "x" }],
  ["skill_manage", { action: "delete", name: "x" }],
])("a subagent may not use %s", async (name, args) => {
  const bot = await startLimpet({
    start: false,
    script: [delegate({ goal: "try" }), call(name, args), lastText, lastText],
  });
  expect((await bot.run("chat", "-q", "go")).stdout).toContain(`${name} is not allowed in a subagent run`);
});

test("subagents share their parent's steps, and stop with it", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { limits: { steps_per_turn: 6 } } });
  let count = 0;
  bot.model.script(delegate({ goal: "a" }, { goal: "b" }));
  bot.model.respondWith((request) =>
    goalOf(request) ? call("tool_search", { query: `q${count++}` }) : `Report: ${lastText(request)}`,
  );
  await bot.ask(telegram, "go", /Report.*limit of 6 steps/s);
  expect(count).toBe(4);

  bot.model.script(delegate({ goal: "hang" }));
  bot.model.respondWith(() => ({ hang: true }));
  telegram.say({ text: "again" });
  await expect.poll(() => bot.model.requests.map(goalOf)).toContain("hang");
  await bot.ask(telegram, "/stop", "Stopped.");
  await expect.poll(async () => JSON.parse((await bot.run("status", "--json")).stdout).turns).toEqual([]);
});

test("a mixture survives a failed model", async () => {
  const config = { mixture: { reference_models: ["m1", "m2", "m3", "m4"], aggregator: "judge" } };
  const bot = await startLimpet({ start: false, config, script: [call("mixture_of_agents", { question: "Why?" })] });
  bot.model.respondWith((request) => {
    if (request.model === "m2") return { status: 404, error: "model not found" };
    if (request.model === "judge") return `combined ${lastText(request).match(/from m\d/g)}`;
    return request.model === "test-model" ? lastText(request) : `from ${request.model}`;
  });
  expect((await bot.run("chat", "-q", "think")).stdout).toMatch(
    /^combined from m1,from m3,from m4\n\n\[1 of 4 models failed/,
  );
});
