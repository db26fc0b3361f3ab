import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { documentText, imageType } from "../../../documents/documents.ts";
import type { Sandbox } from "../sandbox.ts";

const PAGE_CHARS = 12_000;
const LEAST_PAGE_CHARS = 200;
const LARGEST_IMAGE_MB = 5;
/** What came with a message is outside text in later sessions too. */
const ATTACHMENT = /(^|\/)inbox\//;

/** Ends at a line break where there is one in its second half, and never inside a character. */
function pageOf(text: string, offset: number, chars: number): string {
  const rest = text.slice(offset, offset + chars);
  if (offset + chars >= text.length) return rest;
  const lineEnd = rest.lastIndexOf("\n") + 1;
  const page = lineEnd > chars / 2 ? rest.slice(0, lineEnd) : rest.replace(/[\ud800-\udbff]$/, "");
  return `${page}\n[${text.length} characters in all. Read on with offset ${offset + page.length}.]`;
}

export const readFileTool = (sandbox: Sandbox, settings: Settings) =>
  defineTool({
    name: "read_file",
    description: "Read a text file, PDF or image. Paths are relative to the working folder.",
    input: z.object({ path: z.string(), offset: z.number().min(0).optional().describe("characters to skip") }),
    runs: WORKING_RUNS,
    async run({ path, offset = 0 }, run) {
      const { signal, origin } = run;
      const data = await sandbox.readFile(path, signal, origin.audience);
      const outside = ATTACHMENT.test(path);
      const mime = imageType(data);
      if (mime && data.length > LARGEST_IMAGE_MB * 1024 * 1024)
        throw new UserError(`${path} is larger than the ${LARGEST_IMAGE_MB} MB that models take. Shrink a copy first.`);
      if (mime) return { text: `${path} is an image.`, images: [{ data, mime }], outside };
      // Masked before paging, which could cut a secret in two.
      const text = settings.secrets.mask(await documentText(data, path, signal));
      if (offset > text.length) throw new UserError(`${path} has only ${text.length} characters.`);
      // A page that had to be cut in its turn would lose its middle.
      for (let chars = PAGE_CHARS; ; chars = Math.floor(chars * 0.8)) {
        const page = pageOf(text, Math.floor(offset), chars) || "(empty)";
        if (chars < LEAST_PAGE_CHARS || run.fitsResult?.(page) !== false)
          return outside ? { text: page, outside } : page;
      }
    },
  });
