import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { renderChunks } from "../../channels/markdown/index.ts";
import { telegramHtml } from "../../channels/telegram/format.ts";
import { readTelegramText, startTelegram } from "../support/platforms/telegram.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { tellingOfGaps } from "./shared-cases.ts";

channelContract(startTelegram);
tellingOfGaps(startTelegram, 24 * 60);
markdownProperties(
  (markdown) => renderChunks(markdown, telegramHtml),
  (markup) => readTelegramText(markup, "HTML"),
  (plain) => readTelegramText(plain),
);

async function start(options = {}) {
  const platform = await startTelegram(options);
  onTestFinished(platform.close);
  const opened = await openChannel(platform);
  const callsOf = (name) => platform.calls.filter(({ method }) => method === name).map(({ payload }) => payload);
  /** All that the channel makes of what has been said so far. */
  async function inbox() {
    platform.say({ text: "the end" });
    await opened.listen();
    await opened.heard("the end");
    return opened.host.received.slice(0, -1);
  }
  return { ...opened, say: platform.say, group: platform.group, dm: { chat: platform.owner.id }, callsOf, inbox };
}
const photo = { name: "a.jpg", mime: "image/jpeg", data: Buffer.from("large") };

test.each(["<b>a", "<b><i>a</b></i>", "a < b", "a & b", "<br>", "<b> </b>", "a".repeat(4097)])(
  "the local server refuses %.20s",
  (html) => expect(() => readTelegramText(html, "HTML")).toThrow("Bad Request"),
);

describe("polling", () => {
  test("confirms only what was stored", async () => {
    const { platform, host, channel, say, signal, listen } = await start();
    say({ text: "one" });
    host.full = true;
    await expect(channel.listen(signal)).rejects.toThrow("disk is full");
    expect(platform.unconfirmed()).toBe(1);
    host.full = false;
    await listen();
    expect(platform.unconfirmed()).toBe(0);
  });

  test("an update that cannot be read is reported, and blocks no other", async () => {
    const { host, say, inbox } = await start();
    say({ extra: { poll: { question: "No options?" } } });
    say({ text: "after" });
    expect((await inbox()).map(({ text }) => text)).toEqual(["after"]);
    expect(host.warnings).toEqual([expect.stringContaining("could not be read")]);
  });

  test("takes a backlog of several batches once, in order", async () => {
    const { say, inbox } = await start();
    const ids = Array.from({ length: 250 }, () => say({ text: "x" }).id);
    expect((await inbox()).map(({ id }) => id)).toEqual(ids);
  });

  test("a poll that is never answered ends at its deadline, while sends work", async () => {
    const { platform, channel, signal, send, dm, callsOf } = await start();
    platform.stallPolls();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const failure = failureOf(channel.listen(signal));
    while (callsOf("getUpdates").length === 0) await sleep(10);
    await send(dm, "still here");
    vi.advanceTimersByTime(45_000);
    expect(await failure).toMatchObject({
      failure: "transient",
      message: expect.stringContaining("no answer in time"),
    });
  });

  test("a second poller is named as the cause", async () => {
    const { platform, listen, errors } = await start();
    await listen();
    await (await openChannel(platform)).listen();
    await expect.poll(() => errors[0]?.message).toContain("Another program");
    expect(errors[0].failure).toBe("transient");
  });

  test("a webhook is removed, keeping what waits", async () => {
    const { platform, host, say, inbox } = await start();
    platform.setWebhook("https://example.com/hook");
    say({ text: "waiting" });
    expect(await inbox()).toMatchObject([{ text: "waiting" }]);
    expect(host.warnings).toEqual([expect.stringContaining("webhook")]);
  });

  test("a server that answers empty polls at once is not flooded", async () => {
    const { listen, callsOf } = await start({ longPoll: false });
    const startedMs = Date.now();
    await listen();
    await expect.poll(() => callsOf("getUpdates").length).toBeGreaterThan(3);
    expect(callsOf("getUpdates").length).toBeLessThan(4 + (Date.now() - startedMs) / 100);
  });

  test("a server with few methods and few fields still works", async () => {
    const { platform, send, dm, inbox } = await start();
    for (const method of ["deleteWebhook", "answerCallbackQuery"]) platform.breakMethod(method);
    await send(dm, "May I?", { buttons: [{ label: "Yes", command: "/approve 1" }] });
    platform.press(platform.messages[0], "Yes");
    platform.push({ poll_answer: {} });
    platform.push({ message: { message_id: 1, chat: { id: 5 }, from: { id: 5 }, text: "bare" } });
    expect(await inbox()).toMatchObject([
      { text: "/approve 1" },
      { text: "bare", direct: true, sender: { name: "5" } },
    ]);
  });
});

