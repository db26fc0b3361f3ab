import { describe, expect, test } from "vitest";
import { call, lastText, launch, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { hangingTool, LOCAL, onNextSend, shown, untilIdle } from "./support.ts";

const echo = (request) => `re: ${lastText(request).split("\n").at(-1)}`;

test("on all three platforms, a redelivery after a kill changes nothing, and what was said meanwhile is answered in order", async () => {
  const platforms = await Promise.all(THREE.map(([, start]) => start()));
  const bot = await startLimpet({ platforms });
  bot.model.respondWith(echo);
  const firsts = platforms.map((platform) => platform.say({ text: "one" }));
  for (const platform of platforms) await waitForMessage(platform, "re: one");
  await untilIdle(bot);
  await bot.stop("SIGKILL");
  for (const platform of platforms) for (const text of ["two", "three"]) platform.say({ text });
  await bot.start();
  for (const [index, platform] of platforms.entries()) {
    await waitForMessage(platform, "re: three");
    platform.redeliver(firsts[index].id);
    await bot.ask(platform, "four", "re: four");
    expect(shown(platform), platform.name).toEqual(["re: one", "re: two", "re: three", "re: four"]);
  }
  expect(bot.model.requests).toHaveLength(12);
});

test("a kill after the offset has moved loses nothing, before the reply is stored or after", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: [{ hang: true }, "the answer"] });
  telegram.say({ text: "hello" });
  await expect.poll(() => [telegram.unconfirmed(), bot.model.requests.length]).toEqual([0, 1]);
  await bot.stop("SIGKILL");

  telegram.failSends(1000);
  await bot.start();
  await expect.poll(() => telegram.calls.map(({ method }) => method)).toContain("sendMessage");
  await bot.stop("SIGKILL");

  telegram.failSends(0);
  await bot.start();
  await untilIdle(bot);
  expect(shown(telegram)).toEqual(["the answer"]);
  expect(bot.model.requests).toEqual([bot.model.requests[0], bot.model.requests[0]]);
});

test("a kill between a send and its receipt repeats the message, except where the platform has an idempotency key", async () => {
  const platforms = await Promise.all(THREE.map(([, start]) => start()));
  const bot = await startLimpet({ platforms });
  for (const platform of platforms) {
    onNextSend(platform, () => bot.stop("SIGKILL"));
    platform.say({ text: "hello" });
    await bot.gateway.exited;
    await bot.start();
    await untilIdle(bot);
  }
  const copies = Object.fromEntries(platforms.map((platform) => [platform.name, shown(platform).length]));
  expect(copies).toEqual({ telegram: 2, discord: 1, slack: 2 });
});

test("a turn that brings the process down three times ends with a notice, and the turn beside it is answered", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const asked = (word) => bot.model.requests.filter((request) => lastText(request).endsWith(word)).length;
  bot.model.respondWith(async (request) => {
    // The bystander is in the middle of its turn at each crash, unless it is let run alone.
    if (lastText(request).endsWith("bystander"))
      return asked("bystander") < 3 ? { hang: true } : { text: "safe", delayMs: 1000 };
    if (!lastText(request).endsWith("poison")) return "ok";
    while (asked("bystander") < Math.min(asked("poison"), 2)) await new Promise((resolve) => setTimeout(resolve, 20));
    bot.stop("SIGKILL");
    return { hang: true };
  });
  telegram.say({ text: "poison" });
  telegram.say({ text: "bystander", from: telegram.guest });
  for (let crashes = 0; crashes < 3; crashes++) {
    await bot.gateway.exited;
    bot.gateway = launch(bot.home, ["gateway"]);
  }
  await waitForMessage(telegram, "crashed 3 times", { chat: telegram.owner.id });
  await waitForMessage(telegram, "safe", { chat: telegram.guest.id });
  await bot.ask(telegram, "and now?", "ok");
  expect(asked("poison")).toBe(3);
});

describe.each(["SIGTERM", "SIGKILL"])("%s", (signal) => {
  test("during a hanging tool ends its children, and the turn resumes without running it again", async () => {
    const telegram = await startTelegram();
    const bot = await startLimpet({ platforms: [telegram], config: LOCAL });
    const tool = hangingTool(bot);
    const next = call("terminal", { command: "echo second call" });
    bot.model.script({ calls: [...tool.step.calls, ...next.calls] }, "Resumed");
    telegram.say({ text: "work" });
    await tool.started();
    expect(await bot.stop(signal)).toBe(signal === "SIGTERM" ? 0 : null);
    await tool.gone();

    await bot.start();
    await waitForMessage(telegram, "Resumed");
    const results = bot.model.requests[1].messages.slice(-2).map(({ content }) => content);
    expect(results).toEqual([expect.stringContaining("outcome is unknown"), "second call"]);
    expect(tool.pids()).toHaveLength(2);
  });
});

test("SIGTERM during a hanging model never counts as a crash, and the preview becomes the answer", async () => {
  const telegram = await startTelegram();
  const hanging = { text: "The start of an answer that never ends", hang: true };
  const bot = await startLimpet({ platforms: [telegram], script: [hanging, { hang: "headers" }, hanging, "Whole"] });
  await bot.ask(telegram, "hello", "The start");
  for (const requests of [1, 2, 3]) {
    await expect.poll(() => bot.model.requests.length).toBe(requests);
    expect(await bot.stop()).toBe(0);
    await bot.start();
  }
  await expect.poll(() => shown(telegram)).toEqual(["Whole"]);
});

test("SIGTERM between a send and its receipt repeats nothing", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  onNextSend(telegram, () => {
    bot.stop();
    // Holds back the platform's answer until the signal has arrived.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  });
  telegram.say({ text: "hello" });
  expect(await bot.gateway.exited).toBe(0);
  await bot.start();
  await untilIdle(bot);
  expect(shown(telegram)).toEqual(["ok"]);
});
