import * as z from "zod";
import { pageFor } from "../../../agent/pages.ts";
import { defineTool, WORKING_RUNS } from "../../../agent/tool.ts";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { documentText, imageType, scannedPages } from "../../../documents/documents.ts";
import { lengthWithScans } from "../../../documents/scans.ts";
import type { Sandbox } from "../sandbox.ts";

/** 5 MB as base64. Other pictures are shrunk on their way to the model. */
const LARGEST_GIF_MB = 3.75;

export const readFileTool = (sandbox: Sandbox, settings: Settings) =>
  defineTool({
    name: "read_file",
    description: "Read text, PDF, Office, eml or image files. Paths are relative to the working folder.",
    input: z.object({
      path: z.string(),
      offset: z.number().min(0).optional().describe("characters to skip"),
      length: z.number().min(1).optional(),
      encoding: z.string().optional().describe("if not UTF-8"),
    }),
    longResults: true,
    runs: WORKING_RUNS,
    async run({ path, encoding, offset, length }, run) {
      const data = await sandbox.readFile(path, run);
      const mime = imageType(data);
      if (mime === "image/gif" && data.length > LARGEST_GIF_MB * 1024 * 1024)
        throw new UserError(`${path} is larger than the ${LARGEST_GIF_MB} MB that models take. Shrink a copy first.`);
      if (mime) return { text: `${path} is an image.`, images: [{ data, mime }] };
      const whole = settings.secrets.mask(await documentText(data, path, run.signal, encoding));
      const text = pageFor(run, whole, { offset, length: lengthWithScans(whole, offset, length) });
      const images = await scannedPages(data, path, text, run.signal);
      return images.length > 0 ? { text, images } : text;
    },
  });
