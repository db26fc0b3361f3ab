import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { rootCause } from "../../src/base/errors.ts";
import { openSocket, proxyFor, useProxies } from "../../src/base/proxy.ts";
import { followProxy } from "../../src/config/proxy.ts";
import { PROXY_VARIABLE } from "../../src/config/secrets.ts";
import { showSetting } from "../../src/config/show.ts";
import { routeGrpc } from "../../src/features/shell/backends/grpc-relay.ts";
import { download } from "../../src/features/web/download.ts";
import { serve } from "../support/http.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { PROXY_PASSWORD, startProxy } from "../support/proxies.ts";
import { makeRun, makeSettings } from "../support/settings.ts";

/** What local DNS says. It knows no other name. */
const DNS = {
  "inside.far.test": ["10.0.0.5"],
  "mixed.far.test": ["8.8.8.8", "127.0.0.1"],
  "poisoned.far.test": ["8.8.8.8"],
  "placeholder.far.test": ["198.18.0.7"],
  "invented.lan": ["8.8.8.8"],
};
vi.mock("node:dns/promises", () => ({ lookup: async (name) => DNS[name].map((address) => ({ address })) }));

afterEach(() => {
  useProxies({});
  vi.unstubAllEnvs();
});

function follow(config, env = {}) {
  for (const name of Object.keys(process.env)) if (PROXY_VARIABLE.test(name)) vi.stubEnv(name, "");
  const settings = makeSettings(config, env);
  followProxy(settings);
  return settings;
}

const wayTo = (address) => proxyFor(new URL(address))?.href ?? "direct";

test("the setting comes before the variables, and a change holds at once", () => {
  const settings = follow({}, { https_proxy: "a:1", HTTPS_PROXY: "http://b:2", ALL_PROXY: "socks5h://c" });
  const ways = () => ["https://x.test", "wss://x.test", "imap://x.test:993", "http://x.test"].map(wayTo);
  expect(ways()).toEqual(["http://a:1/", "http://a:1/", "http://a:1/", "socks5://c:1080"]);
  settings.change([[["proxy"], "https://d:4"]]);
  expect(new Set(ways())).toEqual(new Set(["https://d:4/"]));
});

test.each([
  ...["localhost:8", "a.localhost", "localhost.", "127.9.9.9", "0x7f.1", "[::1]", "[::ffff:127.0.0.1]"].map((host) => [
    "",
    host,
    true,
  ]),
  ["*", "x.test", true],
  ["a.test, X.test", "api.x.test", true],
  [".x.test", "x.test", true],
  ["*.x.test", "api.x.test", true],
  ["x.test", "notx.test", false],
  ["x.test:443", "x.test", true],
  ["x.test:8443", "x.test", false],
  ["192.168.0.0/16", "192.168.4.4", true],
  ["192.168.0.0/16,10.0.0.0/99,4.4", "10.0.4.4", false],
  ["[fd00::1]:443", "[fd00::1]", true],
  ["fd00::/8", "[fd00::1]", true],
])("with NO_PROXY=%s, %s is direct: %s", (except, host, isDirect) => {
  useProxies({ secure: "http://p:1", except });
  expect(wayTo(`https://${host}`)).toBe(isDirect ? "direct" : "http://p:1/");
});

test("a proxy that cannot be used is an error, not a direct connection", () => {
  expect(() => follow({ proxy: "ftp://p" })).toThrow(/proxy.*must be an http:/);
  follow({}, { ALL_PROXY: "socks4://p:1" });
  expect(() => wayTo("https://x.test")).toThrow("ALL_PROXY must each be");
  expect(wayTo("http://localhost")).toBe("direct");
});

test("a login is kept in .env and masked, and the rest is no secret", () => {
  const settings = follow({}, { NO_PROXY: "example.com", HTTP_PROXY: "http://proxy.example:1" });
  settings.change([[["proxy"], "socks5://annie:short@p:1"]]);
  expect(settings.written(["proxy"])).toBe("${PROXY}");
  expect(showSetting(settings, ["proxy"])).not.toContain("short");
  expect(settings.secrets.mask("example.com http://proxy.example:1 socks5h://annie:short@p")).toBe(
    "example.com http://proxy.example:1 socks5h://[secret:proxy]@p",
  );
});

