import { kindOf, linesOf, linkText } from "../content.ts";
import type { Attachment } from "../contract.ts";

export interface SlackFile {
  name?: string;
  mimetype?: string;
  subtype?: string;
  size?: number;
  url_private?: string;
}

/** Any block, element or legacy attachment. There are dozens of kinds, which name their words alike. */
export interface Block {
  type?: string;
  url?: string;
  name?: string;
  range?: string;
  user_id?: string;
  channel_id?: string;
  usergroup_id?: string;
  title_link?: string;
  title_url?: string;
  image_url?: string;
  files?: SlackFile[];
  [field: string]: unknown;
}

export interface Reader {
  botId: string;
  nameOf(personId: string): string;
}

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
/** The fields that a reader sees, in the order that they are drawn. */
const SHOWN = `pretext author_name hero_image title rich_text_title subtitle label text body description details output
  fields elements accessory blocks child_blocks block items rows tasks sources chart series segments data actions
  caption alt_text footer`.split(/\s+/);
const INLINE = /^rich_text_(section|quote|preformatted)$/;
const VERBATIM = /^(text|raw_text|plain_text|link|markdown)$/;

/** Reads Slack's markup for links and mentions. The mention of the bot is left out. */
export function readText(text: string, { botId, nameOf }: Reader): string {
  const expand = (target: string, label: string | undefined): string => {
    if (target.startsWith("@")) return `@${label ?? nameOf(target.slice(1))}`;
    if (target.startsWith("#")) return `#${label || target.slice(1)}`;
    if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
    // Slack makes links of addresses that were typed without a scheme.
    return label === target.replace(/^\w+:(\/\/)?/, "") ? label : linkText(label, target);
  };
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>( ?)/g, (_, target, label, space) =>
      target === `@${botId}` ? "" : expand(target, label) + space,
    )
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}

export function readBlocks(node: unknown, reader: Reader): string {
  const read = (part: unknown): string => readBlocks(part, reader);
  if (typeof node === "string") return readText(node, reader);
  // A list within a list is a table's row.
  if (Array.isArray(node))
    return linesOf(...node.map((row) => (Array.isArray(row) ? row.map(read).join(" | ") : read(row))));
  if (typeof node !== "object" || node === null) return typeof node === "number" ? String(node) : "";
  const block: Block = { ...node };
  const { type = "", text, elements, url, title_link, title_url, image_url } = block;
  if (type === "user") return readText(`<@${block.user_id}>`, reader);
  if (type === "channel") return `#${block.channel_id}`;
  if (type === "broadcast" || type === "usergroup") return `@${block.range ?? block.usergroup_id}`;
  if (type === "emoji") return `:${block.name}:`;
  if (VERBATIM.test(type)) return linkText(String(text ?? ""), url);
  if (INLINE.test(type) && Array.isArray(elements)) return elements.map(read).join("").trim();
  // A legacy field, or a point of a chart.
  if (!type && "value" in block)
    return [read(block.title ?? block.label), read(block.value)].filter(Boolean).join(": ");
  const words = linesOf(!type && block.name, ...SHOWN.map((key) => read(block[key]))) || read(block.fallback);
  return linkText(words, url ?? title_link ?? title_url ?? image_url);
}

/** A recorded voice clip may be labelled as video. */
export const attachmentsOf = (files: SlackFile[] = []): Attachment[] =>
  files.map(({ name = "file", mimetype: mime, subtype, size, url_private = "" }) => ({
    kind: subtype === "slack_audio" || mime?.startsWith("audio/") ? "voice" : kindOf(mime),
    name,
    mime,
    bytes: size,
    ref: url_private,
  }));
