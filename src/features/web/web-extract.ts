import * as z from "zod";
import { defineTool, type Run, WORKING_RUNS } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import instructions from "./web-extract.md";

/** About 25,000 tokens of English, which bounds what one page can cost. */
const SUMMARISED_CHARS = 100_000;

export function webExtractTool({ settings, agent }: App) {
  async function shorten(page: string, question: string | undefined, run: Run): Promise<string> {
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
    description: "Read a web page or PDF. A long one is summarised, with `question` in mind.",
    input: z.object({ url: z.string(), question: z.string().optional() }),
    longResults: true,
    runs: WORKING_RUNS,
    guests: true,
    approval: async ({ url }, run) => (await import("./page.ts")).approvalToRead(url, run),
    async run({ url, question }, run) {
      const { web } = settings.config;
      const page = await (await import("./page.ts")).readPage(url, web, run);
      const text = page.length > web.page_chars ? await shorten(settings.secrets.mask(page), question, run) : page;
      return text || "The page holds no text. It may need a browser to run its scripts.";
    },
  });
}
