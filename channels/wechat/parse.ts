import { type Content, joinContents, linesOf, mediaContent, textContent, unreadable, unseenQuote } from "../content.ts";
import type { Attachment, Inbound, Quote } from "../contract.ts";

export const ITEM = { text: 1, image: 2, voice: 3, file: 4, video: 5 };
export const FROM_BOT = 2;

/** One too long for a number is a string. */
export type Id = string | number;

export interface Media {
  encrypt_query_param?: string;
  full_url?: string;
  /** In Base64. */
  aes_key?: string;
}

export interface Item {
  type?: number;
  msg_id?: Id;
  text_item?: { text?: string };
  /** `aeskey` is in hex, and wins over the media's. */
  image_item?: { media?: Media; aeskey?: string; mid_size?: number };
  voice_item?: { media?: Media; text?: string };
  file_item?: { media?: Media; file_name?: string; len?: string };
  video_item?: { media?: Media };
  /** Newer apps give only the id. */
  ref_msg?: { svr_id?: Id; title?: string; message_item?: Item };
}

export interface Message {
  message_id?: Id;
  from_user_id?: string;
  group_id?: string;
  create_time_ms?: number;
  message_type?: number;
  item_list?: Item[];
  context_token?: string;
}

const fileContent = (media: Media | undefined, file: Omit<Attachment, "ref">): Content =>
  media?.full_url || media?.encrypt_query_param
    ? mediaContent({ ...file, ref: JSON.stringify(media) })
    : unreadable(file.kind);

function contentOf({ type, text_item, image_item, voice_item, file_item, video_item }: Item): Content {
  if (type === ITEM.text) return textContent(text_item?.text);
  if (type === ITEM.image) {
    const { media, aeskey } = image_item ?? {};
    return fileContent({ ...media, ...(aeskey && { aes_key: btoa(aeskey) }) }, { kind: "image", name: "image.jpg" });
  }
  // The sound is SILK, which transcription services do not read.
  if (type === ITEM.voice)
    return textContent(voice_item?.text || "[A voice message that WeChat gave no transcript of]");
  if (type === ITEM.file) {
    const { media, file_name: name = "file", len } = file_item ?? {};
    return fileContent(media, { kind: "file", name, bytes: Number(len) || undefined });
  }
  if (type === ITEM.video)
    return fileContent(video_item?.media, { kind: "file", name: "video.mp4", mime: "video/mp4" });
  return unreadable(String(type));
}

function quoteOf({ svr_id, title, message_item }: NonNullable<Item["ref_msg"]>): Quote {
  const { text, media } = message_item?.type ? contentOf(message_item) : textContent();
  const id = String(svr_id || message_item?.msg_id || "");
  if (!title && !text && media.length === 0) return unseenQuote(id);
  return { id, text: linesOf(title, text), attachments: media, fromBot: false };
}

/** Nothing for the bot's own messages, and for groups, in which it cannot answer. */
export function parseMessage(message: Message): Inbound | undefined {
  const { from_user_id: from, item_list: items = [], create_time_ms = Date.now() } = message;
  if (!from || message.group_id || message.message_type === FROM_BOT || items.length === 0) return undefined;
  const { text, media } = joinContents(items.map(contentOf), "\n");
  const quoted = items.find(({ ref_msg }) => ref_msg)?.ref_msg;
  return {
    id: String(message.message_id || items.find(({ msg_id }) => msg_id)?.msg_id || create_time_ms),
    chat: from,
    direct: true,
    addressed: true,
    sender: { id: from, name: from },
    text: text.trim(),
    sentAtMs: create_time_ms,
    attachments: media,
    replyTo: quoted && quoteOf(quoted),
    // A file has no caption, so the words about it come next.
    moreMayFollow: media.length > 0,
  };
}
