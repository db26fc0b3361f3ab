import { createHash } from "node:crypto";
import { unlessAborted, withDeadline } from "../base/abort.ts";
import { textOf, UserError } from "../base/errors.ts";
import { isText } from "../base/files.ts";
import { readInWorker } from "../base/workers.ts";
import { type Format, formatOf } from "./formats.ts";
import { say } from "./messages.ts";
import { scansIn } from "./scans.ts";
import { decodeText } from "./text.ts";

export { imageType } from "./formats.ts";

const SECONDS = 60;
const KEPT = 3;
/** By a digest of the file, oldest first, since a long document is read a page at a time. */
const texts = new Map<string, string>();

/** What the worker is asked for: a document's text, or a picture of one page of a PDF. */
export type Job = { data: Uint8Array } & ({ format: Format } | { page: number });

/** The text of a PDF, an Office file, a mail or a text file. Anything else is a `UserError` that mentions `name`. */
export async function documentText(
  data: Buffer,
  name: string,
  signal = new AbortController().signal,
  encoding?: string,
): Promise<string> {
  const format = formatOf(data, name);
  if (!format) return decodeText(data, name, encoding || undefined);
  const digest = createHash("sha256").update(data).digest("base64");
  const text = texts.get(digest) ?? (await inWorker({ data, format }, name, signal));
  texts.set(digest, text);
  for (const old of [...texts.keys()].slice(0, -KEPT)) texts.delete(old);
  return text;
}

/** Pictures of the first scanned pages that `part` of a document's text marks. */
export async function scannedPages(data: Buffer, name: string, part: string, signal: AbortSignal) {
  const images: { data: Buffer; mime: string }[] = [];
  for (const page of formatOf(data, name) === "pdf" ? scansIn(part) : [])
    images.push({ data: Buffer.from(await inWorker({ data, page }, name, signal), "base64"), mime: "image/jpeg" });
  return images;
}

export function assertText(data: Buffer, name: string): void {
  if (!isText(data)) throw new UserError(say.notUtf8({ name, bytes: data.length }));
}

function inWorker(job: Job, name: string, parent: AbortSignal): Promise<string> {
  const overdue = () => new UserError(say.tooSlow({ name, seconds: SECONDS }));
  return withDeadline(parent, SECONDS * 1000, overdue, (signal) =>
    unlessAborted(readInWorker("document-worker", job, signal), signal).catch((error: unknown) => {
      signal.throwIfAborted();
      throw new UserError(say.unreadable({ name, cause: textOf(error) }));
    }),
  );
}
