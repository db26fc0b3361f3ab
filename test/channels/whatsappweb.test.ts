import { readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { PNG } from "../support/model.ts";
import { hiddenJid, numberJid, startWhatsAppWeb } from "../support/platforms/whatsappweb.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { carryingFiles, openOn } from "./shared-cases.ts";

channelContract(startWhatsAppWeb, {
  badCredentials: { WHATSAPPWEB_SESSION: "link2" },
  skip: {
    "sending works without listening": "a second connection would take the device's messages",
    "a rate limit": "WhatsApp names no wait",
  },
});
carryingFiles(startWhatsAppWeb, 100);

const startOwn = () => startWhatsAppWeb({ isSpare: false });

describe("on the owner's own number", () => {
  test("only their chat with themselves is heard, and nothing of the others is kept", async () => {
    const { platform, host, listen, heard, send } = await openOn(startOwn);
    const { owner, guest, stranger, offer } = platform;
    await listen();
    const [id] = await send({ chat: owner.id }, "an answer");
    const secret = { conversation: "private" };
    for (const from of [guest, stranger]) platform.say({ text: "private", from });
    platform.say({ text: "private", chat: guest.id });
    offer({ remoteJid: "1203@g.us", participant: numberJid(owner), fromMe: true }, secret);
    offer({ remoteJid: "status@broadcast", participant: numberJid(owner), fromMe: true }, secret);
    offer({ remoteJid: `${owner.id}@lid`, fromMe: true }, secret);
    offer({ remoteJid: numberJid(owner), fromMe: false }, secret);
    offer({ remoteJid: numberJid(owner), fromMe: true, id }, { conversation: "an answer" });
    offer({ remoteJid: numberJid(owner), fromMe: true }, { conversation: "by number" });
    platform.say({ text: "by hidden address", replyTo: id });
    expect((await heard("hidden")).replyTo).toMatchObject({ id, fromBot: true });
    expect(host.received).toMatchObject(Array(2).fill({ chat: owner.id, sender: { id: owner.id }, direct: true }));
    expect([host.logged, host.warnings, platform.messages[0].text]).toEqual([[], [], "Limpet\nan answer"]);
  });

  test("nothing is sent to others in their name", async () => {
    const { platform, listen, send } = await openOn(startOwn);
    await listen();
    expect(await failureOf(send({ chat: platform.guest.id }, "hi"))).toMatchObject({ failure: "permanent" });
    expect(platform.messages).toEqual([]);
  });
});

test("a hidden address is its number where that is known, and never passes for one", async () => {
  const { platform, host, listen, heard } = await openOn(startWhatsAppWeb);
  const { owner, offer } = platform;
  platform.numbers[hiddenJid(owner)] = `${owner.id}:0@s.whatsapp.net`;
  await listen();
  offer({ remoteJid: hiddenJid(owner) }, { conversation: "known" });
  offer({ remoteJid: `${owner.id}@lid` }, { conversation: "same digits" });
  await heard("same digits");
  expect(host.received.map(({ sender }) => sender.id)).toEqual([owner.id, `${owner.id}@lid`]);
});

test("a quote that comes without its message says so", async () => {
  const { platform, listen, heard } = await openOn(startWhatsAppWeb);
  await listen();
  const extendedTextMessage = { text: "why?", contextInfo: { stanzaId: "A" } };
  platform.offer({ remoteJid: numberJid(platform.owner) }, { extendedTextMessage });
  expect((await heard("why?")).replyTo).toMatchObject({ id: "A", text: expect.stringContaining("cannot be read") });
});

test("edits, places, contacts, polls and stickers are read, and reactions are not", async () => {
  const { platform, host, listen, heard } = await openOn(startWhatsAppWeb);
  await listen();
  for (const body of [
    { reactionMessage: { text: "👍" }, messageContextInfo: {} },
    undefined,
    { editedMessage: { message: { protocolMessage: { key: { id: "A" }, editedMessage: { conversation: "fixed" } } } } },
    { ephemeralMessage: { message: { locationMessage: { degreesLatitude: 0, degreesLongitude: 9.5 } } } },
    { contactMessage: { displayName: "Bo", vcard: "BEGIN:VCARD\nitem1.TEL;waid=1:+1 555\nEND:VCARD" } },
    { pollCreationMessageV3: { name: "Lunch?", options: [{ optionName: "Ramen" }, { optionName: "Salad" }] } },
    { stickerMessage: {} },
  ])
    platform.offer({ remoteJid: numberJid(platform.owner) }, body);
  await heard("sticker");
  expect(host.received).toMatchObject([
    { text: "fixed", editOf: "A" },
    { text: "[Location: 0, 9.5]" },
    { text: "[Contact: Bo, +1 555]" },
    { text: "[Poll: Lunch?, Ramen, Salad]" },
    {},
  ]);
});

test("a file that was changed on its way is refused", async () => {
  const { platform, channel, listen, heard, signal } = await openOn(startWhatsAppWeb);
  await listen();
  platform.say({ text: "look", files: [{ name: "a.png", mime: "image/png", data: PNG }] });
  platform.files.get("GET /v/0")[0] ^= 1;
  const body = await channel.download((await heard("look")).attachments[0], signal);
  expect((await failureOf(buffer(body))).message).toContain("damaged");
});

test("without a connection a message waits, and none is opened for it", async () => {
  const { platform, send } = await openOn(startWhatsAppWeb);
  expect(await failureOf(send({ chat: platform.owner.id }, "hi"))).toMatchObject({ failure: "transient" });
  expect(platform.isConnected()).toBe(false);
});

test("a device that the phone has unlinked is fatal, and a later check says so", async () => {
  const { platform, channel, host, signal } = await openOn(startWhatsAppWeb);
  platform.failure = 401;
  expect(await failureOf(channel.listen(signal))).toMatchObject({ failure: "fatal" });
  const findings = await (await openChannel(platform, { host })).channel.check(signal);
  expect(findings).toMatchObject([{ ok: false, text: expect.stringContaining("unlinked") }]);
});

test("a link that fails leaves the old one, and one that works replaces it", async () => {
  const { platform, manifest, host, signal } = await openOn(startWhatsAppWeb);
  const link = (show) => manifest.scan(platform.settings, { ...host, show, choose: async () => "spare" }, signal);
  const sessions = () => readdirSync(host.folder()).filter((name) => name.startsWith("session"));
  expect((await failureOf(link(platform.dropConnections))).message).toContain("not linked");
  expect(sessions()).toEqual(["session-link1"]);
  const { credentials, owner } = await link(platform.scan);
  expect([sessions(), owner]).toEqual([[`session-${credentials.session}`], undefined]);
  const { channel } = await openChannel(platform, { host, env: { WHATSAPPWEB_SESSION: credentials.session } });
  expect(await channel.check(signal)).toMatchObject([{ ok: true, text: expect.stringContaining("spare") }]);
});
