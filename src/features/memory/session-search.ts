import * as z from "zod";
import { isPrivate } from "../../access/policy.ts";
import { defineTool, type Run } from "../../agent/tool.ts";
import type { App } from "../../app/feature.ts";
import { type Digest, digest } from "./digest.ts";
import type { Search } from "./search.ts";
import instructions from "./session-search.md";

const RESULT_CHARS = 5000;
const SUMMARISED_CHARS = 4 * RESULT_CHARS;
const SUMMARISED_MATCHES = 100;
const INDEX_TIMEOUT_MS = 3000;

export function sessionSearchTool({ settings, store, agent, people }: App, search: Search) {
  async function summarise({ text, outside }: Digest, query: string, run: Run): Promise<Digest | undefined> {
    try {
      const prompt = `${instructions}\n<excerpts>\n${text}\n</excerpts>\n\nQuery: ${query}`;
      const summary = await agent.askWithin(run, prompt, { task: "session_search" });
      return { text: `[A summary of what was found]\n${summary}`, outside };
    } catch {
      run.signal.throwIfAborted();
      return undefined;
    }
  }

  return defineTool({
    name: "session_search",
    description: "Search all past conversations and archived memory by keywords and dates.",
    input: z.object({ query: z.string() }),
    runs: ["chat", "job", "subagent", "review"],
    guests: true,
    async run({ query }, run) {
      const { origin, signal, sessionId } = run;
      const { audience } = origin;
      const timezone = people.readers.zoneAt(origin);
      const hasSummariser = settings.config.auxiliary.session_search !== undefined;
      const { found, terms, complete } = await search.rank({
        text: query,
        audience,
        signal,
        sessionId,
        timezone,
        limit: hasSummariser ? SUMMARISED_MATCHES : undefined,
        indexTimeoutMs: INDEX_TIMEOUT_MS,
      });
      const fill = (chars: number): Promise<Digest> => digest(found, terms, chars, store.sessions, timezone);
      const most = await fill(hasSummariser ? SUMMARISED_CHARS : RESULT_CHARS);
      const { text, outside } =
        most.text.length > RESULT_CHARS ? ((await summarise(most, query, run)) ?? (await fill(RESULT_CHARS))) : most;
      const caveat = complete ? "" : "\n[Some history is still being indexed, so this may not be all.]";
      // Where guests may speak, even memory entries may be their words.
      if (text && !isPrivate(audience)) run.reach.noteRead("members");
      return { text: (text || "Nothing found. Try other words.") + caveat, outside };
    },
  });
}
