import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, request } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "./ports.ts";
import { scratch } from "./system.ts";

const [USER, PASSWORD] = ["ann", "p@ss/w:rd é"];
export const PROXY_PASSWORD = encodeURIComponent(PASSWORD);

/** A certificate for the names that only a proxy knows. `file` is for NODE_EXTRA_CA_CERTS. */
export function makeCertificate() {
  const folder = scratch();
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=far -keyout key -out cert
    -addext subjectAltName=DNS:*.far.test,IP:127.0.0.1`;
  execFileSync("openssl", args.split(/\s+/), { cwd: folder, stdio: "ignore" });
  const file = join(folder, "cert");
  return { file, key: readFileSync(join(folder, "key")), cert: readFileSync(file) };
}

function splice(near, far) {
  for (const socket of [near, far]) socket.on("error", () => {}).on("close", () => [near.destroy(), far.destroy()]);
  near.pipe(far).pipe(near);
}

/** As on a real network, a server's greeting can arrive in one piece with the proxy's answer. */
function admitTo(port, near, answer) {
  near.cork();
  near.write(answer);
  splice(near, connect(port, "127.0.0.1"));
  setTimeout(() => near.uncork(), 50);
}

async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return listenOnLoopback(server);
}

/** TLS in front of a loopback port. Resolves to its own port. */
export const startTlsFront = (port, certificate) =>
  listen(createTlsServer(certificate, (near) => splice(near, connect(port, "127.0.0.1"))));

/** Puts a local platform at https://NAME.far.test, with the WebSocket that it names at wss://NAME-socket.far.test. */
export async function moveFarAway(platform, certificate) {
  const { port } = new URL(platform.settings.api_url);
  const server = createHttpsServer(certificate, (incoming, response) => {
    const { url: path, method, headers } = incoming;
    const onward = request({ host: "127.0.0.1", port, path, method, headers }, async (answer) => {
      const body = await text(answer).catch(() => "");
      const { "content-length": _, ...rest } = answer.headers;
      response.writeHead(answer.statusCode, rest).end(body.replaceAll(`ws://127.0.0.1:${port}`, socketUrl));
    });
    incoming.pipe(onward.on("error", () => response.destroy()));
    response.on("close", () => onward.destroy());
  });
  const socketUrl = `wss://${platform.name}-socket.far.test:${await startTlsFront(port, certificate)}`;
  platform.settings.api_url = platform.settings.api_url
    .replace(`ws://127.0.0.1:${port}`, socketUrl)
    .replace(`http://127.0.0.1:${port}`, `https://${platform.name}.far.test:${await listen(server)}`);
  return platform;
}

/**
 * A proxy that wants a login. It resolves names under far.test to loopback, and connects to nothing else.
 * `asked` has the host of each request. `scheme` is http, https or socks5.
 */
export async function startProxy(scheme, certificate = undefined) {
  const asked = [];
  const knows = (host) => asked.push(host) && host.endsWith(".far.test");
  const server = scheme === "socks5" ? socksServer(knows) : httpServer(knows, scheme === "https" && certificate);
  const address = `127.0.0.1:${await listen(server)}`;
  return { asked, url: `${scheme}://${USER}:${PROXY_PASSWORD}@${address}`, shown: `${scheme}://${address}` };
}

function httpServer(knows, certificate) {
  const login = `Basic ${Buffer.from(`${USER}:${PASSWORD}`).toString("base64")}`;
  const refusalOf = ({ headers }, url) =>
    headers["proxy-authorization"] !== login ? 407 : !knows(url.hostname) && 502;
  const challenge = { "proxy-authenticate": 'Basic realm="proxy"' };
  return (certificate ? createHttpsServer(certificate) : createHttpServer())
    .on("request", (incoming, response) => {
      const url = new URL(incoming.url);
      const refusal = refusalOf(incoming, url);
      if (refusal) return response.writeHead(refusal, challenge).end();
      const { "proxy-authorization": _, ...headers } = incoming.headers;
      const path = url.pathname + url.search;
      const onward = request({ host: "127.0.0.1", port: url.port, path, method: incoming.method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      incoming.pipe(onward.on("error", () => response.destroy()));
      response.on("close", () => onward.destroy());
    })
    .on("connect", (incoming, near) => {
      const url = new URL(`tcp://${incoming.url}`);
      const refusal = refusalOf(incoming, url);
      if (refusal) return near.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
      admitTo(url.port, near, "HTTP/1.1 200 Connection established\r\n\r\n");
    });
}

/** RFC 1928 and 1929, for names only. */
function socksServer(knows) {
  async function admit(near) {
    const next = async (...answer) => {
      if (answer.length > 0) near.write(Buffer.from(answer));
      return (await once(near, "data"))[0];
    };
    if (!(await next()).subarray(2).includes(2)) return near.end(Buffer.from([5, 255]));
    const login = await next(5, 2);
    const [user, password] = [login.subarray(2, 2 + login[1]), login.subarray(3 + login[1])].map(String);
    if (user !== USER || password !== PASSWORD) return near.end(Buffer.from([1, 1]));
    const target = await next(1, 0);
    const reply = (code) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
    if (!knows(target[3] === 3 ? String(target.subarray(5, -2)) : "an address")) return near.end(reply(4));
    admitTo(target.readUInt16BE(target.length - 2), near, reply(0));
  }
  return createServer((near) => admit(near).catch(() => near.destroy()));
}
