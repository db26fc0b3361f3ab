// The model provider's own search, in a call of its own that holds only the query.

import * as z from "zod";
import type { Run } from "../../../agent/tool.ts";
import type { App } from "../../../app/feature.ts";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { type Endpoint, mainEndpoint, problemOf, providerOf } from "../../../models/endpoint.ts";
import { explain } from "../../../models/faults.ts";
import { ask, urlOf } from "../../../models/http.ts";
import { priced, type ReportedUsage } from "../../../models/price.ts";
import { estimateText } from "../../../models/tokens.ts";
import { withinTimeout } from "../deadline.ts";
import { say } from "../messages.ts";
import instructions from "./provider.md";
import { type Findings, RESULTS, type Source, textOrEmpty } from "./source.ts";

/** What OpenAI and Anthropic charge beside the tokens. OpenRouter reports the whole cost. */
const USD_PER_SEARCH = 0.01;
/** With room for reasoning. */
const MOST_OUTPUT_TOKENS = 4000;

interface Dialect {
  path: string;
  /** Without `mayOpen`, the provider must not visit an address that the query holds. */
  request(prompt: string, mayOpen: boolean): object;
  read(answer: unknown): Findings & { usage: ReportedUsage; searches: number };
}

/** What is missing or of another kind is left out. */
const validItems = <Item extends z.ZodType>(item: Item) =>
  z
    .array(z.unknown())
    .catch([])
    .transform((list) => list.flatMap((each) => item.safeParse(each).data ?? []) as z.output<Item>[]);
const page = z
  .object({ url: z.string(), title: textOrEmpty, content: textOrEmpty, cited_text: textOrEmpty })
  .transform(({ url, title, content, cited_text }) => ({ url, title, excerpt: content || cited_text }));
const usage = z.record(z.string(), z.unknown()).catch({});

const dialects: Record<string, Dialect> = {
  openrouter: {
    path: "/chat/completions",
    request: (content, mayOpen) => ({
      messages: [{ role: "user", content }],
      max_tokens: MOST_OUTPUT_TOKENS,
      tools: [
        {
          type: "openrouter:web_search",
          parameters: { engine: mayOpen ? "auto" : "exa", max_uses: 1, max_results: RESULTS },
        },
      ],
    }),
    read(answer) {
      const message = z.object({ content: textOrEmpty, annotations: validItems(z.object({ url_citation: page })) });
      const reply = z.object({ choices: validItems(z.object({ message })), usage }).parse(answer);
      const { content, annotations = [] } = reply.choices[0]?.message ?? {};
      const { prompt_tokens: inputTokens, completion_tokens: outputTokens, cost: usd } = reply.usage;
      const found = annotations.map(({ url_citation }) => url_citation);
      return {
        found,
        summary: content,
        usage: { inputTokens, outputTokens, usd },
        searches: usd === undefined ? 1 : 0,
      };
    },
  },
  openai: {
    path: "/responses",
    request: (input, mayOpen) => ({
      input,
      store: false,
      max_output_tokens: MOST_OUTPUT_TOKENS,
      max_tool_calls: 1,
      tools: [{ type: "web_search", external_web_access: mayOpen }],
      include: ["web_search_call.action.sources"],
    }),
    read(answer) {
      const item = z.object({
        type: textOrEmpty,
        action: z.object({ sources: validItems(page) }).optional(),
        content: validItems(z.object({ text: textOrEmpty, annotations: validItems(page) })),
      });
      const { output, usage: used } = z.object({ output: validItems(item), usage }).parse(answer);
      const parts = output.flatMap(({ type, content }) => (type === "message" ? content : []));
      return {
        found: [...parts.flatMap((part) => part.annotations), ...output.flatMap(({ action }) => action?.sources ?? [])],
        summary: parts.map(({ text }) => text).join(""),
        usage: { inputTokens: used.input_tokens, outputTokens: used.output_tokens },
        searches: output.filter(({ type }) => type === "web_search_call").length,
      };
    },
  },
  anthropic: {
    path: "/messages",
    request: (content) => ({
      messages: [{ role: "user", content }],
      max_tokens: MOST_OUTPUT_TOKENS,
      tools: [{ type: "web_search_20250305", name: "web_search", max_uses: 1 }],
    }),
    // A turn that it has paused holds the results already.
    read(answer) {
      const block = z.object({ text: textOrEmpty, citations: validItems(page), content: validItems(page) });
      const { content: blocks, usage: used } = z.object({ content: validItems(block), usage }).parse(answer);
      return {
        found: [...blocks.flatMap(({ citations }) => citations), ...blocks.flatMap(({ content }) => content)],
        summary: blocks.map(({ text }) => text).join(""),
        usage: { inputTokens: used.input_tokens, outputTokens: used.output_tokens },
        searches: blocks.filter(({ content }) => content.length > 0).length,
      };
    },
  },
};

/** The main model, if its provider can search. */
export function searchingModel(settings: Settings): { endpoint: Endpoint; dialect: Dialect } | undefined {
  const endpoint = mainEndpoint(settings);
  const dialect = dialects[providerOf(endpoint.entry) ?? ""];
  return dialect && !problemOf(endpoint) ? { endpoint, dialect } : undefined;
}

export function providerSources({ settings, agent }: App, run: Run): Source[] {
  const model = searchingModel(settings);
  if (!model) return [];
  const { endpoint, dialect } = model;
  const name = endpoint.provider.label;

  async function request(prompt: string, signal: AbortSignal): Promise<unknown> {
    const mayOpen = run.reach.isHarmless(new URL(endpoint.baseUrl));
    const body = { model: endpoint.id, ...dialect.request(prompt, mayOpen) };
    return ask(endpoint, urlOf(endpoint, dialect.path), signal, body).catch((error: unknown) => {
      throw new UserError(explain(error, endpoint, settings.secrets.mask).text);
    });
  }

  const search = (query: string): Promise<Findings> =>
    agent.budget.meter(run, "web_search", async (onUsage) => {
      const prompt = `${instructions}\n${query}`;
      const answer = await withinTimeout(say.searchWith({ name }), settings.config.web.timeout, run.signal, (signal) =>
        request(prompt, signal),
      );
      const { found, summary = "", usage, searches } = dialect.read(answer);
      const estimate = { input: () => estimateText(prompt), output: () => estimateText(summary) };
      onUsage(endpoint.name, priced(usage, estimate, endpoint));
      // Apart, since it is known even where the model's price is not.
      const fee = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, usd: searches * USD_PER_SEARCH };
      if (searches > 0) onUsage("web_search", fee);
      // Without a source, the summary is only what the model remembers.
      if (found.length === 0) throw new UserError(`${name} gave no sources.`);
      return { found, summary };
    });
  return [{ name, kind: "provider", search }];
}
