import { convert } from "html-to-text";
import { type ParsedMail, simpleParser } from "mailparser";
import type { Attachment } from "../contract.ts";
import { kindOf } from "../media.ts";
import { splitBody } from "./body.ts";
import { digestOf, isOwn } from "./threads.ts";

const MAX_HTML_CHARS = 1_000_000;
const FORWARD_SUBJECT = /^(fwd?|wg|tr|rv|转发|転送) ?[:：]/i;
// A line this long may have been wrapped by the mail client.
const COMMAND = /^(?=\/[a-z][\w-]*(\s|$))(.{60,}\n(?!>))*.*/i;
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

// The parser converts HTML only where it is the whole mail, and not beside an attachment.
const bodyOf = ({ text, html }: ParsedMail): string =>
  text?.trim() || convert((html || "").slice(0, MAX_HTML_CHARS), { wordwrap: false, limits: { maxDepth: 100 } });

/** `isKnown` is false for a stranger, whose mail can only be a pairing code. */
export async function readLetter(source: Buffer, isKnown: boolean): Promise<Letter> {
  const mail = await parseMail(source);
  const idsIn = (header: string | string[] = []): string[] => String(header).match(/<[^\s<>]{1,250}>/g) ?? [];
  const parent = idsIn(mail.inReplyTo).slice(0, 1);
  const references = [...idsIn(mail.references).filter((id) => id !== parent[0]), ...parent];
  const subject = mail.subject?.trim() ?? "";
  const isForward = FORWARD_SUBJECT.test(subject);
  const isNew = references.length === 0 && !isForward;
  // The session already holds what was said in a thread with the assistant.
  const isFollowUp = references.some(isOwn) && !isForward;
  const answersBot = isFollowUp && isOwn(references.at(-1) ?? "");
  const { own, history } = splitBody(bodyOf(mail), isNew ? "all" : answersBot ? "answered" : "none");

  const files = mail.attachments
    .filter(({ contentType }) => !/(pkcs7|pgp)-signature$/.test(contentType))
    .map(({ filename, contentType: mime, content: data }) => ({
      kind: kindOf(mime),
      name: filename ?? "attachment",
      mime,
      data,
    }));
  // As a file it counts as outside text, while the writer's own words above it do not.
  if (history && !isFollowUp)
    files.push({ kind: "file", name: "quoted.txt", mime: "text/plain", data: Buffer.from(history) });

  const heading = isNew ? subject : "";
  const order = [own.replace(/^(>.*\n+)+/, ""), heading]
    .map((text) => (COMMAND.exec(text) ?? (isKnown ? PAIRING_CODE : LOOSE_PAIRING_CODE).exec(text))?.[0])
    .find(Boolean);
  const words = own.startsWith(heading) ? own : `${heading}\n\n${own}`.trim();
  const forwarded = isForward && !history && !files.some(({ mime }) => mime === "message/rfc822");
  return {
    id: idsIn(mail.messageId)[0] ?? `<${digestOf(source)}@limpet.invalid>`,
    references,
    subject,
    // A signature without a separator must not become a command's arguments.
    text: order && !forwarded ? order.replace(/\s+/g, " ").trim() : words,
    forwarded,
    files,
  };
}