describe("reading", () => {
  test("commands and mentions", async () => {
    const { say, group, inbox } = await start();
    const texts = [
      "/new@Limpet_Test_Bot now",
      "/new@other_bot",
      "/help",
      "/3d-print",
      "/翻译 你好",
      "hi @LIMPET_test_bot there",
    ];
    for (const text of [...texts, "@limpet_test_bot2 hi", "a@limpet_test_bot", "/etc/hosts"])
      say({ text, chat: group });
    expect((await inbox()).map(({ text, addressed }) => [text, addressed])).toEqual([
      ["/new now", true],
      ["/help", true],
      ["/3d-print", true],
      ["/翻译 你好", true],
      ["hi there", true],
      ["@limpet_test_bot2 hi", false],
      ["a@limpet_test_bot", false],
      ["/etc/hosts", false],
    ]);
  });

  test("an album waits for its rest, which is addressed too, and gives the largest size", async () => {
    const { say, group, inbox, channel, signal } = await start();
    say({ text: "these", chat: group, mention: true, files: [photo, photo] });
    const part = { addressed: true, moreMayFollow: true, attachments: [{ kind: "image" }] };
    const messages = await inbox();
    expect(messages).toMatchObject([
      { ...part, text: "these" },
      { ...part, text: "" },
    ]);
    expect(await buffer(await channel.download(messages[1].attachments[0], signal))).toEqual(photo.data);
  });

  test("a cut paste is addressed up to its end", async () => {
    const { say, group, inbox } = await start();
    say({ text: "a".repeat(4000), chat: group, mention: true });
    for (const text of ["the rest", "other talk"]) say({ text, chat: group });
    const flags = (await inbox()).map(({ addressed, moreMayFollow }) => [addressed, moreMayFollow]);
    expect(flags).toEqual([
      [true, true],
      [true, false],
      [false, false],
    ]);
  });

  test("each edit has its own id", async () => {
    const { platform, say, inbox } = await start();
    const { id } = say({ text: "teh" });
    for (const text of ["the", "The"]) platform.edit(id, text);
    const messages = await inbox();
    expect(messages).toMatchObject([{ id }, { text: "the", editOf: id }, { text: "The", editOf: id }]);
    expect(new Set(messages.map((message) => message.id)).size).toBe(3);
  });

  test("a forward cannot call the bot", async () => {
    const { say, group, inbox } = await start();
    say({ text: "/new", chat: group, extra: { forward_origin: { type: "hidden_user" } } });
    expect(await inbox()).toMatchObject([{ text: "/new", forwarded: true, addressed: false }]);
  });

  test("a reply brings the quoted words and photo, and is no topic", async () => {
    const { platform, say, group, inbox } = await start();
    const { id } = say({ text: "my new cat", files: [photo], chat: group, from: platform.guest });
    say({ text: "what breed?", chat: group, replyTo: id, extra: { quote: { text: "cat" } } });
    say({ ...platform.startThread(), text: "in a topic" });
    expect((await inbox()).slice(1)).toMatchObject([
      {
        thread: undefined,
        replyTo: { id, text: "cat", attachments: [{ kind: "image" }], senderName: "Gus", fromBot: false },
      },
      { thread: expect.any(String), replyTo: undefined },
    ]);
  });

  test("other kinds of content", async () => {
    const { say, inbox } = await start();
    say({ files: [{ name: "v", mime: "audio/ogg", data: Buffer.from("ogg") }] });
    say({
      text: "😀 this!",
      extra: { entities: [{ type: "text_link", offset: 3, length: 4, url: "https://example.com" }] },
    });
    say({ extra: { location: { latitude: 1.5, longitude: 2 } } });
    say({ extra: { new_chat_title: "Not a message" } });
    const paragraph = { type: "paragraph", text: ["a ", { type: "bold", text: "b" }] };
    say({
      extra: { rich_message: { blocks: [paragraph, { type: "table", cells: [[{ text: "c" }, { text: "d" }]] }] } },
    });
    expect(await inbox()).toMatchObject([
      { attachments: [{ kind: "voice", bytes: 3 }] },
      { text: "😀 this (https://example.com)!" },
      { text: "[Location: 1.5, 2]" },
      { text: "a b\nc | d" },
    ]);
  });

  test("a file over 20 MB is refused with the limit", async () => {
    const { say, inbox, channel, signal } = await start();
    say({ files: [{ name: "big.zip", data: Buffer.alloc(21 * 2 ** 20) }] });
    await expect(channel.download((await inbox())[0].attachments[0], signal)).rejects.toThrow(/big.zip.*20 MB/);
  });
});

