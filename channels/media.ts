import type { Attachment } from "./contract.ts";

/** Only these formats count as images, since models read no others. */
export const kindOf = (mime = ""): Attachment["kind"] => (/^image\/(png|jpeg|webp|gif)$/.test(mime) ? "image" : "file");

export const mimeOf = async (name: string): Promise<string> =>
  (await import("nodemailer/lib/mime-funcs")).detectMimeType(name);
