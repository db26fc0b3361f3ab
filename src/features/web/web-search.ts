import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";

const EXCERPT_CHARS = 500;

export const webSearchTool = (app: App) =>
  defineTool({
    name: "web_search",
    description: "Search the web.",
    input: z.object({ query: z.string().refine((query) => query.trim(), "must not be empty") }),
    runs: WORKING_RUNS,
    guests: true,
    async approval({ query }) {
      const { needsConsent, consentTo } = await import("./search/search.ts");
      return needsConsent(app.settings) ? consentTo(query) : undefined;
    },
    async run({ query }, run) {
      const { found, summary = "" } = await (await import("./search/search.ts")).search(app, query, run);
      const entries = found.map(({ title, url, excerpt }) =>
        `${title}\n${url}\n${app.settings.secrets.mask(excerpt).slice(0, EXCERPT_CHARS)}`.trim(),
      );
      return [summary, ...entries].join("\n\n").trim() || "Nothing was found.";
    },
  });
