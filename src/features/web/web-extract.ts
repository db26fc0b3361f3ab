import * as z from "zod";
import { pageFor } from "../../agent/pages.ts";
import { defineTool, type Run, WORKING_RUNS } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import { scannedPages } from "../../documents/documents.ts";
import { lengthWithScans } from "../../documents/scans.ts";
import instructions from "./web-extract.md";

/** About 25,000 tokens of English, which bounds what one page can cost. */
const SUMMARISED_CHARS = 100_000;

export function webExtractTool({ settings, agent }: App) {
  async function summarise(page: string, question: string | undefined, run: Run): Promise<string> {
    const part = page.slice(0, SUMMARISED_CHARS);
    const prompt = `${instructions}\n<page>\n${part}\n</page>${question ? `\n\nQuestion: ${question}` : ""}`;
    try {
      const summary = await agent.askWithin(run, prompt, { task: "web_extract" });
      if (!summary.trim()) throw new Error("the model wrote nothing");
      const extent = part.length < page.length ? `the first ${part.length} of ` : "";
      return `[A summary of ${extent}the page's ${page.length} characters]\n${summary}`;
    } catch (error) {
      run.signal.throwIfAborted();
      const start = page.slice(0, settings.config.web.page_chars);
      return `[The first ${start.length} of ${page.length} characters. No summary: ${messageOf(error)}]\n${start}`;
    }
  }

  return defineTool({
    name: "web_extract",
    description: "Read a web page or document. A long one is summarised for `question`, or read from `offset`.",
    input: z.object({ url: z.string(), question: z.string().optional(), offset: z.number().min(0).optional() }),
    longResults: true,
    runs: WORKING_RUNS,
    guests: true,
    approval: async ({ url }, run) => (await import("./page.ts")).approvalToRead(url, run),
    async run({ url, question, offset }, run) {
      const { web } = settings.config;
      const page = await (await import("./page.ts")).readPage(url, web, run);
      const whole = settings.secrets.mask(page.text);
      if (!whole) return "The page holds no text. It may need a browser to run its scripts.";
      if (offset === undefined && whole.length > web.page_chars) return summarise(whole, question, run);
      const text = pageFor(run, whole, { offset, length: lengthWithScans(whole, offset) });
      const images = await scannedPages(page.data, "The page", text, run.signal);
      return images.length > 0 ? { text, images } : text;
    },
  });
}
