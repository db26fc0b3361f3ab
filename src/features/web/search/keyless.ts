// Services whose makers offer a search without a key. Limpet uses them only after the owner's yes.

import { createParser } from "eventsource-parser";
import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { keepStart } from "../../../base/text.ts";
import type { Config } from "../../../config/schema/index.ts";
import { withinTimeout } from "../deadline.ts";
import { say } from "../messages.ts";
import { tavilyRequest, tavilyResults } from "./services.ts";
import { bodyOf, type Found, RESULTS, type Source, textOrEmpty } from "./source.ts";

const toolAnswer = z.object({
  error: z.object({ message: textOrEmpty }).optional(),
  result: z.object({ isError: z.boolean().optional(), content: z.array(z.object({ text: textOrEmpty })) }).optional(),
});
const parallelResults = z.object({
  results: z.array(z.object({ url: z.string(), title: textOrEmpty, excerpts: z.array(textOrEmpty).catch([]) })),
});
const EXA_RESULT = /^Title: (.*)\nURL: (.+)\n?(?:(?:Published|Author): .*\n?)*(?:(?:Highlights|Text):\s)?([\s\S]*)/;

/** These MCP servers keep no session, and take a call without a handshake. */
async function callTool(url: string, name: string, input: object, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, {
    method: "POST",
    headers: { accept: "application/json, text/event-stream", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } }),
    signal,
  });
  const { host } = new URL(url);
  let json = await bodyOf(response, host);
  if (response.headers.get("content-type")?.includes("event-stream"))
    // The answer is the last event, after any notifications.
    createParser({ onEvent: ({ data }) => (json = data) }).feed(`${json}\n\n`);
  const { error, result } = toolAnswer.parse(JSON.parse(json));
  const text = error?.message ?? result?.content.map((part) => part.text).join("\n") ?? "";
  if (!result || result.isError) throw new UserError(`${host} answered: ${keepStart(text, 300)}`);
  return text;
}

const searches: Record<string, (query: string, web: Config["web"], signal: AbortSignal) => Promise<Found[]>> = {
  async Parallel(query, web, signal) {
    const text = await callTool(web.parallel_url, "web_search", { objective: query, search_queries: [query] }, signal);
    const { results } = parallelResults.parse(JSON.parse(text));
    return results.map(({ url, title, excerpts }) => ({ url, title, excerpt: excerpts.join(" ") }));
  },
  async Exa(query, web, signal) {
    const text = await callTool(web.exa_url, "web_search_exa", { query, numResults: RESULTS }, signal);
    const found = text.split(/\n+---\n+(?=Title: )/).flatMap((block) => {
      const [, title = "", url, excerpt = ""] = EXA_RESULT.exec(block) ?? [];
      return url ? { title, url, excerpt } : [];
    });
    if (found.length > 0 || text.startsWith("No search results")) return found;
    throw new UserError(`Exa answered: ${keepStart(text, 300)}`);
  },
  async Tavily(query, web, signal) {
    const response = await fetch(tavilyRequest(query, web, { "x-tavily-access-mode": "keyless" }), { signal });
    return tavilyResults(JSON.parse(await bodyOf(response, "Tavily")));
  },
};

export const keylessSources = (web: Config["web"], signal: AbortSignal): Source[] =>
  Object.entries(searches).map(([name, search]) => ({
    name,
    kind: "keyless",
    search: async (query) => ({
      found: await withinTimeout(say.searchWith({ name }), web.timeout, signal, (limited) =>
        search(query, web, limited),
      ),
    }),
  }));
