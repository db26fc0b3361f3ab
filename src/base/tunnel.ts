// Connections through a proxy. This is loaded only once one is set.

import { once } from "node:events";
import { request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import { SocksClient } from "socks";
import { Agent, type buildConnector, type Dispatcher } from "undici";
import { unlessAborted, withDeadline } from "./abort.ts";
import { CONNECT_MS, PROBE_AFTER_MS } from "./connecting.ts";
import { codeOf, ExplainedError, textOf } from "./errors.ts";
import { addressOf, hostOf, loginOf, overdue, ProxyError, portOf, say, withoutLogin } from "./proxy-address.ts";

/** A step may cross two connections: to the proxy, and on from there. */
const STEP_MS = 2 * CONNECT_MS;

const never = (): AbortSignal => new AbortController().signal;

/** Without a `target`, it is the proxy itself that was not reached. */
function failureOf(through: URL, error: unknown, target?: URL): ProxyError {
  const [proxy, code] = [withoutLogin(through), codeOf(error)];
  const problem = target
    ? say.notConnected({ proxy, host: target.host, cause: textOf(error) })
    : say.unreachable({ proxy, cause: code ?? textOf(error) });
  return Object.assign(new ProxyError(problem), { code: code ?? "EPROXY" });
}

const refusalOf = (status?: number): Error => new ExplainedError(status === 407 ? say.badLogin() : `HTTP ${status}`);

/** Waits for a socket to be ready, and leaves none behind if it never is. */
function settle<Result>(socket: Socket, signal: AbortSignal, ready: Promise<Result>): Promise<Result> {
  // Between two steps nobody listens, and the next one finds the socket closed.
  socket.on("error", () => {});
  return withDeadline(never(), STEP_MS, overdue, (late) => unlessAborted(unlessAborted(ready, signal), late)).catch(
    (error) => {
      socket.destroy();
      throw error;
    },
  );
}

async function dial(url: URL, signal: AbortSignal): Promise<Socket> {
  const options = { noDelay: true, keepAlive: true, keepAliveInitialDelay: PROBE_AFTER_MS };
  const socket = connect({ host: hostOf(url), port: portOf(url), ...options });
  await settle(socket, signal, once(socket, "connect"));
  return socket;
}

async function withTls(url: URL, socket: Socket, signal: AbortSignal): Promise<Socket> {
  if (url.protocol !== "https:") return socket;
  const host = hostOf(url);
  const secured = connectTls({ socket, host, servername: isIP(host) ? undefined : host, ALPNProtocols: ["http/1.1"] });
  await settle(secured, signal, once(secured, "secureConnect"));
  return secured;
}

export const dialProxy = (proxy: URL, signal: AbortSignal): Promise<Socket> =>
  dial(proxy, signal)
    .then((socket) => withTls(proxy, socket, signal))
    .catch((error) => Promise.reject(failureOf(proxy, error)));

export function loginHeader(proxy: URL): Record<string, string> {
  const { user, password } = loginOf(proxy);
  return user || password
    ? { "proxy-authorization": `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` }
    : {};
}

async function askHttp(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const path = addressOf(hostOf(target), portOf(target));
  const headers = { host: path, ...loginHeader(proxy) };
  const asked = request({ method: "CONNECT", path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , early] = await once(asked, "connect");
  if (statusCode !== 200) throw refusalOf(statusCode);
  // A mail server speaks first, and its greeting can come with the proxy's answer.
  socket.unshift(early);
}

async function askSocks(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const { user: userId, password } = loginOf(proxy);
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), userId, password },
    destination: { host: hostOf(target), port: portOf(target) },
  });
  // A moment later, the library lets flow what came with the proxy's answer, whether or not anybody listens yet.
  const early: Buffer[] = [];
  const keep = (data: Buffer): void => void early.push(data);
  socket.on("data", keep);
  await setImmediate();
  socket.pause().off("data", keep).unshift(Buffer.concat(early));
}

/** A TCP connection to `target`, whose name the proxy resolves. It may be paused. */
export async function tunnel(proxy: URL, target: URL, signal: AbortSignal): Promise<Socket> {
  const socket = await dialProxy(proxy, signal);
  const ask = proxy.protocol === "socks5:" ? askSocks : askHttp;
  await settle(socket, signal, ask(socket, proxy, target)).catch((error) => {
    // The error of `socks` holds the password, so it is not kept as the cause.
    throw failureOf(proxy, error, target);
  });
  return socket;
}

/** A connection to a web server, with TLS if its address says so. */
export async function connectTo(target: URL, proxy: URL | undefined, signal = never()): Promise<Socket> {
  const socket = await (proxy ? tunnel(proxy, target, signal) : dial(target, signal));
  return withTls(target, socket.resume(), signal);
}

/** For undici, with the connections that `open` makes. */
export function dispatcherOver(open: (target: URL) => Promise<Socket>): Agent {
  const connector: buildConnector.connector = async ({ protocol, host }, done) => {
    let socket: Socket;
    try {
      socket = await open(new URL(`${protocol}//${host}`));
    } catch (error) {
      return done(error as Error, null);
    }
    done(null, socket);
  };
  return new Agent({ connect: connector });
}

/** Sends each request the way that `proxyFor` says. */
export function routingDispatcher(proxyFor: (target: URL) => URL | undefined): Dispatcher {
  const forwardingProxyFor = (target: URL): URL | undefined => {
    const proxy = target.protocol === "http:" ? proxyFor(target) : undefined;
    return proxy?.protocol === "socks5:" ? undefined : proxy;
  };
  const agent = dispatcherOver((target) => {
    const proxy = forwardingProxyFor(target);
    return proxy ? dialProxy(proxy, never()) : connectTo(target, proxyFor(target));
  });
  // Proxies commonly refuse a tunnel to port 80, and expect plain HTTP with the whole address in its first line.
  return agent.compose((dispatch) => (options, handler) => {
    const target = new URL(String(options.origin));
    const proxy = forwardingProxyFor(target);
    if (!proxy) return dispatch(options, handler);
    const start = handler.onResponseStart?.bind(handler);
    handler.onResponseStart = (controller, status, ...rest) =>
      status === 407
        ? controller.abort(failureOf(proxy, refusalOf(status), target))
        : start?.(controller, status, ...rest);
    const login = loginHeader(proxy);
    const headers = Array.isArray(options.headers)
      ? [...options.headers, ...Object.entries(login).flat()]
      : { ...options.headers, ...login };
    return dispatch({ ...options, path: target.origin + options.path, headers }, handler);
  });
}