describe("sending", () => {
  test("a group that became a supergroup is followed, whether announced or found by a send", async () => {
    const { platform, host, send, inbox } = await start();
    platform.migrate("-5", "-1005");
    platform.migrate("-6", "-1006", { announce: false });
    expect(await inbox()).toEqual([]);
    await send({ chat: "-6" }, "hello");
    expect(host.moves).toEqual([
      ["-5", "-1005"],
      ["-6", "-1006"],
    ]);
    expect(platform.messages).toMatchObject([{ chat: "-1006" }]);
  });

  test("an answer quotes its question in a group, if that is still there", async () => {
    const { platform, say, send, group, dm } = await start();
    const { id } = say({ text: "?", chat: group });
    for (const replyTo of [id, `${id}+101`, "999@4242", "press-1"])
      await send({ chat: group, thread: "1" }, "!", { replyTo });
    await send(dm, "!", { replyTo: say({ text: "?" }).id });
    expect(platform.messages.map(({ replyTo }) => replyTo)).toEqual([id, id, undefined, undefined, undefined]);
  });

  test("refused markup is told apart, and the plain text goes", async () => {
    const { platform, send, dm } = await start();
    platform.failSends(1, { status: 400 });
    expect(await failureOf(send(dm, "**a** < b"))).toMatchObject({ failure: "markup" });
    await send(dm, "**a** < b", { asPlain: true });
    expect(platform.messages).toMatchObject([{ raw: { text: "a < b", link_preview_options: { is_disabled: true } } }]);
  });

  test("files go as their kind, or else as documents", async () => {
    const { platform, channel, dm, signal } = await start();
    const send = (kind, bytes) =>
      channel.sendFile(dm, { name: "報告 1;\n.x", kind, data: Buffer.alloc(bytes), key: "k" }, signal);
    for (const [kind, bytes] of [
      ["image", 1],
      ["voice", 1],
      ["image", 11 * 2 ** 20],
    ])
      await send(kind, bytes);
    expect(platform.messages.map(({ file }) => file.kind)).toEqual(["photo", "voice", "document"]);
    expect(platform.messages[2].file.name).toBe("報告 1__.x");
    await expect(send("file", 51 * 2 ** 20)).rejects.toThrow("50 MB");
  });

  test("the menu holds what Telegram allows", async () => {
    const { platform, channel, signal } = await start();
    const names = ["new", "daily-brief", "x".repeat(33), ...Array.from({ length: 120 }, (_, index) => `s${index}`)];
    await channel.setCommands(
      names.map((name) => ({ name, description: "😀".repeat(300) })),
      signal,
    );
    expect(platform.commands.slice(0, 3).map(({ command }) => command)).toEqual(["new", "daily_brief", "s0"]);
    expect(platform.commands).toHaveLength(100);
  });
});

test("the check reports privacy mode with its fix", async () => {
  const { channel, signal } = await start({ privacyMode: true });
  expect(await channel.check(signal)).toMatchObject([
    { text: expect.stringContaining("@limpet_test_bot") },
    { text: expect.stringContaining("Privacy mode"), fix: expect.stringContaining("/setprivacy") },
  ]);
});

test("a token that a server echoes is kept out of the error", async () => {
  const { platform, send, dm } = await start();
  platform.breakMethod("sendMessage", 502, `No route to /bot${platform.env.TELEGRAM_BOT_TOKEN}/`);
  expect((await failureOf(send(dm, "a"))).message).toBe("Telegram refused sendMessage: No route to /bot[token]/");
});

test("listening is noted once an hour, not for a message, and no longer once it has ended", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { platform, channel, host, signal } = await start();
  const set = vi.spyOn(host.state, "set");
  const next = (event) => new Promise((resolve) => Object.assign(host, { [event]: resolve }));
  const connected = next("connected");
  const failure = failureOf(channel.listen(signal));
  await connected;
  const received = next("receive");
  platform.say({ text: "hello" });
  await received;
  expect(set).toHaveBeenCalledTimes(1);
  vi.advanceTimersByTime(2 * 3_600_000);
  expect(set).toHaveBeenCalledTimes(3);
  platform.close();
  await failure;
  vi.advanceTimersByTime(2 * 3_600_000);
  expect(set).toHaveBeenCalledTimes(3);
});
