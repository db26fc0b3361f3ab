import * as z from "zod";
import { defineTool, type Run, WORKING_RUNS } from "../../agent/tool.ts";
import { imageType } from "../shell/documents.ts";
import type { Sandbox } from "../shell/sandbox.ts";

type Look = (question: string, image: { data: Buffer; mime: string }, run: Run) => Promise<string>;
type Draw = (prompt: string, run: Run) => Promise<{ data: Buffer; name: string }>;

export const visionTool = (sandbox: Sandbox, look: Look) =>
  defineTool({
    name: "vision",
    summary: "ask about an image file",
    description: "Ask a model that can see about a PNG, JPEG, GIF or WebP file.",
    input: z.object({ path: z.string(), question: z.string().default("Describe this image in detail.") }),
    runs: WORKING_RUNS,
    async run({ path, question }, run) {
      const data = await sandbox.readFile(path, run.signal, run.origin.audience);
      const mime = imageType(data);
      if (!mime) throw new Error(`${path} is not a PNG, JPEG, GIF or WebP image.`);
      return look(question, { data, mime }, run);
    },
  });

export const imageGenerateTool = (sandbox: Sandbox, draw: Draw) =>
  defineTool({
    name: "image_generate",
    summary: "make an image",
    description: "Make an image from a description, and save it as a file.",
    input: z.object({ prompt: z.string().min(1) }),
    runs: WORKING_RUNS,
    async run({ prompt }, run) {
      const { data, name } = await draw(prompt, run);
      const path = `images/${Date.now()}-${name}`;
      await sandbox.writeFile(path, data, run.signal);
      return `Saved as ${path}. The user has not seen it: show it with send_message ${JSON.stringify({ files: [path] })}.`;
    },
  });
