// The door by itself, between real clients and loopback servers.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import fc from "fast-check";
import { ProxyAgent, WebSocket } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { useProxies } from "../../src/base/proxy.ts";
import { Scrubber } from "../../src/features/network/credentials.ts";
import { openDoor } from "../../src/features/network/door.ts";
import { placeholderOf } from "../../src/features/network/keeper.ts";
import { serve } from "../support/http.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { makeCertificate, startProxy } from "../support/proxies.ts";

const KEY = { name: "KEY", value: "real/key-0123456789", isHostTrusted: true };

async function listen(server) {
  onTestFinished(() => void server.close());
  return listenOnLoopback(server);
}

async function startDoor(more = {}) {
  const [problems, received, life, listener] = [[], new Set(), new AbortController(), createServer()];
  const keeper = {
    privateHosts: () => ["127.0.0.1", "web.far.test"],
    admit() {},
    onReceived: (url) => received.add(url.host),
    onProblem: (_, problem) => problems.push(String(problem)),
    ...more,
  };
  const door = openDoor(listener, keeper, life.signal);
  onTestFinished(() => life.abort());
  const port = await listen(listener);
  const curl = (...args) =>
    new Promise((resolve) =>
      execFile("curl", ["-qsS", "--noproxy", "", "-x", `127.0.0.1:${port}`, ...args], (_, out, err) =>
        resolve(out + err),
      ),
    );
  async function tunnel(target) {
    const socket = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
    socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n\r\n`);
    await once(socket, "readable");
    expect(String(socket.read(39))).toBe("HTTP/1.1 200 Connection established\r\n\r\n");
    return socket;
  }
  return { door, port, curl, tunnel, problems, received };
}

async function startEcho() {
  const seen = [];
  const server = await serve(({ request, response, body }) => {
    seen.push(request.headers);
    response.end(`${request.method} ${request.url} ${body.length} ${request.headers.authorization ?? "-"}`);
  });
  onTestFinished(server.close);
  return { ...server, seen, port: new URL(server.url).port };
}

test("passes on requests as they were written, several on one connection, with bodies of any framing", async () => {
  const [{ curl, received }, { url, port }] = await Promise.all([startDoor(), startEcho()]);
  expect(await curl("--path-as-is", `${url}/a/../b?c='`, `${url}?d`)).toBe("GET /a/../b?c=' 0 -GET /?d 0 -");
  expect(await curl("-d", "x".repeat(70_000), "-H", "Expect: 100-continue", url)).toBe("POST / 70000 -");
  expect(await curl("-d", "abc", "-H", "Transfer-Encoding: chunked", url)).toBe("POST / 3 -");
  expect([...received]).toEqual([`127.0.0.1:${port}`]);
});

test("a tunnel lets the server speak first, and answers a client that has finished sending", async () => {
  const { tunnel } = await startDoor();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let bytes = 0;
    socket.on("data", ({ length }) => (bytes += length)).on("end", () => socket.end(`got ${bytes}`));
    socket.write("hello, ");
  });
  const socket = await tunnel(`127.0.0.1:${await listen(server)}`);
  await expect.poll(() => socket.readableLength).toBe(7);
  expect(await text(socket.end(Buffer.alloc(3e6)))).toBe("hello, got 3000000");
});

test("a tunnel's TLS must name the host that was admitted", async () => {
  const { tunnel, problems } = await startDoor();
  const certificate = makeCertificate();
  const port = await listen(createHttpsServer(certificate, (_, response) => response.end()));
  const shake = async (servername) => {
    const socket = connectTls({ socket: await tunnel(`localhost:${port}`), servername, rejectUnauthorized: false });
    await once(socket, "secureConnect").finally(() => socket.destroy());
  };
  await shake("localhost");
  for (const name of ["other.far.test", ""]) await expect(shake(name)).rejects.toThrow();
  expect(problems).toEqual(Array(2).fill("The TLS handshake does not name this host."));
});

