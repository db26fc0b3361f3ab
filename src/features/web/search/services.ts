// The services that an owner sets up.

import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import type { Message } from "../../../base/messages.ts";
import type { Config } from "../../../config/schema/index.ts";
import type { Settings } from "../../../config/settings.ts";
import { withinTimeout } from "../deadline.ts";
import { say } from "../messages.ts";
import { bodyOf, type Found, RESULTS, type Source, Throttled, textOrEmpty } from "./source.ts";

interface Engine {
  /** The setting, and else the variable, that turns it on. */
  key: "searxng_url" | "brave_api_key" | "tavily_api_key";
  variable: string;
  /** What to do when it answers 401 or 403. */
  whenRefused: Message;
  request(query: string, value: string, web: Config["web"]): Request;
  read(answer: unknown): Found[] | Promise<Found[]>;
}

const results = z
  .array(z.object({ url: z.string(), title: textOrEmpty, content: textOrEmpty }))
  .transform((list) => list.map(({ url, title, content }) => ({ url, title, excerpt: content })));
const braveResults = z.array(z.object({ url: z.string(), title: textOrEmpty, description: textOrEmpty }));

const endpoint = (base: string, path: string, query: Record<string, string> = {}): URL =>
  Object.assign(new URL(base.replace(/\/*$/, path)), { search: String(new URLSearchParams(query)) });

export const tavilyRequest = (query: string, web: Config["web"], access: Record<string, string>): Request =>
  new Request(endpoint(web.tavily_url, "/search"), {
    method: "POST",
    headers: { ...access, "content-type": "application/json" },
    body: JSON.stringify({ query, max_results: RESULTS, search_depth: "basic" }),
  });
export const tavilyResults = (answer: unknown): Found[] => z.object({ results }).parse(answer).results;

/** In order of preference. */
const engines: Record<string, Engine> = {
  searxng: {
    key: "searxng_url",
    variable: "SEARXNG_URL",
    whenRefused: say.allowJson(),
    request: (q, base) => new Request(endpoint(base, "/search", { q, format: "json" })),
    read(answer) {
      const found = z.object({ results, unresponsive_engines: z.array(z.unknown()).default([]) }).parse(answer);
      if (found.results.length > 0 || found.unresponsive_engines.length === 0) return found.results;
      throw new Throttled(say.enginesSilent({ engines: found.unresponsive_engines.join("; ") }));
    },
  },
  brave: {
    key: "brave_api_key",
    variable: "BRAVE_API_KEY",
    whenRefused: say.checkKey({ variable: "BRAVE_API_KEY" }),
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
    whenRefused: say.checkKey({ variable: "TAVILY_API_KEY" }),
    request: (query, key, web) => tavilyRequest(query, web, { authorization: `Bearer ${key}` }),
    read: tavilyResults,
  },
};

const accessTo = ({ key, variable }: Engine, settings: Settings) =>
  settings.config.web[key] ?? settings.variable(variable);

export const hasService = (settings: Settings): boolean =>
  Object.values(engines).some((engine) => accessTo(engine, settings));

export function serviceSources(settings: Settings, parent: AbortSignal): Source[] {
  const { web } = settings.config;
  return Object.entries(engines).flatMap(([name, engine]): Source[] => {
    const value = accessTo(engine, settings);
    if (!value && web.search === name) throw new UserError(`web.search is ${name}, but ${engine.variable} is not set.`);
    if (!value) return [];
    const search = (query: string) =>
      withinTimeout(say.searchWith({ name }), web.timeout, parent, async (signal) => {
        const response = await fetch(engine.request(query, value, web), { signal });
        return { found: await engine.read(JSON.parse(await bodyOf(response, name, engine.whenRefused))) };
      });
    return [{ name, kind: "service", search }];
  });
}
