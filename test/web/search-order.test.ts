import { expect, onTestFinished, test } from "vitest";
import { webSearchTool } from "../../src/features/web/web-search.ts";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";

const PAGE = { url: "https://example.com/tides", title: "Tides" };
const SHOWN = "Tides\nhttps://example.com/tides\nTwice a day";
const toolResult = (text, isError = false) => ({ jsonrpc: "2.0", id: 1, result: { isError, content: [{ text }] } });
const exaBlock = (title, url, rest) => `Title: ${title}\nURL: ${url}\nPublished: N/A\nAuthor: N/A\n${rest}`;

const ANSWERS = {
  "/parallel": toolResult(JSON.stringify({ results: [{ ...PAGE, excerpts: ["Twice", "a day"] }] })),
  "/exa": toolResult(
    `${exaBlock(PAGE.title, PAGE.url, "Highlights:\nTwice a day")}\n\n---\n\n${exaBlock("潮", "https://example.org/", "Text: 満潮")}`,
  ),
  "/search": { results: [{ ...PAGE, content: "Twice a day" }] },
  "/v1/chat/completions": {
    choices: [
      { message: { content: "At six.", annotations: [{ url_citation: { ...PAGE, content: "Twice a day" } }] } },
    ],
    usage: { prompt_tokens: 900, completion_tokens: 100, cost: 0.008 },
  },
  "/v1/responses": {
    output: [
      { type: "reasoning", summary: [] },
      { type: "web_search_call", action: { type: "search", sources: [{ type: "url", url: PAGE.url }] } },
      { type: "message", content: [{ text: "At six.", annotations: [{ type: "url_citation", ...PAGE }] }] },
    ],
    usage: { input_tokens: 900, output_tokens: 100 },
  },
  "/v1/messages": {
    content: [
      { type: "server_tool_use", name: "web_search", input: { query: "tides" } },
      { type: "web_search_tool_result", content: [{ type: "web_search_result", ...PAGE, encrypted_content: "x" }] },
      { type: "text", text: "At six.", citations: [{ ...PAGE, cited_text: "Twice a day" }] },
    ],
    usage: { input_tokens: 900, output_tokens: 100 },
  },
};

/** One stand-in for every service. An answer that is a number is a status. */
async function services(changes = {}) {
  const seen = [];
  const { url, close } = await serve(({ request, response, url: { pathname: path }, body }) => {
    seen.push({ path, headers: request.headers, body: JSON.parse(String(body) || "{}") });
    const answer = changes[path] ?? ANSWERS[path];
    if (typeof answer === "number") return sendJson(response, { error: "no" }, answer);
    if (path !== "/exa") return sendJson(response, answer);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`event: message\ndata: ${JSON.stringify(answer)}\n\n`);
  });
  onTestFinished(close);
  const web = {
    search: undefined,
    brave_url: url,
    tavily_url: url,
    parallel_url: `${url}/parallel`,
    exa_url: `${url}/exa`,
  };
  return { url, web, seen, paths: () => seen.map(({ path }) => path) };
}

async function searcher({ answers, provider, web, limits } = {}) {
  const far = await services(answers);
  const model = provider && {
    provider,
    base_url: `${far.url}/v1`,
    api_key: "made-up-key",
    default: "m",
    price: { input: 0, output: 0 },
  };
  const app = openTestApp(makeSettings({ model, limits, web: { ...far.web, ...web } }));
  onTestFinished(() => app.close());
  return { ...far, app, search: (run) => webSearchTool(app).run({ query: "tides" }, makeRun(run)) };
}

test("the owner is asked once, before any query leaves", async () => {
  const [far, telegram] = await Promise.all([services(), startTelegram()]);
  const search = call("web_search", { query: "tides" });
  const script = [search, "Not allowed", search, "Found it", search, "Found it again"];
  const bot = await startLimpet({ platforms: [telegram], script, config: { web: far.web } });
  await bot.ask(telegram, "Tides?", "Parallel, Exa and Tavily");
  await bot.ask(telegram, "/deny 1", "Not allowed");
  await bot.ask(telegram, "Do search", "Parallel, Exa and Tavily");
  expect(far.seen).toEqual([]);
  await bot.ask(telegram, "/approve 2", "Found it");
  await bot.ask(telegram, "/new");
  await bot.ask(telegram, "Again", "Found it again");
  expect(lastText(bot.model.requests.at(-1))).toContain(SHOWN);
  expect(far.seen[1].body.params).toEqual({
    name: "web_search",
    arguments: { objective: "tides", search_queries: ["tides"] },
  });
});

test("a keyless service that is throttled passes on to the next", async () => {
  const web = { keyless: true };
  const second = await searcher({ web, answers: { "/parallel": 429 } });
  expect(await second.search()).toBe(`${SHOWN}\n\n潮\nhttps://example.org/\n満潮`);

  const answers = { "/parallel": 429, "/exa": toolResult("You've hit the free rate limit", true) };
  const third = await searcher({ web, answers });
  expect(await third.search()).toBe(SHOWN);
  expect(third.seen[2].headers["x-tavily-access-mode"]).toBe("keyless");
  expect(third.seen[2].headers.authorization).toBeUndefined();

  const none = await searcher({ web, answers: { ...answers, "/search": 429 } });
  await expect(none.search()).rejects.toThrow(/status 429.*\n.*free rate limit\nTavily answered with status 429/);
});

test.each([
  ["openrouter", "openrouter:web_search", 0.008],
  ["openai", "web_search", 0.01],
  ["anthropic", "web_search_20250305", 0.01],
])("%s searches by itself, and is held to the budget", async (provider, type, usd) => {
  const { search, seen, app } = await searcher({ provider, web: { keyless: true }, limits: { usd_per_day: 0.005 } });
  const read = [];
  const text = await search({ read });
  expect(text).toBe(`At six.\n\n${provider === "openai" ? `Tides\n${PAGE.url}` : SHOWN}`);
  expect(read).toEqual(["web"]);
  expect(app.agent.budget.spentToday()).toMatchObject({ tokens: 1000, usd });
  await expect(search()).rejects.toThrow("limits.usd_per_day");
  expect(seen).toMatchObject([{ body: { model: "m", tools: [{ type }] } }]);
});

test("after outside text, the provider may visit no address for a query", async () => {
  const { search, seen } = await searcher({ provider: "openai" });
  await search();
  await search({ read: ["outside"] });
  expect(seen.map(({ body }) => body.tools[0].external_web_access)).toEqual([true, false]);
});

test("the order is service, provider, keyless, and the last still asks", async () => {
  const answers = { "/res/v1/web/search": 429, "/v1/messages": { content: [{ type: "text", text: "From memory" }] } };
  const { search, paths } = await searcher({ answers, provider: "anthropic", web: { brave_api_key: "made-up-brave" } });
  await expect(search()).rejects.toThrow(/status 429.*\nAnthropic gave no sources.\nAsked for tides/);
  expect(paths()).toEqual(["/res/v1/web/search", "/v1/messages"]);
  expect(await search({ ask: async () => {} })).toBe(SHOWN);
});

test.each([
  ["its key is wrong", 401, {}, "Check BRAVE_API_KEY"],
  ["web.search names it", 429, { search: "brave" }, "status 429"],
])("a service is not passed over when %s", async (_, status, more, message) => {
  const web = { brave_api_key: "made-up-brave", keyless: true, ...more };
  const { search, seen } = await searcher({ web, answers: { "/res/v1/web/search": status } });
  await expect(search()).rejects.toThrow(message);
  expect(seen).toHaveLength(1);
});