describe.each(["http", "socks5"])("through a proxy of kind %s", (scheme) => {
  async function start() {
    const proxy = await startProxy(scheme);
    const site = await serve(({ url, request, response, body }) => {
      const location = url.searchParams.get("to");
      response.writeHead(location ? 302 : 200, location ? { location } : {});
      response.end(`${request.headers.host.split(":")[0]}${body}${request.headers["proxy-authorization"] ?? ""}`);
    });
    onTestFinished(site.close);
    follow({ proxy: proxy.url });
    const at = (host) => site.url.replace("127.0.0.1", host);
    const read = async (url, allowed = []) => {
      const run = makeRun({ settings: { config: { web: { allow_private: allowed, trusted_hosts: [] } } } });
      return String((await download(new URL(url), { ...run, megabytes: 1 })).bytes);
    };
    return { proxy, site, at, read };
  }

  test("go fetch, WebSockets and sockets whose server speaks first, but not loopback", async () => {
    const { proxy, site, at } = await start();
    expect(await (await fetch(at("a.far.test"), { method: "POST", body: "!" })).text()).toBe("a.far.test!");
    expect(await (await fetch(site.url)).text()).toBe("127.0.0.1");

    new WebSocketServer({ server: site.server }).on("connection", (socket) => socket.close(1000, "bye"));
    for (const host of ["b.far.test", "127.0.0.1"])
      expect(String((await once(new WebSocket(at(host)), "close"))[1])).toBe("bye");

    const greeter = createServer((socket) => socket.end("220 hello"));
    onTestFinished(() => void greeter.close());
    const target = new URL(`smtp://c.far.test:${await listenOnLoopback(greeter)}`);
    const socket = await openSocket(target, new AbortController().signal);
    await new Promise(setImmediate);
    expect((await socket.toArray()).join("")).toBe("220 hello");
    expect(proxy.asked).toEqual(["a.far.test", "b.far.test", "c.far.test"]);
  });

  test("goes a gRPC client, by a relay that serves nobody else", async () => {
    const { proxy, at } = await start();
    await routeGrpc();
    const { port, username, password } = new URL(process.env.grpc_proxy);
    function ask(login) {
      const headers = { "proxy-authorization": `Basic ${btoa(login)}` };
      const path = new URL(at("a.far.test")).host;
      return once(request({ host: "127.0.0.1", port, method: "CONNECT", path, headers }).end(), "connect");
    }
    expect((await ask(`${username}:another`))[0].statusCode).toBe(407);
    const [, socket] = await ask(`${username}:${password}`);
    socket.write("GET / HTTP/1.0\r\nHost: there\r\n\r\n");
    expect((await socket.toArray()).join("")).toMatch(/200 OK.*there$/s);
    expect(proxy.asked).toEqual(["a.far.test"]);
  });

  test("a failure names the proxy, and not its password", async () => {
    const { proxy, at } = await start();
    const failure = (url) => fetch(url).catch((error) => rootCause(error).message);
    follow({ proxy: proxy.url.replace(PROXY_PASSWORD, "mistaken") });
    for (const url of [at("a.far.test"), "https://a.far.test"])
      expect(await failure(url)).toMatch(new RegExp(`^The proxy ${proxy.shown} did not connect.*(407|Authentication)`));
    follow({ proxy: `${scheme}://ann:secret@127.0.0.1:1` });
    expect(await failure(at("a.far.test"))).toBe(`The proxy ${scheme}://127.0.0.1:1 cannot be reached: ECONNREFUSED`);
  });

  test("a page is read although local DNS fails or lies", async () => {
    const { at, read } = await start();
    for (const host of ["unknown.far.test", "poisoned.far.test", "placeholder.far.test"])
      expect(await read(at(host))).toBe(host);
    for (const entry of ["inside.far.test", "10.0.0.0/8"])
      expect(await read(at("inside.far.test"), [entry])).toBe("inside.far.test");
  });

  test("the proxy is never asked for a private address, at first or after a redirect", async () => {
    const { proxy, at, read } = await start();
    const literals = ["127.0.0.1", "2130706433", "10.0.0.5", "0xa.5", "[::ffff:10.0.0.5]", "[fd00::1]"];
    const names = [
      "localhost",
      "nas",
      "NAS.local.",
      "db.internal",
      "invented.lan",
      "inside.far.test",
      "mixed.far.test",
    ];
    for (const host of [...literals, ...names, "10.0.0.5.far.test", "app-127-0-0-1.far.test"])
      for (const url of [at(host), `${at("a.far.test")}/?to=${encodeURIComponent(at(host))}`])
        await expect(
          read(url).catch((error) => rootCause(error).message),
          url,
        ).resolves.toContain("not a public address");
    expect(new Set(proxy.asked)).toEqual(new Set(["a.far.test"]));
  });
});
