import type { Message } from "grammy/types";
import type { Attachment } from "../contract.ts";
import { kindOf } from "../media.ts";

/** What a message says in words, whatever its kind. */
export function textOf(message: Message): string {
  const { text, caption, rich_message, sticker, venue, location, contact, poll } = message;
  const written = text ?? caption;
  if (written !== undefined) return withLinkTargets(written, message);
  if (rich_message) return richText(rich_message).trim();
  if (sticker) return `[Sticker ${sticker.emoji ?? ""}]`;
  if (venue) return `[Place: ${venue.title}, ${venue.address}]`;
  if (location) return `[Location: ${location.latitude}, ${location.longitude}]`;
  if (contact) return `[Contact: ${contact.first_name}, ${contact.phone_number}]`;
  if (poll) return `[Poll: ${poll.question} ${poll.options.map((option) => option.text).join(" / ")}]`;
  return "";
}

/** The text holds only a link's label. */
function withLinkTargets(text: string, { entities, caption_entities }: Message): string {
  return (entities ?? caption_entities ?? [])
    .filter((entity) => entity.type === "text_link")
    .map(({ offset, length, url }) => ({ end: offset + length, url }))
    .sort((a, b) => b.end - a.end)
    .reduce((result, { end, url }) => `${result.slice(0, end)} (${url})${result.slice(end)}`, text);
}

const RICH_KEYS = ["summary", "text", "expression", "alternative_text", "blocks", "items", "cells", "caption"];

function richText(node: unknown, separator = ""): string {
  if (Array.isArray(node)) return node.map((part) => richText(part, separator && " | ")).join(separator);
  if (typeof node !== "object" || node === null) return typeof node === "string" ? node : "";
  const fields: Record<string, unknown> = { ...node };
  const parts = RICH_KEYS.map((key) => richText(fields[key], /^(blocks|items|cells)$/.test(key) ? "\n" : ""));
  return parts.filter(Boolean).join("\n") + (fields.type === "url" ? ` (${fields.url})` : "");
}

interface RemoteFile {
  file_id: string;
  file_name?: string;
  file_size?: number;
  mime_type?: string;
}

export function attachmentsOf({ photo, voice, document, audio, video, video_note }: Message): Attachment[] {
  const attach = (file: RemoteFile, kind: Attachment["kind"], name: string, mime?: string): Attachment[] => [
    { kind, name: file.file_name ?? name, mime: file.mime_type ?? mime, bytes: file.file_size, ref: file.file_id },
  ];
  const largestPhoto = photo?.toSorted((a, b) => a.width - b.width).at(-1);
  const clip = video ?? video_note;
  if (largestPhoto) return attach(largestPhoto, "image", "photo.jpg", "image/jpeg");
  if (voice) return attach(voice, "voice", "voice.ogg", "audio/ogg");
  if (audio) return attach(audio, "file", "audio.mp3");
  if (clip) return attach(clip, "file", "video.mp4", "video/mp4");
  return document ? attach(document, kindOf(document.mime_type), "file") : [];
}
