import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const local = { terminal: { backend: "local", approval: "never" } };
const userTexts = (request) =>
  request.messages.filter(({ role }) => role === "user").map(({ content }) => content.split("\n").at(-1));
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** A command that runs until the test lets it go. */
function gate(bot) {
  const [started, released] = ["started", "released"].map((name) => join(bot.home.files, name));
  return {
    step: call("terminal", { command: "echo $$ > started; until [ -e released ]; do sleep 0.05; done" }),
    reached: () => expect.poll(() => existsSync(started) && readFileSync(started, "utf8")).toMatch(/\d/),
    pid: () => Number(readFileSync(started, "utf8")),
    release: () => writeFileSync(released, ""),
  };
}

describe("during a turn", () => {
  test("/stop kills the command, makes no further call, and leaves a valid history", async () => {
    const telegram = await startTelegram();
    const bot = await startLimpet({ platforms: [telegram], config: local });
    const held = gate(bot);
    bot.model.script({ calls: [...held.step.calls, { name: "terminal", arguments: { command: "touch second" } }] });
    telegram.say({ text: "work" });
    await held.reached();
    await bot.ask(telegram, "/status", "working for");
    await bot.ask(telegram, "/stop", "Stopped.");
    await expect.poll(() => isAlive(held.pid())).toBe(false);
    expect(bot.model.requests).toHaveLength(1);

    await bot.ask(telegram, "hello again", "ok");
    const results = bot.model.requests[1].messages.filter(({ role }) => role === "tool");
    expect(results.map(({ content }) => content)).toEqual([
      expect.stringContaining("unknown"),
      expect.stringContaining("not run"),
    ]);
    expect(existsSync(join(bot.home.files, "second"))).toBe(false);
    await bot.ask(telegram, "/stop", "Nothing is running.");
  });

  test.each([
    ["steer", [["first"], ["first", "second"]]],
    ["queue", [["first"], ["first"], ["first", "second"]]],
  ])("a message is answered when set to %s", async (when_busy, seen) => {
    const telegram = await startTelegram();
    const bot = await startLimpet({ platforms: [telegram], config: { ...local, sessions: { when_busy } } });
    const held = gate(bot);
    bot.model.script(held.step);
    bot.model.respondWith((request) => `answer to ${userTexts(request).join(" and ")}`);
    telegram.say({ text: "first" });
    await held.reached();
    telegram.say({ text: "second" });
    await bot.ask(telegram, "/status", "1 waiting");
    held.release();
    await waitForMessage(telegram, "answer to first and second");
    expect(bot.model.requests.map(userTexts)).toEqual(seen);
  });

  test("one progress line names the step and the command, and goes when the answer comes", async () => {
    const telegram = await startTelegram();
    const bot = await startLimpet({ platforms: [telegram], config: local });
    const [held, last] = [gate(bot), {}];
    last.promise = new Promise((resolve) => Object.assign(last, { resolve }));
    bot.model.script(held.step, call("terminal", { command: "true" }), { text: "Finished", until: last.promise });
    const progress = await bot.ask(telegram, "work", /step 1.*terminal echo/);
    held.release();
    await expect.poll(() => progress.text).toMatch(/step 2.*terminal true/);
    last.resolve();
    await waitForMessage(telegram, "Finished");
    await expect.poll(() => telegram.messages.map(({ deleted }) => !!deleted)).toEqual([true, false]);
  });
});

test("/retry, /undo, /new and /compact change what the model sees", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["one", "two", "two again"] });
  const last = () => bot.model.requests.at(-1);
  await bot.ask(telegram, "/undo", "nothing to undo");
  await bot.ask(telegram, "a", "one");
  await bot.ask(telegram, "b", "two");
  await bot.ask(telegram, "/retry", "two again");
  expect(last()).toEqual(bot.model.requests[1]);

  await bot.ask(telegram, "/undo", "Undid");
  await bot.ask(telegram, "c", "ok");
  expect(userTexts(last())).toEqual(["a", "c"]);

  bot.model.respondWith((request) => (lastText(request).startsWith("Summarise") ? "They said a and c." : "ok"));
  await bot.ask(telegram, "/compact", "now a summary");
  await bot.ask(telegram, "d", "ok");
  expect(last().messages[1].content).toContain("They said a and c.");
  expect(userTexts(last())).not.toContain("a");

  await bot.ask(telegram, "/new", "new session");
  await bot.ask(telegram, "e", "ok");
  expect(userTexts(bot.model.requests.findLast((request) => lastText(request).endsWith("\ne")))).toEqual(["e"]);
  expect(bot.model.refused).toEqual([]);
});

test("/model holds for one chat, across a restart", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  bot.model.respondWith((request) => `I am ${request.model}`);
  await bot.ask(telegram, "/model anthropic:x", "needs a key");
  await bot.ask(telegram, "/model other anyway", "custom:other");
  await bot.stop();
  await bot.start();
  await bot.ask(telegram, "who?", "I am other");
  await bot.ask(telegram, { text: "who?", from: telegram.guest }, "I am test-model");
  await bot.ask(telegram, "/model default", "custom:test-model");
  await bot.ask(telegram, "/usage", /1 calls.*cost unknown/);
});

test("a silent chat rolls over into a new session that keeps its last exchanges", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { sessions: { rollover_after: "1ms" } } });
  await bot.ask(telegram, "my code is 1234", "ok");
  await bot.ask(telegram, "what was it?", "ok");
  const { messages } = bot.model.requests.find((request) => lastText(request).endsWith("what was it?"));
  expect(messages.map(({ role }) => role)).toEqual(["system", "user"]);
  expect(messages[1].content).toContain("User: my code is 1234\nAssistant: ok");
});

test("a mistyped command calls no model, and a sentence that starts with a path does", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const answerTo = async (text) => (await bot.ask(telegram, text)).text;
  expect(await answerTo("/modle small")).toContain("Did you mean /model?");
  expect(await answerTo("/frobnicate")).toContain("There is no command /frobnicate. /help");
  expect(await answerTo("/tmp is full")).toBe("ok");
  expect(bot.model.requests).toHaveLength(1);
});

test("a channel's warning reaches the owner once, restarts included, and no group", async () => {
  const slack = await startSlack();
  slack.scopes = slack.scopes.filter((scope) => scope !== "files:read");
  const bot = await startLimpet({ platforms: [slack] });
  await waitForMessage(slack, "files:read", { chat: slack.directChat(slack.owner) });
  await bot.ask(slack, "hello", "ok");
  await bot.stop();
  await bot.start();
  await bot.ask(slack, { text: "!status", chat: slack.group, mention: true }, "slack: connected");
  await bot.ask(slack, "hello", "ok");
  expect(slack.messages.filter(({ text }) => text.includes("files:read"))).toHaveLength(1);
});
