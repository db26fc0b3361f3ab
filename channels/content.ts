import { oneLine } from "../src/base/text.ts";
import type { Attachment, Quote } from "./contract.ts";

/** What a message holds, or one part of a message that mixes text and pictures. */
export interface Content<Media = Attachment> {
  text: string;
  media: Media[];
}

export const textContent = (text = ""): Content<never> => ({ text, media: [] });
export const mediaContent = <Media>(media: Media): Content<Media> => ({ text: "", media: [media] });
export const unreadable = (type = "unknown"): Content<never> =>
  textContent(`[A message of type ${type}, which cannot be read here]`);

/** Stands for a quoted message that cannot be had, so that the model does not guess what the reply is about. */
export const unseenQuote = (id: string, fromBot = false): Quote => ({
  id,
  text: "[An earlier message, which cannot be read here]",
  fromBot,
  isUnseen: true,
});

export const joinContents = <Media>(parts: Content<Media>[], gap = ""): Content<Media> => ({
  text: parts.map(({ text }) => text).join(gap),
  media: parts.flatMap(({ media }) => media),
});

/** Those of the parts that are there, a line each. */
export const linesOf = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join("\n");

/** A link as a reader would copy it. */
export const linkText = (label?: string, url?: string): string =>
  label && url && label !== url ? `${label} (${url})` : label || url || "";

/** In a group, that calls the bot. A skill's name may have hyphens, and be in any script. */
export const startsAsCommand = (text: string): boolean => /^[/／][\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*(\s|$)/u.test(text);

/** Words of the writer's that may stand below their signature. */
export const POSTSCRIPT = /^(p\.?s\b|追伸)/im;

/** Counts in code points, so that none is cut in two. */
export const firstChars = (text: string, count: number): string => [...text].slice(0, count).join("");

/** The start of a message, for a notification or a list of chats. */
export const previewOf = (plain: string): string => firstChars(oneLine(plain), 30);

/** One line for a location, a contact or the like, with those of its details that are there. */
export const itemLine = (kind: string, ...details: (string | number | null | undefined)[]): string =>
  `[${kind}: ${details.filter((detail) => detail || detail === 0).join(", ")}]`;

/** Only these formats count as images, since models read no others. */
export const kindOf = (mime = ""): Attachment["kind"] => (/^image\/(png|jpeg|webp|gif)$/.test(mime) ? "image" : "file");

export const mimeOf = async (name: string): Promise<string> =>
  (await import("nodemailer/lib/mime-funcs")).detectMimeType(name);
