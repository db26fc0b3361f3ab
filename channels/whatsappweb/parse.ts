import { type Content, itemLine, kindOf, linesOf, textContent, unreadable, unseenQuote } from "../content.ts";
import type { Inbound, Quote } from "../contract.ts";
import type { Account, Baileys, Body, Context, Media, Message } from "./baileys.ts";
import type { Locator } from "./files.ts";

type Jid = string | null | undefined;
type Reading = Content & { context?: Context | null };

/** Kinds that nobody wrote as a message. */
const UNSPOKEN =
  /^(messageContextInfo|call|(protocol|senderKeyDistribution|pollUpdate|keepInChat|pinInChat|album|placeholder|secretEncrypted)Message|.*(eaction|KeyDistribution)Message)$/;

/** `15550100:12@s.whatsapp.net` is device 12 of that number. */
export const userOf = (jid: Jid): string => jid?.split(/[:@]/)[0] ?? "";
export const jidOf = (chat: string): string => (chat.includes("@") ? chat : `${chat}@s.whatsapp.net`);
const isHidden = (jid: Jid): boolean => Boolean(jid?.endsWith("@lid"));
const isNumber = (jid: Jid): boolean => Boolean(jid?.endsWith("@s.whatsapp.net"));

/** What reading a message needs to know of the link. */
export interface Reader {
  account: Account;
  isSpare: boolean;
  unwrap: Baileys["normalizeMessageContent"];
  numberOf(hidden: string): Promise<Jid>;
  knows(id: string): boolean;
  wasSent(id: string): boolean;
}

function mediaOf(media: Media, type: Locator["type"]): Reading {
  const { directPath: path, mediaKey, mimetype, fileName, fileLength, caption, ptt, contextInfo: context } = media;
  if (!path || !mediaKey) return { ...textContent(linesOf(caption, unreadable(type).text)), context };
  const [mime = ""] = (mimetype ?? "").split(";");
  const ref = JSON.stringify({ type, path, key: Buffer.from(mediaKey).toString("base64") } satisfies Locator);
  const name = fileName || `${type.toLowerCase()}.${mime.split("/")[1] ?? "bin"}`;
  const bytes = Number(fileLength) || undefined;
  return { text: caption ?? "", media: [{ kind: ptt ? "voice" : kindOf(mime), name, mime, bytes, ref }], context };
}

function read(body: Body = {}): Reading | undefined {
  const { conversation, extendedTextMessage: rich, locationMessage: place, contactMessage } = body;
  if (conversation) return textContent(conversation);
  if (rich) return { ...textContent(rich.text ?? ""), context: rich.contextInfo };
  if (body.imageMessage) return mediaOf(body.imageMessage, "Image");
  if (body.videoMessage) return mediaOf(body.videoMessage, "Video");
  if (body.audioMessage) return mediaOf(body.audioMessage, "Audio");
  if (body.documentMessage) return mediaOf(body.documentMessage, "Document");
  if (place)
    return textContent(itemLine("Location", place.name, place.address, place.degreesLatitude, place.degreesLongitude));
  const poll = body.pollCreationMessage ?? body.pollCreationMessageV2 ?? body.pollCreationMessageV3;
  if (poll) {
    const options = poll.options?.map(({ optionName }) => optionName) ?? [];
    return { ...textContent(itemLine("Poll", poll.name, ...options)), context: poll.contextInfo };
  }
  const cards = contactMessage ? [contactMessage] : body.contactsArrayMessage?.contacts;
  if (cards) {
    const detailsOf = (vcard?: string | null) => vcard?.match(/(?<=^(item\d+\.)?(TEL|EMAIL)[^:\n]*:).+/gm) ?? [];
    return textContent(
      linesOf(...cards.map((card) => itemLine("Contact", card.displayName, ...detailsOf(card.vcard)))),
    );
  }
  const type = Object.entries(body).find(([name, value]) => value && !UNSPOKEN.test(name))?.[0];
  return type ? unreadable(type) : undefined;
}

/** A person goes by their number, unless it is hidden or they were paired while it was. */
async function idOf(jids: Jid[], { numberOf, knows }: Reader): Promise<string> {
  const hidden = `${userOf(jids.find(isHidden))}@lid`;
  if (knows(hidden)) return hidden;
  return userOf(jids.find(isNumber) ?? (await numberOf(hidden))) || hidden;
}

/** Nothing for a chat that is not Limpet's, before any of it is read. */
export async function parseMessage(message: Message, reader: Reader): Promise<Inbound | undefined> {
  const { account, isSpare, unwrap, wasSent } = reader;
  const { id, remoteJid, remoteJidAlt, participant, participantAlt, fromMe } = message.key;
  const isMe = (jid: Jid): boolean =>
    isHidden(jid) ? userOf(jid) === userOf(account.lid) : isNumber(jid) && userOf(jid) === userOf(account.id);
  const direct = isNumber(remoteJid) || isHidden(remoteJid);
  // Never by `remoteJidAlt`: on what the owner writes to others, that can be the owner's own address.
  const isForLimpet = isSpare ? !fromMe && (direct || remoteJid?.endsWith("@g.us")) : fromMe && isMe(remoteJid);
  if (!isForLimpet || !id || !remoteJid || wasSent(id)) return undefined;

  const body = unwrap(message.message);
  const edit = body?.protocolMessage?.editedMessage;
  const reading = read(edit ? unwrap(edit) : body);
  if (!reading) return undefined;
  const { text, media, context } = reading;
  const from = direct ? [remoteJid, remoteJidAlt] : [participant, participantAlt];
  const sender = isSpare ? await idOf(from, reader) : userOf(account.id);

  let replyTo: Quote | undefined;
  const quoted = read(unwrap(context?.quotedMessage));
  if (context?.stanzaId) {
    const fromBot = wasSent(context.stanzaId) || (isSpare && isMe(context.participant));
    // No `senderId`: the quoted words are whatever the sender's app says they were.
    replyTo = quoted
      ? { id: context.stanzaId, text: quoted.text, attachments: quoted.media, fromBot }
      : unseenQuote(context.stanzaId, fromBot);
  }
  const mentions = context?.mentionedJid?.filter(isMe).map((jid) => `@${userOf(jid)}`) ?? [];
  return {
    id,
    chat: direct ? sender : remoteJid,
    direct,
    addressed: direct || mentions.length > 0 || Boolean(replyTo?.fromBot),
    sender: { id: sender, name: message.pushName || sender },
    text: mentions.reduce((rest, mention) => rest.replaceAll(mention, ""), text).trim(),
    sentAtMs: Number(message.messageTimestamp) * 1000 || Date.now(),
    attachments: media,
    replyTo,
    forwarded: Boolean(context?.isForwarded),
    editOf: (edit && body?.protocolMessage?.key?.id) || undefined,
    // Each picture of an album is a message.
    moreMayFollow: Boolean(body?.imageMessage),
  };
}
