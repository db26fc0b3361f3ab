import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { createApi as discordApi } from "../../channels/discord/api.ts";
import { requestJson } from "../../channels/http.ts";
import { createApi as slackApi } from "../../channels/slack/api.ts";
import { connector } from "../../channels/telegram/api.ts";
import { rootCause } from "../../src/base/errors.ts";
import { useProxies } from "../../src/base/proxy.ts";
import { routingDispatcher } from "../../src/base/tunnel.ts";
import { httpTransport } from "../../src/features/mcp/http.ts";
import { ask } from "../../src/models/http.ts";
import { serve } from "../support/http.ts";
import { startProxy } from "../support/proxies.ts";

const { signal } = new AbortController();
const ANSWER = JSON.stringify({ jsonrpc: "2.0", id: 1, result: {} });
const SHORT = { headersTimeout: 1, bodyTimeout: 1 };

/** Each caller waits at a server that is silent until `dispatcher` has given up on a plain `fetch` that came later. */
async function outwait(dispatcher, silentBefore, host, callers) {
  const before = getGlobalDispatcher();
  setGlobalDispatcher(dispatcher);
  onTestFinished(() => setGlobalDispatcher(before));
  const waiting = [];
  const site = await serve(({ response, url }) => {
    const answer = url.pathname === "/mcp" ? ANSWER : '{"ok":true}';
    response.setHeader("content-type", "application/json");
    if (silentBefore === "BODY") response.write(" ");
    waiting.push(() => response.end(answer));
  });
  onTestFinished(site.close);
  const url = site.url.replace("127.0.0.1", host);
  const calls = Promise.allSettled(callers.map((call) => call(url)));
  await expect.poll(() => waiting.length).toBe(callers.length);
  const plain = fetch(url).then((response) => response.text());
  expect(await plain.catch((error) => rootCause(error).code)).toBe(`UND_ERR_${silentBefore}_TIMEOUT`);
  for (const answer of waiting) answer();
  return (await calls).map(({ reason }) => reason).filter(Boolean);
}

const askModel = (url) => ask({ api: "ollama" }, url, signal, {});

test.each(["HEADERS", "BODY"])("Node's own wait for the %s ends no call that has a deadline", async (part) => {
  const failures = await outwait(new Agent(SHORT), part, "127.0.0.1", [
    askModel,
    (url) => requestJson("Feishu", url, { body: {}, signal }),
    (url) => connector("1:a", url)(signal).getMe(),
    (api_url) => slackApi({ api_url, token: "a" }, console)(signal, (web) => web.auth.test()),
    (api_url) => discordApi({ api_url, token: "a" })("GET", "/users/@me", signal),
    (url) => httpTransport({ url: `${url}/mcp`, headers: {} }).send({ jsonrpc: "2.0", id: 1, method: "ping" }),
  ]);
  expect(failures).toEqual([]);
});

test.each(["http", "socks5"])("nor through a proxy of kind %s", async (scheme) => {
  const proxy = await startProxy(scheme);
  useProxies({ plain: proxy.url });
  onTestFinished(() => useProxies({}));
  const routed = routingDispatcher(() => new URL(proxy.url.replace("socks5h", "socks5")));
  const hasty = routed.compose((dispatch) => (options, handler) => dispatch({ ...SHORT, ...options }, handler));
  expect(await outwait(hasty, "HEADERS", "a.far.test", [askModel])).toEqual([]);
});
