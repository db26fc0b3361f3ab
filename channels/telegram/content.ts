import type { Message, MessageEntity, Poll } from "grammy/types";
import { kindOf, linesOf, linkText } from "../content.ts";
import type { Attachment } from "../contract.ts";

/** A message, or what a reply from another chat shows of one. A rich block names its media the same way. */
type Shown = Partial<Message>;

const tick = (isDone: unknown): string => (isDone ? "[x]" : "[ ]");

/** What a message says in words, whatever its kind. */
export function textOf(message: Shown): string {
  const { text, caption = "", entities, caption_entities, reply_markup } = message;
  const links = reply_markup?.inline_keyboard
    .flat()
    .map((button) => "url" in button && linkText(button.text, button.url));
  return linesOf(withLinkTargets(text ?? caption, entities ?? caption_entities), describe(message), ...(links ?? []));
}

function describe(message: Shown): string {
  const { rich_message, sticker, venue, location, contact, poll, checklist, dice, game, invoice } = message;
  const at = location ?? venue?.location;
  const position = at && `${at.latitude}, ${at.longitude}`;
  if (rich_message) return richText(rich_message).trim();
  if (sticker) return `[Sticker ${sticker.emoji ?? ""}]`;
  if (venue) return `[Place: ${venue.title}, ${venue.address}, ${position}]`;
  if (position) return `[Location: ${position}]`;
  if (contact) return `[Contact: ${[contact.first_name, contact.last_name].join(" ").trim()}, ${contact.phone_number}]`;
  if (poll) return describePoll(poll);
  if (checklist) {
    const tasks = checklist.tasks.map(
      ({ text, text_entities, completion_date, completed_by_user }) =>
        `${tick(completion_date || completed_by_user)} ${withLinkTargets(text, text_entities)}`,
    );
    return linesOf(`[Checklist: ${checklist.title}]`, ...tasks);
  }
  if (dice) return `[Dice ${dice.emoji}: ${dice.value}]`;
  if (game) return linesOf(`[Game: ${game.title}]`, game.description, game.text);
  if (invoice) return linesOf(`[Invoice: ${invoice.title}]`, invoice.description);
  const giveaway = message.giveaway ?? message.giveaway_winners;
  if (giveaway) return linesOf("[Giveaway]", giveaway.prize_description);
  if (message.paid_media) return "[Paid media]";
  return message.story ? "[A story, which bots cannot see]" : "";
}

function describePoll({ question, options, description, explanation }: Poll): string {
  const answers = options.map(({ text, voter_count }) => (voter_count ? `${text} (votes: ${voter_count})` : text));
  return linesOf(`[Poll: ${question} ${answers.join(" / ")}]`, description, explanation);
}

/** The text holds only a link's label. */
function withLinkTargets(text: string, entities: MessageEntity[] = []): string {
  return entities
    .filter((entity) => entity.type === "text_link")
    .map(({ offset, length, url }) => ({ end: offset + length, url }))
    .sort((a, b) => b.end - a.end)
    .reduce((result, { end, url }) => `${result.slice(0, end)} (${url})${result.slice(end)}`, text);
}

const RICH_KEYS = "summary text expression alternative_text button blocks items cells buttons caption credit".split(
  " ",
);

function richText(node: unknown, separator = ""): string {
  if (Array.isArray(node)) return node.map((part) => richText(part, separator && " | ")).join(separator);
  if (typeof node !== "object" || node === null) return typeof node === "string" ? node : "";
  const fields: Record<string, unknown> & Shown = { ...node };
  const parts = RICH_KEYS.map((key) => richText(fields[key], /^(blocks|items|cells|buttons)$/.test(key) ? "\n" : ""));
  const text = linkText(linesOf(describe({ location: fields.location }), ...parts), richText(fields.url));
  return [fields.label, fields.has_checkbox && tick(fields.is_checked), text].filter(Boolean).join(" ");
}

interface RemoteFile {
  file_id: string;
  file_name?: string;
  file_size?: number;
  mime_type?: string;
}

export function attachmentsOf(message: Shown): Attachment[] {
  const { photo, live_photo, voice, document, audio, video, video_note, animation } = message;
  const attach = (file: RemoteFile, kind: Attachment["kind"], name: string, mime?: string): Attachment[] => [
    { kind, name: file.file_name ?? name, mime: file.mime_type ?? mime, bytes: file.file_size, ref: file.file_id },
  ];
  const largestPhoto = (photo ?? live_photo?.photo)?.toSorted((a, b) => a.width - b.width).at(-1);
  const clip = video ?? video_note ?? animation;
  if (largestPhoto) return attach(largestPhoto, "image", "photo.jpg", "image/jpeg");
  if (voice) return attach(voice, "voice", "voice.ogg", "audio/ogg");
  if (audio) return attach(audio, "file", "audio.mp3");
  if (document) return attach(document, kindOf(document.mime_type), "file");
  if (clip) return attach(clip, "file", "video.mp4", "video/mp4");
  const { rich_message, poll, paid_media } = message;
  const pollMedia = poll ? [poll, ...poll.options].map(({ media }) => media) : [];
  return [rich_message, ...pollMedia, ...(paid_media?.paid_media ?? [])].flatMap(nestedFiles);
}

function nestedFiles(block: object | undefined): Attachment[] {
  const { blocks = [], items = [], voice_note, ...media }: NestingBlock = { ...block };
  return [
    ...(block ? attachmentsOf({ ...media, voice: voice_note }) : []),
    ...[...blocks, ...items].flatMap(nestedFiles),
  ];
}

type NestingBlock = { blocks?: object[]; items?: object[]; voice_note?: Message["voice"] };
