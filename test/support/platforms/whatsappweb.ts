// WhatsApp as a linked device sees it through Baileys, for which baileys.mjs stands in.
import { createCipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../../../src/base/files.ts";
import { revive } from "./baileys.mjs";
import { demand, isImage, isOpen, startBase } from "./base.ts";
import { readWhatsAppText } from "./whatsapp.ts";

const LIBRARY = new URL("baileys.mjs", import.meta.url).href;
export const numberJid = ({ id }) => `${id}@s.whatsapp.net`;
export const hiddenJid = ({ id }) => `99${id}@lid`;

/** With `isSpare` false, the linked number is the owner's. */
export async function startWhatsAppWeb({ isSpare = true } = {}) {
  const [waiting, files] = [new Set(), new Map()];
  const tell = (socket, frame) => socket.send(JSON.stringify(frame));
  const upsert = (socket, message, type) =>
    tell(socket, { event: "messages.upsert", value: { messages: [message], type } });

  const platform = await startBase({
    name: "whatsappweb",
    personId: (number) => `1555010${number}`,
    route: ({ call }) => new Response(files.get(call), { status: files.has(call) ? 200 : 404 }),
    connect(socket, query) {
      if (!query.get("me")) return void tell(socket, { event: "connection.update", value: { qr: "2@ref,a,b,c" } });
      if (platform.failure) return void tell(socket, { failure: platform.failure });
      tell(socket, { event: "connection.update", value: { connection: "open" }, known: platform.numbers });
      for (const message of waiting) upsert(socket, message, "append");
      return (data) => {
        const { received, jid, content, messageId: id } = JSON.parse(data, revive);
        for (const message of waiting) if (message.key.id === received) waiting.delete(message);
        if (!content) return;
        demand(/^3EB0[\dA-F]{18}$/.test(id) && /@(s\.whatsapp\.net|g\.us|lid)$/.test(jid), "id or address");
        const { text, linkPreview, image, audio, document, fileName: name } = content;
        demand(!text || linkPreview === null, "a link would be fetched");
        const chat = jid.replace("@s.whatsapp.net", "");
        const fault = platform.nextFault(chat);
        const shown = text
          ? { text: readWhatsAppText(text) }
          : { text: "", file: { name, data: image ?? audio ?? document } };
        if (!fault) platform.messages.push({ id, chat, raw: content, ...shown });
        tell(socket, { ack: { id, error: fault && String(fault.status) } });
      };
    },
  });
  const self = isSpare ? platform.addPerson("Limpet") : platform.owner;
  const me = { id: `${self.id}:7@s.whatsapp.net`, lid: `99${self.id}:7@lid` };
  const sockets = () => [...platform.sockets].filter(isOpen);

  function mediaOf({ name, mime, data }, rest) {
    const [type, mediaKey, directPath] = [
      isImage({ mime }) ? "Image" : "Document",
      randomBytes(32),
      `/v/${files.size}`,
    ];
    const keys = Buffer.from(hkdfSync("sha256", mediaKey, "", `WhatsApp ${type} Keys`, 112));
    const cipher = createCipheriv("aes-256-cbc", keys.subarray(16, 48), keys.subarray(0, 16));
    const sealed = Buffer.concat([cipher.update(data), cipher.final()]);
    const mac = createHmac("sha256", keys.subarray(48, 80)).update(keys.subarray(0, 16)).update(sealed).digest();
    files.set(`GET ${directPath}`, Buffer.concat([sealed, mac.subarray(0, 10)]));
    const media = { directPath, mediaKey, mimetype: mime, fileLength: data.length, ...rest };
    return type === "Image"
      ? { imageMessage: media }
      : { documentWithCaptionMessage: { message: { documentMessage: { ...media, fileName: name } } } };
  }

  return Object.assign(platform, {
    env: { WHATSAPPWEB_SESSION: "link1" },
    group: isSpare ? "120363000000000001@g.us" : undefined,
    files,
    /** Numbers by hidden address, as the library has learned them. */
    numbers: {},
    /** The status with which WhatsApp turns a linked device away. */
    failure: undefined,
    isConnected: () => sockets().length > 0,
    install(root) {
      const entry = join(root, "extras/whatsappweb/index.mjs");
      if (!existsSync(entry)) writeWhole(entry, `export * from "${LIBRARY}";\n`);
    },
    furnish(root, folder = join(root, "channels/whatsappweb")) {
      platform.install(root);
      writeWhole(join(folder, "session-link1/creds.json"), JSON.stringify({ me }));
      if (isSpare) writeWhole(join(folder, "session-link1/spare"), "");
    },
    scan() {
      for (const socket of sockets()) {
        tell(socket, { event: "creds.update", value: { me } });
        tell(socket, { failure: 515 });
      }
    },
    /** Delivers a message as Baileys gives it. */
    offer(key, message, pushName = undefined) {
      const id = randomBytes(8).toString("hex").toUpperCase();
      const whole = { key: { id, ...key }, message, pushName, messageTimestamp: Math.floor(Date.now() / 1000) };
      waiting.add(whole);
      for (const socket of sockets()) upsert(socket, whole, "notify");
      return whole.key.id;
    },
    say({ text, from = platform.owner, chat = from.id, mention, replyTo, files: [file] = [], bot }) {
      const quoted = platform.messages.find(({ id }) => id === replyTo);
      const contextInfo = {
        mentionedJid: mention ? [hiddenJid(self)] : [],
        ...(quoted && {
          stanzaId: replyTo,
          participant: hiddenJid(self),
          quotedMessage: { conversation: quoted.text },
        }),
      };
      const words = mention ? `@99${self.id} ${text}` : text;
      const key =
        chat === platform.group
          ? { remoteJid: chat, participant: hiddenJid(from), participantAlt: numberJid(from) }
          : { remoteJid: hiddenJid({ id: chat }), remoteJidAlt: numberJid(from) };
      const body = file
        ? mediaOf(file, { caption: words, contextInfo })
        : { extendedTextMessage: { text: words, contextInfo } };
      // WhatsApp marks no bots, but the number's own messages come back from its phone.
      return { id: platform.offer({ ...key, fromMe: Boolean(bot) || from === self }, body, from.name), chat };
    },
  });
}
