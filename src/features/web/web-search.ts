import * as z from "zod";
import { defineTool, WORKING_RUNS } from "../../agent/tool.ts";
import type { Settings } from "../../config/settings.ts";
import { search } from "./search.ts";

const EXCERPT_CHARS = 500;

export const webSearchTool = (settings: Settings) =>
  defineTool({
    name: "web_search",
    description: "Search the web.",
    input: z.object({ query: z.string().refine((query) => query.trim(), "must not be empty") }),
    runs: WORKING_RUNS,
    guests: true,
    async run({ query }, run) {
      const found = await search(settings, query, run);
      const entries = found.map(
        ({ title, url, excerpt }) => `${title}\n${url}\n${settings.secrets.mask(excerpt).slice(0, EXCERPT_CHARS)}`,
      );
      return entries.join("\n\n").trim() || "Nothing was found.";
    },
  });
