import { createHash } from "node:crypto";
import { unlessAborted, withDeadline } from "../base/abort.ts";
import { UserError } from "../base/errors.ts";
import { isText } from "../base/files.ts";
import { readInWorker } from "../base/workers.ts";
import { say } from "./messages.ts";

const PDF_SECONDS = 60;
const PDFS_KEPT = 3;
/** By a digest of the file, oldest first, since a long PDF is read a page at a time. */
const pdfTexts = new Map<string, string>();

/** The text of a PDF or of a text file. Anything else is a `UserError` that mentions `name`. */
export async function documentText(
  data: Buffer,
  name: string,
  signal = new AbortController().signal,
  encoding?: string,
): Promise<string> {
  if (!isPdf(data)) return decode(data, name, encoding || "UTF-8").replace(/\r\n?/g, "\n");
  const digest = createHash("sha256").update(data).digest("base64");
  const text = pdfTexts.get(digest) ?? (await pdfTextApart(data, name, signal));
  pdfTexts.set(digest, text);
  for (const old of [...pdfTexts.keys()].slice(0, -PDFS_KEPT)) pdfTexts.delete(old);
  return text;
}

function decode(data: Buffer, name: string, encoding: string): string {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(data);
    if (!text.includes("\0")) return text;
  } catch (error) {
    if (error instanceof RangeError) throw new UserError(say.unknownEncoding({ encoding }));
  }
  throw new UserError(say.notText({ name, encoding, bytes: data.length }));
}

export const isPdf = (data: Buffer): boolean => data.toString("latin1", 0, 5) === "%PDF-";

export function assertText(data: Buffer, name: string): void {
  if (!isText(data)) throw new UserError(say.notUtf8({ name, bytes: data.length }));
}

function pdfTextApart(data: Buffer, name: string, parent: AbortSignal): Promise<string> {
  const overdue = () => new UserError(say.pdfTooSlow({ name, seconds: PDF_SECONDS }));
  return withDeadline(parent, PDF_SECONDS * 1000, overdue, (signal) =>
    unlessAborted(readInWorker("pdf-worker", { data, name }, signal), signal),
  );
}

const IMAGE_SIGNATURES = {
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

/** The type of an image that models accept, by its first bytes. */
export const imageType = (data: Buffer): string | undefined =>
  Object.entries(IMAGE_SIGNATURES).find(([, signature]) => signature.test(data.toString("latin1", 0, 12)))?.[0];
