import * as z from "zod";
import { isPrivate } from "../../access/policy.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { formatHit, type Search } from "./search.ts";
import instructions from "./session-search.md";

const SUMMARISE_OVER_CHARS = 5000;
const INDEX_TIMEOUT_MS = 3000;

export function sessionSearchTool({ settings, agent }: App, search: Search) {
  async function summarise(excerpts: string, query: string, run: Run): Promise<string> {
    try {
      const prompt = `${instructions}\n<excerpts>\n${excerpts}\n</excerpts>\n\nQuery: ${query}`;
      return `[A summary of what was found]\n${await agent.askWithin(run, prompt, { task: "session_search" })}`;
    } catch {
      run.signal.throwIfAborted();
      return excerpts;
    }
  }

  return defineTool({
    name: "session_search",
    description: "Search all past conversations and archived memory by keywords.",
    input: z.object({ query: z.string() }),
    runs: ["chat", "job", "subagent", "review"],
    guests: true,
    async run({ query }, run) {
      const { origin, signal, sessionId } = run;
      const { audience } = origin;
      const { hits, complete } = await search.find({
        text: query,
        audience,
        signal,
        sessionId,
        indexTimeoutMs: INDEX_TIMEOUT_MS,
      });
      const excerpts = hits.map((hit) => formatHit(hit, settings.config.timezone)).join("\n\n");
      const found = excerpts.length > SUMMARISE_OVER_CHARS ? await summarise(excerpts, query, run) : excerpts;
      const caveat = complete ? "" : "\n[Some history is still being indexed, so this may not be all.]";
      // Where guests may speak, even memory entries may be their words.
      if (hits.length > 0 && !isPrivate(audience)) run.reach.noteRead("members");
      const outside = hits.some((hit) => hit.outside);
      return { text: (found || "Nothing found. Try other words.") + caveat, outside };
    },
  });
}
