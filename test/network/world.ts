// A small internet on loopback: a package index, a Git host with an API, a stranger, and a private server.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { sendJson, serve } from "../support/http.ts";
import { startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { makeCertificate, startProxy } from "../support/proxies.ts";
import { scratch } from "../support/system.ts";

export const KEY = "ghp_TheRealKey0123456789abcdefghijkl";
const WHEEL = "greet-1.0-py3-none-any.whl";

function makePackages() {
  const cwd = scratch();
  for (const folder of ["package", "greet-1.0.dist-info"]) mkdirSync(join(cwd, folder));
  const files = {
    "package/package.json": '{"name":"shout","version":"1.0.0"}',
    "package/index.js": "module.exports = (text) => text.toUpperCase();",
    "greet.py": 'WORD = "hello"',
    "greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
    "greet-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "greet-1.0.dist-info/RECORD": "",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  execFileSync("sh", ["-ec", `tar czf shout.tgz package; python3 -m zipfile -c ${WHEEL} greet.py greet-1.0*`], { cwd });
  return cwd;
}

async function serveTls(certificate, name, handle) {
  const seen = [];
  const server = createServer(certificate, async (request, response) => {
    const body = await buffer(request);
    seen.push({ method: request.method, url: request.url, headers: request.headers, body: String(body) });
    await handle({ request, response, body, url: new URL(request.url, url) });
  });
  onTestFinished(() => server.close().closeAllConnections());
  const host = `${name}:${await listenOnLoopback(server)}`;
  const url = `https://${host}`;
  return { host, url, seen };
}

function answerAsGit(root, { request, response, body, url }) {
  const env = {
    ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "ann" },
    ...{ PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1), REQUEST_METHOD: request.method },
    CONTENT_TYPE: request.headers["content-type"],
  };
  const { stdout } = spawnSync("git", ["http-backend"], { env, input: body });
  const type = /Content-Type: (.*)/.exec(String(stdout))[1];
  response.writeHead(200, { "content-type": type }).end(stdout.subarray(stdout.indexOf("\r\n\r\n") + 4));
}

async function answerAsForge(root, exchange) {
  const { request, response, url } = exchange;
  const { authorization = "" } = request.headers;
  const echo = JSON.stringify(request.headers);
  if (url.pathname === "/redirect") return response.writeHead(302, { location: url.searchParams.get("to") }).end();
  if (url.pathname === "/echo") return response.writeHead(200, { "x-echo": authorization }).end(echo);
  if (url.pathname === "/gzip") return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(echo));
  if (url.pathname === "/hex") return response.end(Buffer.from(authorization).toString("hex"));
  if (url.pathname === "/slowly") {
    for (const piece of authorization.match(/.{1,9}/g)) await setTimeout(5, response.write(piece));
    return response.end();
  }
  const login = authorization.startsWith("Basic ") ? atob(authorization.slice(6)) : authorization;
  if (login.split(/[ :]/)[1] !== KEY) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
  return url.pathname.startsWith("/app.git") ? answerAsGit(root, exchange) : sendJson(response, { login: "ann" });
}

export function serveIndex(certificate, name) {
  const packages = makePackages();
  return serveTls(certificate, name, ({ response, url: { pathname, origin } }) => {
    const version = { name: "shout", version: "1.0.0", dist: { tarball: `${origin}/shout.tgz` } };
    if (pathname === "/shout")
      sendJson(response, { name: "shout", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } });
    else if (pathname === "/simple/greet/")
      response.writeHead(200, { "content-type": "text/html" }).end(`<a href="/${WHEEL}">${WHEEL}</a>`);
    else if (/\.(tgz|whl)$/.test(pathname)) response.end(readFileSync(join(packages, pathname)));
    else response.writeHead(404).end();
  });
}

/** Every name under far.test is known only to the owner's proxy, which connects to nothing else. */
export async function startWorld() {
  const [certificate, repositories] = [makeCertificate(), scratch()];
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", "app.git"], { cwd: repositories });
  const forge = await serveTls(certificate, "git.far.test", (exchange) => answerAsForge(repositories, exchange));
  const index = await serveIndex(certificate, "index.far.test");
  const answer = ({ response }) => response.end("reached");
  const stranger = await serveTls(certificate, "stranger.far.test", answer);
  const impostor = await serveTls(makeCertificate(), "impostor.far.test", answer);
  const { server, url, close } = await serve(answer);
  onTestFinished(close);
  const hidden = { port: new URL(url).port, connections: 0 };
  server.on("connection", () => hidden.connections++);

  const [upstream, telegram] = await Promise.all([startProxy("http"), startTelegram()]);
  const config = {
    proxy: upstream.url,
    web: { trusted_hosts: [index.host], allow_private: [forge.host, stranger.host, impostor.host] },
    terminal: { credentials: { GH_TOKEN: [forge.host, impostor.host] } },
  };
  const script = [];
  const next = () => script.shift() ?? "Finished.";
  const bot = await startLimpet({ platforms: [telegram], config, env: { GH_TOKEN: KEY }, start: false });
  bot.model.respondWith(next);
  await bot.start({ env: { NODE_EXTRA_CA_CERTS: certificate.file } });
  return { bot, telegram, script, upstream, forge, index, stranger, impostor, hidden, repositories };
}
