import { messageOf, UserError } from "../base/errors.ts";
import type { Format } from "./formats.ts";
import { say } from "./messages.ts";

const PARSERS: Record<Format, (data: Buffer) => Promise<string>> = {
  pdf: async (data) => (await import("./pdf.ts")).pdfText(data),
  compound: async (data) => (await import("./sheets.ts")).compoundText(data),
  mail: async (data) => (await import("./mail.ts")).mailText(data, parse),
  async zip(data) {
    const archive = new (await import("./archive.ts")).Archive(data);
    const { kind, main } = archive;
    if (/^xl\//.test(main) || /\.spreadsheet/.test(kind))
      return (await import("./sheets.ts")).workbookText(archive.repacked());
    if (/^word\//.test(main)) return (await import("./word.ts")).wordText(archive);
    if (/^ppt\//.test(main)) return (await import("./slides.ts")).slidesText(archive);
    if (/\.(text|presentation)/.test(kind)) return (await import("./open-document.ts")).openDocumentText(archive);
    throw new UserError(say.archive());
  },
};

/** For workers only: a document can take any time and memory. */
export const parse = (data: Buffer, format: Format): Promise<string> =>
  PARSERS[format](data).catch((error: unknown) => {
    throw error instanceof UserError ? error : new UserError(say.damaged({ detail: messageOf(error) }));
  });
