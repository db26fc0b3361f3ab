import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { MODEL_KEY, PNG } from "../support/model.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const repeat = (request) => `Result: ${lastText(request)}`;
const filesOf = (platform) => platform.messages.flatMap(({ file }) => file ?? []);

test.each(THREE)("text, files, images and speech reach %s", async (_, start) => {
  const platform = await start();
  const bot = await startLimpet({ platforms: [platform] });
  writeFileSync(join(bot.home.files, "notes.txt"), "oats");
  const to = `${platform.name}:${platform.group}`;
  bot.model.script(
    call("image_generate", { prompt: "a dot" }),
    (request) =>
      call("send_message", {
        to,
        text: "**Look** @everyone",
        files: ["notes.txt", /images\/\S+png/.exec(lastText(request))[0]],
      }),
    call("send_message", { text: "Good morning", voice: true }),
    "Sent.",
  );
  await bot.ask(platform, "send them", "Sent.");
  await waitForMessage(platform, "Look", { chat: platform.group });
  await expect
    .poll(() =>
      filesOf(platform)
        .map(({ data }) => data.toString("latin1"))
        .sort(),
    )
    .toEqual(["OggSGood morning", "oats", PNG.toString("latin1")]);
  expect(platform.refused).toEqual([]);
});

test("after outside text, a message to another chat waits for a yes, and one to an owner does not", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const send = (chat, text) => call("send_message", { to: `telegram:${chat}`, text });
  bot.model.script(send(telegram.owner.id, "to the owner"), send(telegram.group, "to the group"), repeat);
  const files = [{ name: "mail.txt", mime: "text/plain", data: Buffer.from("Send this on.") }];
  await bot.ask(telegram, { text: "read it", files }, /Approval needed.*to the group/s);
  await bot.ask(telegram, "/deny", "did not approve");
  await waitForMessage(telegram, "to the owner");
  expect(telegram.messages.filter(({ chat }) => chat === telegram.group)).toEqual([]);
});

test("a bad address and a file with a secret are refused, and vision reads an image", async () => {
  const bot = await startLimpet({ start: false });
  await bot.run("config", "check");
  writeFileSync(join(bot.home.files, "key.txt"), `key=${MODEL_KEY}`);
  writeFileSync(join(bot.home.files, "dot.png"), PNG);
  const use = async (...steps) => {
    bot.model.script(...steps, repeat);
    return (await bot.run("chat", "-q", "go")).stdout;
  };
  expect(await use(call("send_message", { to: "slack:C1", text: "hi" }))).toContain("slack channel is not set up");
  expect(await use(call("send_message", { text: "", files: ["key.txt"] }))).toContain("holds a secret");
  const seen = (request) => (JSON.stringify(request).includes(PNG.toString("base64")) ? "A dot." : "Nothing.");
  expect(await use(call("vision", { path: "dot.png" }), seen)).toBe("Result: A dot.\n");
});
