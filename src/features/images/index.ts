import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../agent/tool.ts";
import type { App, Feature } from "../../app/feature.ts";
import { imageType } from "../../documents/documents.ts";
import { openShell } from "../shell/open.ts";
import type { Sandbox } from "../shell/sandbox.ts";

export const images: Feature = {
  open: (app) => ({ tools: [visionTool, imageGenerateTool].map((tool) => tool(app, app.use(openShell).sandbox)) }),
};

const visionTool = ({ agent, store }: App, sandbox: Sandbox) =>
  defineTool({
    name: "vision",
    summary: "{path, question} about an image",
    description: "Ask a model that can see about a PNG, JPEG, GIF or WebP file.",
    input: z.object({ path: z.string(), question: z.string().default("Describe this image in detail.") }),
    runs: WORKING_RUNS,
    async run({ path, question }, run) {
      const data = await sandbox.readFile(path, run);
      const mime = imageType(data);
      if (!mime) throw new Error(`${path} is not a PNG, JPEG, GIF or WebP image.`);
      return agent.askWithin(run, question, { task: "vision" }, [store.media.save(data, mime)]);
    },
  });

const imageGenerateTool = ({ agent, models }: App, sandbox: Sandbox) =>
  defineTool({
    name: "image_generate",
    summary: "{prompt}",
    description: "Make an image from a description, and save it as a file.",
    input: z.object({ prompt: z.string().min(1) }),
    runs: WORKING_RUNS,
    async run({ prompt }, run) {
      const { data, name } = await agent.budget.meter(run, "image", (onUsage) =>
        models.generateImage(prompt, run.signal, onUsage),
      );
      const path = `images/${Date.now()}-${name}`;
      await sandbox.writeFile(path, data, run);
      return `Saved as ${path}. The user has not seen it: show it with send_message ${JSON.stringify({ files: [path] })}.`;
    },
  });
