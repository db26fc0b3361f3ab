import { expect, test } from "vitest";
import { call, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { hangingTool, inDatabase, LOCAL, untilIdle } from "./support.ts";

const usageBy = async (bot, group) => JSON.parse((await bot.run("usage", "--by", group, "--json")).stdout);
const untilAsked = (bot, count) => expect.poll(() => bot.model.requests.length).toBe(count);

async function restart(bot, signal) {
  await bot.stop(signal);
  await bot.start();
}

test("each request that a kill or a stop cuts off is counted once, for whoever asked", async () => {
  const telegram = await startTelegram();
  const script = [{ hang: true }, { hang: true }, { hang: true }, "the answer"];
  const bot = await startLimpet({
    platforms: [telegram],
    script,
    config: { model: { price: { input: 1, output: 0 } } },
  });
  telegram.say({ text: "hello", from: telegram.guest });
  for (const [index, signal] of ["SIGKILL", "SIGTERM", "SIGKILL"].entries()) {
    await untilAsked(bot, index + 1);
    await restart(bot, signal);
  }
  await waitForMessage(telegram, "the answer");
  await untilIdle(bot);
  await restart(bot, "SIGKILL");
  const [total] = await usageBy(bot, "chat");
  expect(total).toMatchObject({ chat: `telegram:${telegram.guest.id}`, calls: 4, estimated_calls: 3 });
  expect(total.usd).toBeCloseTo(total.input_tokens / 1e6, 9);
  const spent = inDatabase(bot, (db) => db.prepare("SELECT tokens FROM spend WHERE payer != ''").pluck().get());
  expect(spent).toBe(total.input_tokens + total.output_tokens);
});

test("a kill counts nothing during a tool call, and a job's request once, under its name", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { ...LOCAL, skills: { learn: false } } });
  const tool = hangingTool(bot);
  bot.model.script(
    call("cronjob", { action: "create", name: "tides", schedule: "every 9h", prompt: "Check" }),
    tool.step,
  );
  telegram.say({ text: "hello" });
  await tool.started();
  await restart(bot, "SIGKILL");
  await untilIdle(bot);
  bot.model.script({ hang: true }, "High tide");
  telegram.say({ text: "/cron run tides" });
  await untilAsked(bot, 4);
  await restart(bot, "SIGKILL");
  await waitForMessage(telegram, "High tide");
  await restart(bot, "SIGKILL");
  expect(await usageBy(bot, "job")).toMatchObject([{ job: "tides", calls: 2, estimated_calls: 1 }]);
  expect(await usageBy(bot, "day")).toMatchObject([{ calls: 5, estimated_calls: 1 }]);
});
