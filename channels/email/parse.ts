import { convert, type HtmlToTextOptions } from "html-to-text";
import { type ParsedMail, simpleParser } from "mailparser";
import { oneLine } from "../../src/base/text.ts";
import { kindOf } from "../content.ts";
import type { Attachment } from "../contract.ts";
import { splitBody } from "./body.ts";
import { FORWARD_SUBJECT } from "./copies.ts";
import { recipientsOf } from "./sender.ts";
import { digestOf, isOwn } from "./threads.ts";

const MAX_HTML_CHARS = 1_000_000;
// A line this long may have been wrapped by the mail client.
const COMMAND = /^(?=\/[a-z][\w-]*(\s|$))(.{60,}\n(?!>|-- \n))*.*/i;
const PAIRING_CODE = /^[A-Z2-9]{4}-[A-Z2-9]{4}(?= *(\n|$))/;
const LOOSE_PAIRING_CODE = /^[a-z\d]{4}[- ]?[a-z\d]{4}(?= *(\n|$))/i;

export interface Letter {
  id: string;
  /** Its ancestors, oldest first. */
  references: string[];
  subject: string;
  text: string;
  /** All of the text may be someone else's. */
  forwarded: boolean;
  files: (Omit<Attachment, "ref"> & { data: Buffer })[];
}

export const parseMail = (source: Buffer): Promise<ParsedMail> =>
  simpleParser(source, {
    skipTextToHtml: true,
    keepCidLinks: true,
    ignoreEmbedded: true,
    maxHtmlLengthToParse: MAX_HTML_CHARS,
  });

const AS_TEXT: HtmlToTextOptions = {
  wordwrap: false,
  limits: { maxDepth: 100 },
  selectors: [
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...["td + td", "th + th", "th + td"].map((selector) => ({
      selector,
      format: "inlineSurround",
      options: { prefix: " | " },
    })),
  ],
};

/** The parser converts no HTML that stands beside an attachment, and runs a table's cells together. */
export function bodyOf({ text, html, headerLines }: ParsedMail): string {
  const isHtml = headerLines.some(({ line }) => /^content-type:\s*text\/html/i.test(line));
  return (!isHtml && text?.trim()) || convert((html || "").slice(0, MAX_HTML_CHARS), AS_TEXT);
}

/** `isKnown` is false for a stranger, whose mail can only be a pairing code. */
export async function readLetter(source: Buffer, isKnown: boolean): Promise<Letter> {
  const mail = await parseMail(source);
  const idsIn = (header: string | string[] = []): string[] => String(header).match(/<[^\s<>]{1,250}>/g) ?? [];
  const parent = idsIn(mail.inReplyTo).slice(0, 1);
  const references = [...idsIn(mail.references).filter((id) => id !== parent[0]), ...parent];
  const subject = mail.subject?.trim() ?? "";
  const isForward = FORWARD_SUBJECT.test(subject);
  const isNew = references.length === 0 && !isForward;
  const isFollowUp = references.some(isOwn) && !isForward;
  const answersBot = isFollowUp && isOwn(references.at(-1) ?? "");
  const { own, history, hasForward } = splitBody(bodyOf(mail), isNew ? "all" : answersBot ? "answered" : "none");

  const files = mail.attachments
    .filter(({ contentType }) => !/(pkcs7|pgp)-signature$/.test(contentType))
    .map(({ filename, contentType: mime, content: data }) => ({
      kind: kindOf(mime),
      name: filename ?? "attachment",
      mime,
      data,
    }));
  // The session holds what was said to the assistant in its thread, but not what others in the thread wrote.
  const hasOthers = recipientsOf(mail).length > 1;
  const isSeen = isFollowUp && !hasForward && (answersBot || !hasOthers);
  // As a file it counts as outside text, while the writer's own words above it do not.
  if (history && !isSeen)
    files.push({ kind: "file", name: "quoted.txt", mime: "text/plain", data: Buffer.from(history) });

  const heading = isNew ? subject : "";
  const commandOrCode = [own.replace(/^(>.*\n+)+/, ""), heading]
    .map((text) => (COMMAND.exec(text) ?? (isKnown ? PAIRING_CODE : LOOSE_PAIRING_CODE).exec(text))?.[0])
    .find(Boolean);
  const words = own.startsWith(heading) ? own : `${heading}\n\n${own}`.trim();
  const forwarded = isForward && !history && !files.some(({ mime }) => mime === "message/rfc822");
  return {
    id: idsIn(mail.messageId)[0] ?? `<${digestOf(source)}@limpet.invalid>`,
    references,
    subject,
    // A signature must not become a command's arguments.
    text: commandOrCode && !forwarded ? oneLine(commandOrCode) : words,
    forwarded,
    files,
  };
}
