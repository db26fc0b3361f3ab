import { expect, test } from "vitest";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

test("a Telegram DM is answered with a sandboxed command's output", async () => {
  const telegram = await startTelegram();
  const script = [call("terminal", { command: "echo $((6 * 7))" }), (request) => `It is ${lastText(request)}`, "hello"];
  const bot = await startLimpet({ platforms: [telegram], script });
  await bot.ask(telegram, "compute", "It is 42");
  expect(await bot.run("chat", "-q", "hi")).toMatchObject({ status: 0, stdout: "hello\n" });
  expect(await bot.stop()).toBe(0);
  expect(await bot.run("chat", "-q", "hi")).toMatchObject({ status: 0, stdout: "ok\n" });
});
