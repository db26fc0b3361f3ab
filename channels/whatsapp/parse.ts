import { itemLine, kindOf, linesOf, unseenQuote } from "../content.ts";
import type { Attachment, Inbound, Person } from "../contract.ts";
import type { GraphError } from "./graph.ts";

interface Media {
  id: string;
  mime_type?: string;
  filename?: string;
  caption?: string;
  voice?: boolean;
}

interface Contact {
  name?: { formatted_name?: string };
  org?: { company?: string; title?: string };
  birthday?: string;
  phones?: { phone?: string }[];
  emails?: { email?: string }[];
  urls?: { url?: string }[];
  addresses?: { street?: string; zip?: string; city?: string; country?: string }[];
}

export interface Message extends Partial<Record<"image" | "audio" | "video" | "document", Media>> {
  id: string;
  /** The phone number, which someone with a username may hide. */
  from?: string;
  from_user_id?: string;
  group_id?: string;
  timestamp: string;
  type: string;
  text?: { body: string };
  button?: { text: string };
  location?: { latitude: number; longitude: number; name?: string; address?: string; url?: string };
  contacts?: Contact[];
  context?: { id?: string; from?: string; forwarded?: boolean; frequently_forwarded?: boolean };
}

export interface Status {
  id: string;
  status: string;
  biz_opaque_callback_data?: string;
  errors?: GraphError[];
}

export interface Change {
  metadata: { phone_number_id: string; display_phone_number: string };
  contacts?: { wa_id?: string; user_id?: string; profile?: { name?: string } }[];
  messages?: Message[];
  statuses?: Status[];
}

const contactLine = ({ name, org, birthday, phones = [], emails = [], urls = [], addresses = [] }: Contact): string =>
  itemLine(
    "Contact",
    name?.formatted_name,
    org?.title,
    org?.company,
    ...phones.map(({ phone }) => phone),
    ...emails.map(({ email }) => email),
    ...urls.map(({ url }) => url),
    ...addresses.flatMap(({ street, zip, city, country }) => [street, zip, city, country]),
    birthday && `born ${birthday}`,
  );

function textOf({ type, text, button, location, contacts }: Message): string {
  if (location)
    return itemLine("Location", location.name, location.address, location.latitude, location.longitude, location.url);
  if (contacts) return linesOf(...contacts.map(contactLine));
  return (
    text?.body ??
    button?.text ??
    (type === "sticker" ? "[Sticker]" : "[A kind of message that WhatsApp does not pass on]")
  );
}

function attachmentOf({ id, mime_type = "", filename, voice }: Media, type: string): Attachment {
  const [mime = ""] = mime_type.split(";");
  return {
    kind: voice ? "voice" : kindOf(mime),
    name: filename ?? `${type}.${mime.split("/")[1] ?? "bin"}`,
    mime,
    ref: id,
  };
}

/** Nothing for reactions, WhatsApp's own notes, and groups. */
export function parseMessage(message: Message, senderId: string, { metadata, contacts }: Change): Inbound | undefined {
  const { id, type, from, from_user_id, context, timestamp } = message;
  if (message.group_id || /^(reaction|system|request_welcome)$/.test(type)) return undefined;
  const contact = contacts?.find(({ wa_id, user_id }) => (from ? wa_id === from : user_id === from_user_id));
  const sender: Person = { id: senderId, name: contact?.profile?.name ?? senderId };
  const media = message.image ?? message.audio ?? message.video ?? message.document;
  return {
    id,
    chat: senderId,
    direct: true,
    addressed: true,
    sender,
    text: media ? (media.caption ?? "") : textOf(message),
    sentAtMs: Number(timestamp) * 1000,
    attachments: media && [attachmentOf(media, type)],
    // WhatsApp names the quoted message, and leaves out its text.
    replyTo: context?.id ? unseenQuote(context.id, context.from === metadata.display_phone_number) : undefined,
    forwarded: Boolean(context?.forwarded || context?.frequently_forwarded),
    // Each picture of an album is a message.
    moreMayFollow: type === "image",
  };
}