test("says why it refuses or fails, and survives nonsense", async () => {
  const admit = ({ pathname }) => (pathname === "/no" ? Promise.reject(new Error("Not today.")) : undefined);
  const [{ curl, port }, { url, seen }] = await Promise.all([startDoor({ admit }), startEcho()]);
  for (const line of ["GET / HTTP/1.1", "CONNECT x HTTP/1.1", "CONNECT a@127.0.0.1:1 HTTP/1.1", "\0\0"])
    expect(await text(connect(port, "127.0.0.1").end(`${line}\r\nHost: x\r\n\r\n`))).toMatch(/^HTTP\/1.1 400/);
  expect(await curl("-w", "%{http_code}", `${url}/no`)).toBe("Limpet: Not today.\n403");
  const gone = await startEcho();
  gone.close();
  expect(await curl("-w", "%{http_code}", gone.url)).toMatch(/ECONNREFUSED.*\n502/);
  expect(seen).toEqual([]);
});

test.each(["http", "socks5"])("goes through the owner's %s proxy, with its login", async (scheme) => {
  const [{ curl }, { port }, upstream] = await Promise.all([startDoor(), startEcho(), startProxy(scheme)]);
  useProxies({ plain: upstream.url, secure: upstream.url });
  onTestFinished(() => useProxies({}));
  for (const flags of [[], ["--proxytunnel"]])
    expect(await curl(...flags, `http://web.far.test:${port}/x`)).toBe("GET /x 0 -");
  expect(upstream.asked).toEqual(["web.far.test", "web.far.test"]);
});

test("a key goes over plain HTTP to a trusted private host alone, in a tunnel and a WebSocket too", async () => {
  const key = { ...KEY };
  const [{ curl, port }, { url, seen, server }] = await Promise.all([
    startDoor({ credentialsFor: () => [key] }),
    startEcho(),
  ]);
  const authorization = `Bearer ${placeholderOf("KEY")}`;
  const stars = `Bearer ${"*".repeat(KEY.value.length)}`;
  for (const flags of [[], ["--proxytunnel"]])
    expect(await curl(...flags, "-H", `Authorization: ${authorization}`, url)).toBe(`GET / 0 ${stars}`);
  expect(seen.map((headers) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${KEY.value}`));

  new WebSocketServer({ server }).on("connection", (socket, { headers }) =>
    socket.on("message", (said) => socket.send(`${said} ${headers.authorization}!`)),
  );
  const dispatcher = new ProxyAgent(`http://127.0.0.1:${port}`);
  const socket = new WebSocket(url.replace("http", "ws"), { dispatcher, headers: { authorization } });
  await once(socket, "open");
  socket.send("hi");
  expect((await once(socket, "message"))[0].data).toBe(`hi ${stars}!`);

  key.isHostTrusted = false;
  expect(await curl("-H", `Authorization: ${authorization}`, url)).toContain("KEY goes over plain HTTP only");
  expect(seen).toHaveLength(2);
});

test("an echo is overwritten wherever the stream is cut, and nothing else is", async () => {
  const [filler, cuts] = [fc.stringMatching(/^[a-z0-9 ]{0,30}$/), fc.array(fc.nat(120))];
  const property = fc.asyncProperty(filler, filler, cuts, async (before, after, places) => {
    const whole = `${before}${KEY.value}${after}real/`;
    const edges = [0, ...places.toSorted((a, b) => a - b), Infinity];
    const pieces = edges.slice(1).map((end, index) => Buffer.from(whole.slice(edges[index], end)));
    const stars = "*".repeat(KEY.value.length);
    expect(await text(Readable.from(pieces).pipe(new Scrubber([KEY])))).toBe(`${before}${stars}${after}real/`);
    expect(atob(new Scrubber([KEY]).clean(btoa(whole)).replaceAll("*", "A"))).not.toContain(KEY.value.slice(2, 8));
  });
  await fc.assert(property, { seed: 1 });
});
