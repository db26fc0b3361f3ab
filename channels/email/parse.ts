import { convert, type HtmlToTextOptions } from "html-to-text";
import { type ParsedMail, simpleParser } from "mailparser";
import { oneLine } from "../../src/base/text.ts";
import { kindOf } from "../content.ts";
import type { Attachment } from "../contract.ts";
import { saysMore, splitBody } from "./body.ts";
import { FORWARD_SUBJECT } from "./copies.ts";
import { recipientsOf } from "./sender.ts";
import { digestOf, isOwn } from "./threads.ts";

const MAX_HTML_CHARS = 1_000_000;
// A line this long may have been wrapped by the mail client.
const COMMAND = /^(?=\/[a-z][\w-]*(\s|$))(.{60,}\n(?!>|-- \n))*.*/i;
const SEAL = /(pkcs7|pgp)-signature$/;
const PAIRING_CODE = /^[A-Z2-9]{4}-[A-Z2-9]{4}(?= *(\n|$))/;
const LOOSE_PAIRING_CODE = /^[a-z\d]{4}[- ]?[a-z\d]{4}(?= *(\n|$))/i;

export interface Letter {
  id: string;
  /** Its ancestors, oldest first. */
  references: string[];
  subject: string;
  /** The commands, or the pairing code, that it starts with. */
  commands: string[];
  /** None if the commands have only a signature and the earlier mail below them. */
  text?: string;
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
    .filter(({ contentType }) => !SEAL.test(contentType))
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
  const forwarded = isForward && !history && !files.some(({ mime }) => mime === "message/rfc822");
  const { commands, rest } = forwarded ? { commands: [], rest: own } : takeCommands(own, heading, isKnown);
  const isUntitled = own.startsWith(heading) || commands.includes(oneLine(heading));
  // A picture within the text may be a signature's logo.
  const hasFile = mail.attachments.some((file) => !SEAL.test(file.contentType) && !(file.related && rest));
  const hasMore =
    commands.length === 0 ||
    (isKnown && (hasFile || hasForward || isForward || saysMore(rest, mail.from?.value[0]?.name ?? "")));
  const words = isUntitled ? rest : `${heading}\n\n${rest}`.trim();
  return {
    id: idsIn(mail.messageId)[0] ?? `<${digestOf(source)}@limpet.invalid>`,
    references,
    subject,
    commands,
    text: hasMore ? words : undefined,
    forwarded,
    files,
  };
}

/** Each is taken by its line, since a signature must not become a command's arguments. */
function takeCommands(own: string, heading: string, isKnown: boolean): { commands: string[]; rest: string } {
  const leadOf = (text: string): string | undefined =>
    (COMMAND.exec(text) ?? (isKnown ? PAIRING_CODE : LOOSE_PAIRING_CODE).exec(text))?.[0];
  const commands: string[] = [];
  let rest = own.replace(/^(>.*\n+)+/, "");
  for (let lead = leadOf(rest); lead; lead = isKnown ? leadOf(rest) : undefined) {
    commands.push(oneLine(lead));
    rest = rest.slice(lead.length).trim();
  }
  const inSubject = leadOf(heading);
  if (commands.length === 0) return { commands: inSubject ? [oneLine(inSubject)] : [], rest: own };
  if (inSubject && isKnown && !own.startsWith(heading)) commands.unshift(oneLine(inSubject));
  return { commands, rest };
}
