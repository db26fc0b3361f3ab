import { isUtf8 } from "node:buffer";
import { unlessAborted, withDeadline } from "../base/abort.ts";
import { UserError } from "../base/errors.ts";
import { readInWorker } from "../base/workers.ts";

const PDF_SECONDS = 60;
const utf8 = new TextDecoder();

/** The text of a PDF or of a UTF-8 file. Anything else is a `UserError` that mentions `name`. */
export async function documentText(data: Buffer, name: string, signal = new AbortController().signal): Promise<string> {
  if (isPdf(data)) return pdfTextApart(data, name, signal);
  assertText(data, name);
  return utf8.decode(data).replace(/\r\n?/g, "\n");
}

export const isPdf = (data: Buffer): boolean => data.toString("latin1", 0, 5) === "%PDF-";

export function assertText(data: Buffer, name: string): void {
  if (!isUtf8(data) || data.includes(0)) throw new UserError(`${name} is not UTF-8 text (${data.length} bytes).`);
}

function pdfTextApart(data: Buffer, name: string, parent: AbortSignal): Promise<string> {
  const overdue = () => new UserError(`${name} could not be read within ${PDF_SECONDS} seconds.`);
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
