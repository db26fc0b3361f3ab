import { type APIAttachment, type APIEmbed, type APIMessage, type APIPoll, MessageFlags } from "discord.js";
import { kindOf, linesOf, linkText } from "../content.ts";
import type { Attachment } from "../contract.ts";

/** `url` is signed and expires; the rest finds a fresh one. */
export interface AttachmentRef {
  url: string;
  chat: string;
  message: string;
  id?: string;
}

interface Media {
  proxy_url?: string;
  content_type?: string | null;
  attachment_id?: string;
}

/** The fields, of all kinds of component, that a reader sees. */
interface Component {
  content?: string;
  label?: string;
  url?: string;
  placeholder?: string;
  description?: string | null;
  media?: Media;
  file?: Media;
  components?: object[];
  items?: object[];
  options?: object[];
  accessory?: object;
}

/** The message, and what it forwards. */
const partsOf = (message: APIMessage) => [
  message,
  ...(message.message_snapshots ?? []).map((snapshot) => snapshot.message),
];

export const filesIn = (message: APIMessage): APIAttachment[] =>
  partsOf(message).flatMap(({ attachments = [] }) => attachments);

function flatten(component: Component): Component[] {
  const { components = [], items = [], options = [], accessory } = component;
  return [component, ...[...components, ...items, ...options, ...(accessory ? [accessory] : [])].flatMap(flatten)];
}

const embedsOf = (message: APIMessage): APIEmbed[] => partsOf(message).flatMap(({ embeds = [] }) => embeds);
const componentsOf = (message: APIMessage): Component[] =>
  [...partsOf(message), ...embedsOf(message)].flatMap(({ components }) => flatten({ components }));

function describePoll({ question, answers, results }: APIPoll): string {
  const options = answers.map(({ answer_id, poll_media: { text, emoji } }) => {
    const votes = results?.answer_counts.find(({ id }) => id === answer_id)?.count;
    return `${text ?? emoji?.name}${votes ? ` (votes: ${votes})` : ""}`;
  });
  return `[Poll: ${question.text} ${options.join(" / ")}]`;
}

/** What people wrote, with mentions still as ids. */
export const writtenIn = (message: APIMessage): string =>
  linesOf(
    ...partsOf(message).flatMap(({ content, sticker_items = [] }) => [
      content,
      ...sticker_items.map(({ name }) => `[sticker: ${name}]`),
    ]),
    message.poll && describePoll(message.poll),
  );

/** The words of embeds and components, which apps and web pages wrote. */
export const embeddedIn = (message: APIMessage): string =>
  linesOf(
    ...embedsOf(message).flatMap(({ author, title, url, description, fields = [], footer }) => [
      author?.name,
      title && linkText(title, url),
      description,
      ...fields.map(({ name, value }) => `${name}: ${value}`),
      footer?.text,
    ]),
    ...componentsOf(message).flatMap(({ content, label, url, placeholder, description }) => [
      content,
      linkText(label, url),
      placeholder,
      description,
    ]),
  );

const refOf = (message: APIMessage, url: string, id?: string): string =>
  JSON.stringify({ url, chat: message.channel_id, message: message.id, id } satisfies AttachmentRef);

export const attachmentsOf = (message: APIMessage): Attachment[] =>
  partsOf(message).flatMap(({ attachments = [], flags = 0 }) =>
    attachments.map(({ id, url, filename, content_type: mime, size }) => ({
      kind: flags & MessageFlags.IsVoiceMessage ? "voice" : kindOf(mime),
      name: filename,
      mime,
      bytes: size,
      ref: refOf(message, url, id),
    })),
  );

/** The pictures and files of embeds and components. Only Discord's copy is fetched, never the address that an app gave. */
export function embeddedFiles(message: APIMessage): Attachment[] {
  const attached = filesIn(message);
  const media: (Media | undefined)[] = [
    ...embedsOf(message).map(({ type, image, thumbnail }) => image ?? (type === "image" ? thumbnail : undefined)),
    ...componentsOf(message).map(({ media, file }) => media ?? file),
  ];
  return media.flatMap(({ proxy_url: url, content_type, attachment_id } = {}) => {
    if (!url || attached.some(({ id }) => id === attachment_id)) return [];
    const name = new URL(url).pathname.split("/").at(-1) || "picture";
    return { kind: kindOf(content_type ?? "image/png"), name, ref: refOf(message, url, attachment_id) };
  });
}
