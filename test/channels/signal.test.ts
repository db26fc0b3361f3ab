import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { renderStyled } from "../../channels/signal/format.ts";
import { readSignalText, startSignal } from "../support/platforms/signal.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { channelContract, failureOf, openChannel, recordingHost } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";

channelContract(startSignal, { badCredentials: { SIGNAL_ACCOUNT: "+15550999" } });

describe("formatting", () => {
  markdownProperties(
    renderStyled,
    (markup) => readSignalText(JSON.parse(markup)),
    (message) => readSignalText({ message }),
  );

  test("styles are ranges of UTF-16 code units", () => {
    const [{ markup }] = renderStyled("😀 **bold *both*** `x*y` ~~gone~~ [site](https://example.com)");
    expect(JSON.parse(markup)).toEqual({
      message: "😀 bold both x*y gone site (https://example.com)",
      textStyle: ["8:4:ITALIC", "3:9:BOLD", "13:3:MONOSPACE", "17:4:STRIKETHROUGH"],
    });
  });
});

async function start(options = undefined) {
  const platform = await startSignal(options);
  onTestFinished(() => platform.close());
  return openChannel(platform);
}

test("while nothing can be stored it stays unsubscribed, and then takes every message in order", async () => {
  const { platform, host, listen, heard } = await start();
  await listen();
  host.full = true;
  for (const text of ["1", "2", "3"]) platform.say({ text });
  await expect.poll(() => platform.isConnected()).toBe(false);
  platform.say({ text: "4" });
  const tries = host.rejected.length;
  await expect.poll(() => host.rejected.length).toBeGreaterThan(tries + 3);
  expect(host.connections).toBe(1);
  host.full = false;
  await heard("4");
  expect(host.received.map(({ text }) => text)).toEqual(["1", "2", "3", "4"]);
});

test("a message that is on its way at shutdown is still stored", async () => {
  const { platform, host, listen, stop } = await start();
  await listen();
  const stopped = stop();
  platform.say({ text: "just in time" });
  await stopped;
  expect(host.received).toMatchObject([{ text: "just in time" }]);
});

test("a daemon that is not in manual mode works, with a warning", async () => {
  const { platform, host, listen, heard } = await start({ manual: false });
  await listen();
  platform.say({ text: "hello" });
  await heard("hello");
  expect(host.warnings[0]).toContain("--receive-mode=manual");
});

test("a person goes by their number where the settings list it, with or without the plus", async () => {
  const { platform } = await start();
  const { owner, guest, stranger } = platform;
  const { listen, heard, send } = await openChannel(platform, {
    host: recordingHost([owner.number, guest.number.slice(1)]),
  });
  await listen();
  for (const [from, id] of [
    [owner, owner.number],
    [guest, guest.number.slice(1)],
    [{ ...stranger, number: null }, stranger.id],
  ]) {
    platform.say({ text: from.name, from });
    expect(await heard(from.name)).toMatchObject({ chat: id, sender: { id } });
    await send({ chat: id }, "hello");
  }
  expect(platform.messages.map(({ chat }) => chat)).toEqual([owner.id, guest.id, stranger.id]);
});

test("in a group, other mentions are spelt out, commands are addressed, and the answer quotes the question", async () => {
  const { platform, listen, heard, send } = await start();
  await listen();
  const mentions = [{ number: platform.guest.number, uuid: platform.guest.id, start: 7, length: 1 }];
  platform.say({ text: "😀 ask \ufffc now", chat: platform.group, data: { mentions } });
  const { id } = platform.say({ text: "/status", chat: platform.group });
  expect(await heard("ask")).toMatchObject({ text: `😀 ask @${platform.guest.number} now`, addressed: false });
  expect(await heard("/status")).toMatchObject({ id, addressed: true });
  for (const text of ["/3d-print it", "/翻译"]) {
    platform.say({ text, chat: platform.group });
    expect(await heard(text)).toMatchObject({ addressed: true });
  }
  await send({ chat: platform.group }, "fine", { replyTo: id });
  expect(platform.messages).toMatchObject([{ replyTo: id }]);
});

