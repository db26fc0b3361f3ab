import { expect, onTestFinished, test } from "vitest";
import { webSearchTool } from "../../src/features/web/web-search.ts";
import { sendJson, serve } from "../support/http.ts";
import { makeRun, makeSettings } from "../support/settings.ts";

const QUERY = "c++ & 潮 #1";
const HIT = { title: "Tides & rocks", url: "https://example.com/tides", content: "Twice a day" };
const SHOWN = "Tides & rocks\nhttps://example.com/tides\nTwice a day";

/** Every service is given the stand-in's address. */
async function searcher(variables, answer, { status = 200, web = {} } = {}) {
  const seen = [];
  const { url, close } = await serve(({ request, response, url, body }) => {
    seen.push({
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      body: String(body),
      ...request.headers,
    });
    sendJson(response, answer, status);
  });
  onTestFinished(close);
  const settings = makeSettings(
    { web: { search: undefined, keyless: false, brave_url: url, tavily_url: url, ...web } },
    variables(url),
  );
  return { seen, search: () => webSearchTool({ settings }).run({ query: QUERY }, makeRun()) };
}

const searxng = (url) => ({ SEARXNG_URL: `${url}/searx/` });
const brave = () => ({ BRAVE_API_KEY: "made-up-brave" });

test("SearXNG", async () => {
  const { search, seen } = await searcher(searxng, { results: [HIT] });
  expect(await search()).toEqual(SHOWN);
  expect(seen).toMatchObject([{ path: "/searx/search", query: { q: QUERY, format: "json" } }]);
});

test("Brave, whose texts are HTML", async () => {
  const hit = { title: "Tides &amp; rocks", url: HIT.url, description: "<strong>Twice</strong> a day" };
  const { search, seen } = await searcher(brave, { web: { results: [hit] } });
  expect(await search()).toEqual(SHOWN);
  expect(seen).toMatchObject([
    { path: "/res/v1/web/search", query: { q: QUERY }, "x-subscription-token": "made-up-brave" },
  ]);
});

test("Tavily, chosen by web.search over another that is set up", async () => {
  const both = () => ({ ...brave(), TAVILY_API_KEY: "made-up-tavily" });
  const { search, seen } = await searcher(both, { results: [HIT] }, { web: { search: "tavily" } });
  expect(await search()).toEqual(SHOWN);
  expect(seen).toMatchObject([{ path: "/search", authorization: "Bearer made-up-tavily" }]);
  expect(JSON.parse(seen[0].body).query).toBe(QUERY);
});

test("finding nothing is no failure", async () => {
  const { search } = await searcher(brave, { type: "search" });
  expect(await search()).toBe("Nothing was found.");
});

test.each([
  ["No search service is set up", () => ({}), {}, {}],
  ["Search is turned off", brave, {}, { web: { search: "off" } }],
  ["TAVILY_API_KEY is not set", brave, {}, { web: { search: "tavily" } }],
  ["Add json to search.formats", searxng, {}, { status: 403 }],
  ["engines did not answer: bing,timeout", searxng, { results: [], unresponsive_engines: [["bing", "timeout"]] }, {}],
  ['status 429. {"error":"slow down"}', brave, { error: "slow down" }, { status: 429 }],
])("a failure says: %s", async (message, variables, answer, options) => {
  const { search } = await searcher(variables, answer, options);
  await expect(search()).rejects.toThrow(message);
});
