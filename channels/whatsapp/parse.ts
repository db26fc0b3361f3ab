import type { Attachment, Inbound, Person } from "../contract.ts";
import { kindOf } from "../media.ts";
import type { GraphError } from "./graph.ts";

interface Media {
  id: string;
  mime_type?: string;
  filename?: string;
  caption?: string;
  voice?: boolean;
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
  location?: { latitude: number; longitude: number; name?: string };
  contacts?: { name?: { formatted_name?: string }; phones?: { phone?: string }[] }[];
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

function textOf({ type, text, button, location, contacts }: Message): string {
  if (location)
    return `[Location: ${[location.name, location.latitude, location.longitude].filter((part) => part !== undefined).join(", ")}]`;
  if (contacts)
    return contacts
      .map(({ name, phones }) => `[Contact: ${name?.formatted_name}, ${phones?.[0]?.phone ?? "no number"}]`)
      .join("\n");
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
    replyTo: context?.id
      ? { id: context.id, text: "", fromBot: context.from === metadata.display_phone_number }
      : undefined,
    forwarded: Boolean(context?.forwarded || context?.frequently_forwarded),
    // Each picture of an album is a message.
    moreMayFollow: type === "image",
  };
}
