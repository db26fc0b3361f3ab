import type { Attachment, StructuredHeader } from "mailparser";
import { bodyOf, parseMail } from "../../channels/email/parse.ts";
import { messageOf } from "../base/errors.ts";
import { type Format, formatOf } from "./formats.ts";
import { heading, tidy } from "./layout.ts";
import { decodeText } from "./text.ts";

/** To `TextDecoder`, ASCII means windows-1252, which would misread the UTF-8 that often goes under that name. */
const charsetOf = (headers: Attachment["headers"]): string | undefined =>
  (headers.get("content-type") as StructuredHeader | undefined)?.params.charset?.replace(/^us-ascii$/i, "UTF-8");

/** Attachments are read too, since nothing else could get them out. */
export async function mailText(data: Buffer, parse: (data: Buffer, format: Format) => Promise<string>) {
  // An editor on Windows may have put a byte-order mark before the first header.
  const mail = await parseMail(data.subarray(data.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0));
  const { from, to, cc, subject, headerLines } = mail;
  const people = (lists: typeof to) =>
    [lists ?? []]
      .flat()
      .map(({ text }) => text)
      .join(", ");
  // As it was written, with the sender's zone.
  const date = headerLines.find(({ key }) => key === "date")?.line.replace(/^date:\s*/i, "");
  const fields = Object.entries({ From: people(from), To: people(to), Cc: people(cc), Date: date, Subject: subject });
  const parts = fields.flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  if (parts.length === 0) throw new Error("it has no mail headers");
  parts.push("", bodyOf(mail));
  for (const { filename = "unnamed", contentType, content, headers } of mail.attachments) {
    const format = contentType === "message/rfc822" ? "mail" : formatOf(content, filename);
    parts.push(heading(1, `Attachment: ${filename} (${contentType}, ${content.length} bytes)`));
    try {
      if (format) parts.push(await parse(content, format));
      else if (contentType.startsWith("text/")) parts.push(decodeText(content, filename, charsetOf(headers)));
    } catch (error) {
      parts.push(`(Its text cannot be read: ${messageOf(error)})`);
    }
  }
  return tidy(parts.join("\n").replaceAll("\r\n", "\n"));
}
