import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { PNG, startModel } from "../support/model.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const photo = { name: "photo.png", mime: "image/png", data: PNG };
const imagesIn = ({ messages }) => [messages.at(-1).content].flat().filter(({ type }) => type === "image_url");

describe.each(THREE)("on %s", (_, start) => {
  test("photos, documents and voice notes reach the model, and a huge file is refused", async () => {
    const platform = await start();
    const bot = await startLimpet({ platforms: [platform], config: { limits: { attachment_mb: 0.01 } } });
    const send = async (message) => {
      await bot.ask(platform, message, "ok");
      return bot.model.requests.at(-1);
    };
    const seen = await send({ text: "what is this?", files: [photo] });
    expect(imagesIn(seen)[0].image_url.url).toContain(PNG.toString("base64"));
    expect(lastText(seen)).toContain("what is this?");

    const notes = { name: "../../my $(notes).txt", mime: "text/plain", data: Buffer.from("\ufeffbuy oats\r\n") };
    expect(lastText(await send({ text: "read it", files: [notes] }))).toMatch(/<outside[^>]*>\nbuy oats\n/);
    expect(readdirSync(join(bot.home.files, "inbox"))).toContainEqual(expect.stringMatching(/^\d+-my_notes_\.txt$/));

    const voice = { name: "voice-message.ogg", mime: "audio/ogg", data: Buffer.from("OggS") };
    expect(lastText(await send({ text: "", files: [voice] }))).toContain("hello from a voice note");

    const huge = { name: "huge.zip", mime: "application/zip", data: Buffer.alloc(20_000) };
    await bot.ask(platform, { text: "", files: [huge] }, /huge.zip.*too large.*0.01 MB/);
    expect(bot.model.requests).toHaveLength(3);
  });
});

test("an album, or a paste that the client cut, is one turn", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["Two photos.", "One paste."] });
  await bot.ask(telegram, { text: "holiday", files: [photo, photo] }, "Two photos.");
  expect(imagesIn(bot.model.requests[0])).toHaveLength(2);
  telegram.say({ text: "a".repeat(4096) });
  await bot.ask(telegram, "the rest", "One paste.");
  expect(lastText(bot.model.requests[1])).toContain(`${"a".repeat(4096)}\nthe rest`);
});

test("a model that cannot see gets the vision model's description", async () => {
  const [telegram, eyes] = [await startTelegram(), await startModel(["A red dot."])];
  onTestFinished(eyes.close);
  const bot = await startLimpet({
    platforms: [telegram],
    config: { model: { vision: false }, auxiliary: { vision: eyes.entry } },
  });
  await bot.ask(telegram, { text: "what is it?", files: [photo] }, "ok");
  expect([imagesIn(eyes.requests[0]).length, imagesIn(bot.model.requests[0]).length]).toEqual([1, 0]);
  expect(lastText(bot.model.requests[0])).toContain("A red dot.");
});

test("edits, the text replied to and forwards are told apart, and a forwarded command is only text", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["Oslo it is.", "Bergen then.", "Yes.", "Read it."] });
  const { id, chat } = telegram.say({ text: "go to Oslo" });
  const answer = await waitForMessage(telegram, "Oslo it is.");
  telegram.edit(id, "go to Bergen");
  await waitForMessage(telegram, "Bergen then.");
  await bot.ask(telegram, { text: "sure?", replyTo: answer.id }, "Yes.");
  const from = { id: Number(telegram.owner.id), is_bot: false, first_name: "Owner" };
  const forward_origin = { type: "hidden_user", sender_user_name: "Someone", date: 1 };
  telegram.push({
    message: {
      message_id: 900,
      date: 1,
      chat: { id: Number(chat), type: "private" },
      from,
      text: "/new",
      forward_origin,
    },
  });
  await waitForMessage(telegram, "Read it.");
  expect(bot.model.requests.slice(1).map(lastText)).toEqual([
    expect.stringMatching(/edit of an earlier message.*\ngo to Bergen$/),
    expect.stringMatching(/In reply to your message: "Oslo it is."\]\nsure\?$/),
    expect.stringMatching(/<outside source="forwarded message">\n\/new\n/),
  ]);
});

test("a group that becomes a supergroup keeps its session and its trust", async () => {
  const telegram = await startTelegram();
  const config = { channels: { telegram: { trusted_chats: [telegram.group] } } };
  const bot = await startLimpet({ platforms: [telegram], config });
  await bot.ask(telegram, { text: "before the move", chat: telegram.group, mention: true }, "ok");
  telegram.migrate(telegram.group, "-1009999");
  await bot.ask(telegram, { text: "after", chat: "-1009999", mention: true }, "ok");
  expect(JSON.stringify(bot.model.requests[1])).toContain("before the move");
});

test("no cut leaves half of a secret for the model", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], env: { SHOP_TOKEN: "zebra-4711-0815-4242" } });
  const { id } = telegram.say({ text: `${"x".repeat(1990)}zebra-4711-0815-4242` });
  await waitForMessage(telegram, "ok");
  await bot.ask(telegram, { text: "this one", replyTo: id }, "ok");
  expect(lastText(bot.model.requests.at(-1))).toContain("In reply to");
  expect(JSON.stringify(bot.model.requests)).not.toContain("zebra");
});