test("edits, pictures and voice notes arrive, and receipts and reactions do not", async () => {
  const { platform, channel, host, listen, heard, signal } = await start();
  await listen();
  const source = { sourceUuid: platform.owner.id, sourceNumber: null, timestamp: 5 };
  platform.push({ ...source, receiptMessage: { isRead: true } });
  platform.push({ ...source, dataMessage: { message: null, reaction: { emoji: "👍" } } });
  platform.push(source, { exception: { message: "Untrusted identity" } });
  const data = Buffer.alloc(3_000_000, 7);
  const { id } = platform.say({
    files: [
      { mime: "audio/aac", data },
      { mime: "image/jpeg", data },
    ],
  });
  platform.push({
    ...source,
    editMessage: { targetSentTimestamp: Number.parseInt(id, 10), dataMessage: { message: "better" } },
  });
  expect((await heard("better")).editOf).toBe(id);
  expect(host.received).toMatchObject([{ attachments: [{ kind: "voice" }, { kind: "image" }] }, {}]);
  expect((await buffer(await channel.download(host.received[0].attachments[0], signal))).equals(data)).toBe(true);
  expect(host.warnings).toEqual([expect.stringContaining("Untrusted identity")]);
});

test("a send fails only if it reached nobody", async () => {
  const { platform, send } = await start();
  platform.failSends(1, { results: [{ type: "NETWORK_FAILURE" }, { type: "SUCCESS" }] });
  expect(await send({ chat: platform.group }, "most got it")).toHaveLength(1);
  platform.failSends(1, { results: [{ type: "IDENTITY_FAILURE" }] });
  const error = await failureOf(send({ chat: platform.owner.id }, "new phone"));
  expect(error).toMatchObject({ failure: "permanent", message: expect.stringContaining("signal-cli trust") });
});

test("a file's name stays a name, and a file past the limit is refused", async () => {
  const { platform, channel, signal } = await start();
  const sendFile = (name, data) =>
    channel.sendFile({ chat: platform.owner.id }, { name, kind: "file", data, key: "k" }, signal);
  await sendFile("a;base64,b=報告 1.pdf", Buffer.from("x"));
  expect(platform.messages[0].file.name).toBe("a;base64,b=報告 1.pdf");
  expect(await failureOf(sendFile("big.zip", Buffer.alloc(15 * 2 ** 20)))).toMatchObject({ failure: "permanent" });
});

test("the check faults a TCP port and a missing socket", async () => {
  const { platform, signal } = await start();
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .pipe(connect(platform.env.SIGNAL_SOCKET))
      .pipe(socket),
  );
  onTestFinished(() => void server.close());
  const check = async (SIGNAL_SOCKET) =>
    (await openChannel(platform, { env: { SIGNAL_SOCKET } })).channel.check(signal);
  expect(await check(`127.0.0.1:${await listenOnLoopback(server)}`)).toMatchObject([
    { ok: true },
    { ok: false, text: expect.stringContaining("no authentication") },
  ]);
  expect(await check(`${platform.env.SIGNAL_SOCKET}2`)).toMatchObject([
    { ok: false, text: expect.stringContaining("ENOENT"), fix: expect.stringContaining("daemon --socket") },
  ]);
});

test("contacts, polls, a link's preview and the picture replied to are read", async () => {
  const platform = await startSignal();
  onTestFinished(() => platform.close());
  const { host, listen, heard } = await openChannel(platform);
  await listen();
  const contact = { name: { given: "Bo", family: "Li" }, phone: [{ value: "+15550111" }, { value: "+15550112" }] };
  const thumbnail = { id: "t.jpg", contentType: "image/jpeg", filename: null };
  const attachments = [{ thumbnail }, { contentType: "application/pdf", filename: "bill.pdf" }];
  platform.say({ data: { contacts: [contact] } });
  platform.say({ data: { pollCreate: { question: "Lunch?", options: ["Rice", "Soup"] } } });
  platform.say({ text: "see", data: { previews: [{ url: "https://example.com", title: "Pay me", description: "" }] } });
  platform.say({ text: "what?", data: { quote: { id: 1, authorUuid: platform.guest.id, text: null, attachments } } });
  await heard("what?");
  expect(host.received).toMatchObject([
    { text: "[Contact: Bo Li, +15550111, +15550112]" },
    { text: "[Poll: Lunch?, Rice, Soup]" },
    { text: "see", embedded: { text: "Pay me\nhttps://example.com" } },
    { attachments: [], replyTo: { text: "[File: bill.pdf]", attachments: [{ kind: "image", ref: "t.jpg" }] } },
  ]);
});
