import { messageOf, UserError } from "../base/errors.ts";
import { say } from "./messages.ts";

/** For workers only: a PDF can take any time and memory. */
export async function pdfText(data: Buffer, name: string): Promise<string> {
  const { extractText, getDocumentProxy } = await import("unpdf");
  let pages: string[];
  try {
    // A copy, since PDF.js takes over the memory that it is given.
    const pdf = await getDocumentProxy(new Uint8Array(data), { verbosity: 0 });
    pages = (await extractText(pdf).finally(() => pdf.loadingTask.destroy())).text;
  } catch (error) {
    throw new UserError(say.badPdf({ name, cause: messageOf(error) }));
  }
  const text = pages.join("\n\n").trim();
  if (!text) throw new UserError(say.pdfWithoutText({ name }));
  return text;
}
