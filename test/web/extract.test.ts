import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { pageText } from "../../src/features/web/html.ts";
import { webExtractTool } from "../../src/features/web/web-extract.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { serve } from "../support/http.ts";
import { makeRun, makeSettings } from "../support/settings.ts";

/** A site whose pages are `[body, headers, status]` by path. One that is missing never answers. */
async function site(pages) {
  const visits = [];
  const { url, close } = await serve(({ url, response }) => {
    visits.push(url.pathname);
    const [body, headers = { "content-type": "text/html" }, status = 200] = pages[url.pathname] ?? [];
    if (body !== undefined) response.writeHead(status, headers).end(body);
  });
  onTestFinished(close);
  return { url, host: new URL(url).host, visits };
}

async function reader(pages, web = {}, askModel = () => Promise.reject(new Error("no model"))) {
  const own = await site(pages);
  const settings = makeSettings({ web: { allow_private: own.host, ...web } });
  const tool = webExtractTool({
    settings,
    agent: { askWithin: (run, prompt, { task }) => askModel(task, prompt, run) },
  });
  const read = (path, input = {}, run = {}) =>
    tool.run({ url: new URL(path, own.url).href, ...input }, makeRun({ settings, ...run }));
  return { ...own, tool, read };
}

const PLAIN = { "content-type": "text/plain" };
const redirect = (location) => ["", { location }, 302];
const PROSE = "Limpets return to the same spot on the rock after each tide, and grind it to fit their shell. ";

test("an article loses its surroundings and keeps its links", async () => {
  const html = `<html><head><title>Tides</title><script>track()</script></head><body><div class="sidebar">Buy now</div>
    <article><p>${PROSE.repeat(9)}<a href="more?a=1&amp;b=2">More</a></p></article></body></html>`;
  const { read, url } = await reader({ "/old": redirect("/news/tides"), "/news/tides": [html] });
  const sources = [];
  const text = await read("/old", {}, { read: sources });
  expect(text).toMatch(/^Tides\n\nLimpets return/);
  expect(text).toContain(`More [${url}/news/more?a=1&b=2]`);
  expect(text).not.toMatch(/Buy now|track/);
  expect(sources).toEqual(["web"]);
});

test.each([
  ["", ""],
  ["just words", "just words"],
  ["<!doctype html><title>T</title><h1>Low tide</h1><nav>Menu</nav>", "T\n\nLow tide"],
  ["<table><tr><th>Day<th>Height<tr><td>Mon<td>1.2</table>", "| Day | Height \n| Mon | 1.2"],
  ["<pre>if a &lt; b:\n    go()</pre>", "if a < b:\n    go()"],
  ['<a href="#top">Up</a> <a href="http://[">Broken</a>', "Up Broken"],
  ['<base href="/docs/"><a href="tides">Tides</a>', "Tides [https://example.com/docs/tides]"],
])("a page without an article is read whole: %j", (html, expected) => {
  expect(pageText(html, "https://example.com/")).toBe(expected);
});

test("a page is decoded as it declares", async () => {
  const { read } = await reader({
    "/header": [Buffer.from("caf\xe9 \x80", "latin1"), { "content-type": "text/plain; charset=ISO-8859-1" }],
    "/meta": [Buffer.from('<meta charset="shift_jis"><p>\x8a\x4c', "latin1")],
  });
  expect(await read("/header")).toBe("café €");
  expect(await read("/meta")).toBe("貝");
});

test("a PDF is read whatever type it is served as, and other binary files are refused", async () => {
  const pdf = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 42>>stream
BT /F 12 Tf 10 50 Td (High water) Tj ET
endstream endobj
trailer<</Root 1 0 R>>`;
  const { read } = await reader({
    "/table": [pdf],
    "/zip": [gzipSync("x"), { "content-type": "application/octet-stream" }],
  });
  expect(await read("/table")).toBe("[Page 1 of 1]\nHigh water");
  await expect(read("/zip")).rejects.toThrow("is not UTF-8 text");
});

test("a long page is summarised, and its beginning is given if that fails", async () => {
  const asked = [];
  const answers = ["All about shells.", ""];
  const askModel = async (task, prompt) => asked.push({ task, prompt }) && answers.shift();
  const { read } = await reader({ "/": ["shell ".repeat(20_000), PLAIN] }, { page_chars: 11 }, askModel);
  expect(await read("/", { question: "Which shells?" })).toBe(
    "[A summary of the first 100000 of the page's 120000 characters]\nAll about shells.",
  );
  expect(asked).toEqual([{ task: "web_extract", prompt: expect.stringContaining("Question: Which shells?") }]);
  expect(await read("/")).toMatch(/No summary: the model wrote nothing\]\nshell shell$/);
});

test("an unlisted private address is never contacted, however it is written or reached", async () => {
  const other = await site({ "/": ["private"] });
  const { port } = new URL(other.url);
  const addresses = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"].map(
    (host) => `http://${host}:${port}/`,
  );
  const { read } = await reader(
    Object.fromEntries(addresses.map((address, index) => [`/${index}`, redirect(address)])),
  );
  for (const path of [...addresses, "/0", "/1", "/2", "/3"])
    await expect(read(path)).rejects.toThrow("web.allow_private");
  expect(other.visits).toEqual([]);
});

test("a listed name is reached by owners and not by guests", async () => {
  const { url, visits } = await site({ "/": ["Router", PLAIN] });
  const settings = makeSettings({ web: { allow_private: "localhost" } });
  const tool = webExtractTool({ settings });
  const input = { url: url.replace("127.0.0.1", "localhost") };
  const guest = makeRun({ settings, origin: { ...TERMINAL_ORIGIN, role: "guest" } });
  await expect(tool.run(input, guest)).rejects.toThrow("not a public address");
  expect(visits).toEqual([]);
  expect(await tool.run(input, makeRun({ settings }))).toBe("Router");
});

test("each failure names its cause", async () => {
  const bomb = [gzipSync(Buffer.alloc(3_000_000)), { ...PLAIN, "content-encoding": "gzip" }];
  const pages = {
    "/bomb": bomb,
    "/loop": redirect("/loop"),
    "/ftp": redirect("ftp://127.0.0.1/"),
    "/gone": ["", {}, 404],
  };
  const { read, tool } = await reader(pages, { page_mb: 1 });
  await expect(read("/bomb")).rejects.toThrow("larger than 1 MB");
  await expect(read("/loop")).rejects.toThrow("redirects more than 10 times");
  await expect(read("/gone")).rejects.toThrow("status 404");
  await expect(read("/ftp")).rejects.toThrow("Only a full http");
  await expect(tool.run({ url: "tides" }, makeRun())).rejects.toThrow("Only a full http");
});

test("the deadline covers a silent server and a page that is slow to parse", async () => {
  const { read } = await reader({ "/deep": [`<html><body>${"<div><p>x".repeat(200_000)}`] }, { timeout: "300ms" });
  await expect(read("/silent")).rejects.toThrow("longer than 300ms");
  await expect(read("/deep")).rejects.toThrow("longer than 300ms");
});

test("stopping the run stops the download", async () => {
  const { read, visits } = await reader({});
  const stop = new AbortController();
  const reading = read("/silent", {}, { signal: stop.signal });
  await expect.poll(() => visits).toHaveLength(1);
  stop.abort(new Error("stopped"));
  await expect(reading).rejects.toThrow("stopped");
});
