import * as z from "zod";
import type { Run } from "../../agent/tool.ts";
import { UserError } from "../../base/errors.ts";
import { keepStart } from "../../base/text.ts";
import type { Config } from "../../config/schema/index.ts";
import type { Settings } from "../../config/settings.ts";
import { withinTimeout } from "./deadline.ts";

const RESULTS = 8;

export interface Found {
  title: string;
  url: string;
  excerpt: string;
}

interface Engine {
  /** The setting, and else the variable, that turns it on. */
  key: "searxng_url" | "brave_api_key" | "tavily_api_key";
  variable: string;
  /** What to do when it answers 401 or 403. */
  whenRefused: string;
  request(query: string, value: string, web: Config["web"]): Request;
  read(answer: unknown): Found[] | Promise<Found[]>;
}

const words = z.string().catch("");
const results = z
  .array(z.object({ url: z.string(), title: words, content: words }))
  .transform((list) => list.map(({ url, title, content }) => ({ url, title, excerpt: content })));
const braveResults = z.array(z.object({ url: z.string(), title: words, description: words }));

const endpoint = (base: string, path: string, query: Record<string, string> = {}): URL =>
  Object.assign(new URL(base.replace(/\/*$/, path)), { search: String(new URLSearchParams(query)) });

/** In order of preference. */
const engines: Record<NonNullable<Config["web"]["search"]>, Engine> = {
  searxng: {
    key: "searxng_url",
    variable: "SEARXNG_URL",
    whenRefused: "Add json to search.formats in its settings.yml.",
    request: (q, base) => new Request(endpoint(base, "/search", { q, format: "json" })),
    read(answer) {
      const found = z.object({ results, unresponsive_engines: z.array(z.unknown()).default([]) }).parse(answer);
      if (found.results.length > 0 || found.unresponsive_engines.length === 0) return found.results;
      throw new UserError(`SearXNG's engines did not answer: ${found.unresponsive_engines.join("; ")}.`);
    },
  },
  brave: {
    key: "brave_api_key",
    variable: "BRAVE_API_KEY",
    whenRefused: "Check BRAVE_API_KEY.",
    request: (q, key, web) =>
      new Request(endpoint(web.brave_url, "/res/v1/web/search", { q, count: String(RESULTS) }), {
        headers: { accept: "application/json", "x-subscription-token": key },
      }),
    async read(answer) {
      // `web` is left out when nothing is found, and the texts are HTML.
      const { web } = z.object({ web: z.object({ results: braveResults }).optional() }).parse(answer);
      const plain = (await import("html-to-text")).compile({ wordwrap: false });
      return (web?.results ?? []).map((hit) => ({ ...hit, title: plain(hit.title), excerpt: plain(hit.description) }));
    },
  },
  tavily: {
    key: "tavily_api_key",
    variable: "TAVILY_API_KEY",
    whenRefused: "Check TAVILY_API_KEY.",
    request: (query, key, web) =>
      new Request(endpoint(web.tavily_url, "/search"), {
        method: "POST",
        headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
        body: JSON.stringify({ query, max_results: RESULTS, search_depth: "basic" }),
      }),
    read: (answer) => z.object({ results }).parse(answer).results,
  },
};

const HOW_TO_GET_ONE =
  "No search service is set up. The owner can run `limpet config set NAME VALUE` with BRAVE_API_KEY " +
  "(a key from https://brave.com/search/api), TAVILY_API_KEY (from https://tavily.com) or SEARXNG_URL " +
  "(the address of their own SearXNG). web_extract works without one.";

/** Marks the session, which may then open the addresses that were found. */
export async function search(settings: Settings, query: string, { signal, reach }: Run): Promise<Found[]> {
  const { web } = settings.config;
  for (const [name, engine] of Object.entries(engines)) {
    const value = web[engine.key] ?? settings.variable(engine.variable);
    if (!value && web.search === name) throw new UserError(`web.search is ${name}, but ${engine.variable} is not set.`);
    if (!value || (web.search ?? name) !== name) continue;
    return withinTimeout(`The search with ${name}`, web.timeout, signal, async (signal) => {
      const response = await fetch(engine.request(query, value, web), { signal });
      const body = await response.text();
      const hint = [401, 403].includes(response.status) ? engine.whenRefused : keepStart(body, 300);
      if (!response.ok) throw new UserError(`${name} answered with status ${response.status}. ${hint}`);
      const found = (await engine.read(JSON.parse(body))).slice(0, RESULTS);
      reach.noteRead("outside");
      reach.noteAddresses(found.map(({ url }) => url.replaceAll(" ", "%20")).join("\n"));
      reach.noteAddresses(found.map(({ excerpt }) => excerpt).join("\n"), query);
      return found;
    });
  }
  throw new UserError(HOW_TO_GET_ONE);
}
