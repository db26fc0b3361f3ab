// Which way a connection goes. `fetch` and `ws` obey it by themselves, also inside libraries. Any other socket is
// opened with `openSocket`, and another program is given `proxyVariables`.

import { EventEmitter, once } from "node:events";
import type { ClientRequest, RequestOptions } from "node:http";
import type { Agent } from "node:https";
import { createRequire } from "node:module";
import { BlockList, connect, isIP, type Socket } from "node:net";
import type { Dispatcher } from "undici";
import { ExplainedError } from "./errors.ts";
import { addressOf, hostOf, ProxyError, parseProxy, portOf, say } from "./proxy-address.ts";

/** Proxies' addresses as they were written, by the kind of traffic. */
export interface Proxies {
  /** For `http:` and `ws:`. */
  plain?: string;
  /** For all else. */
  secure?: string;
  /** The hosts that are reached directly, as in NO_PROXY. */
  except?: string;
}

/** Tells of each way that is chosen while a proxy is set. */
export const routes = new EventEmitter<{ chosen: [host: string, proxy: URL | undefined] }>();

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];
/** Where Node's `fetch` and each copy of undici look for the dispatcher that they share. */
const SHARED_DISPATCHERS = [1, 2].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));

let proxies: Proxies = {};
let isIntercepting = false;
let dispatcher: Promise<Dispatcher> | undefined;

/** For a thread, which has a `fetch` of its own. */
export const proxiesInUse = (): Proxies => proxies;
export const isProxySet = (): boolean => Boolean(proxies.plain ?? proxies.secure);

/** Holds for the whole process, from the next connection on. Until a proxy is set, nothing is loaded or replaced. */
export function useProxies(next: Proxies): void {
  if (JSON.stringify(next) === JSON.stringify(proxies)) return;
  proxies = next;
  dispatcher = undefined;
  if (isIntercepting || !isProxySet()) return;
  isIntercepting = true;
  interceptFetch();
  interceptWebSockets();
}

/** The proxy to reach `target` through, if any. A proxy that cannot be used is an error, never a direct connection. */
export function proxyFor(target: URL): URL | undefined {
  if (!isProxySet()) return undefined;
  const written = /^(http|ws):$/.test(target.protocol) ? proxies.plain : proxies.secure;
  const proxy = written && !exceptions().some((entry) => covers(entry, target)) ? requireProxy(written) : undefined;
  routes.emit("chosen", target.host, proxy);
  return proxy;
}

function requireProxy(written: string): URL {
  const proxy = parseProxy(written);
  if (proxy) return proxy;
  throw new ProxyError(say.badVariable());
}

const exceptions = (): string[] => [...LOOPBACK, ...(proxies.except?.toLowerCase().match(/[^\s,]+/g) ?? [])];

/** An entry is `*`, a domain with all below it, an address or a range, and may name a port. */
function covers(entry: string, target: URL): boolean {
  if (entry === "*") return true;
  const [, pattern = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(target)) return false;
  const host = hostOf(target).toLowerCase().replace(/\.$/, "");
  if (!isIP(host)) return `.${host}`.endsWith(`.${pattern.replace(/^\*?\.|\.$/g, "")}`);

  const [, network = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(pattern) ?? [];
  const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const allBits = familyOf(network) === "ipv6" ? 128 : 32;
  if (!isIP(network) || Number(bits) > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits ?? allBits), familyOf(network));
  return range.check(host, familyOf(host));
}

/** A TCP connection to the host and port of `target`, which `signal` cuts at any time. */
export async function openSocket(target: URL, signal: AbortSignal): Promise<Socket> {
  const proxy = proxyFor(target);
  const socket = proxy
    ? await (await import("./tunnel.ts")).tunnel(proxy, target, signal)
    : connect({ host: hostOf(target), port: portOf(target) });
  const cut = (): void => void socket.destroy(new ExplainedError(say.overdue()));
  signal.addEventListener("abort", cut);
  socket.on("close", () => signal.removeEventListener("abort", cut));
  if (signal.aborted) cut();
  if (!proxy) await once(socket, "connect");
  return socket;
}

/** The variables that send git or npm the same way. Empty ones override what it would inherit. */
export function proxyVariables(): Record<string, string> {
  if (!isProxySet()) return {};
  // To curl, plain socks5 means that names are resolved here.
  const spell = (written?: string) => (written ? requireProxy(written).href.replace(/^socks5:/, "socks5h:") : "");
  const variables = {
    http_proxy: spell(proxies.plain),
    https_proxy: spell(proxies.secure),
    all_proxy: "",
    // Not all programs know ranges, or a star among other entries.
    no_proxy: exceptions().includes("*") ? "*" : ["127.0.0.1", ...exceptions()].join(),
  };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => [name, name.toUpperCase()].map((each) => [each, value])),
  );
}

/** The shared dispatcher, less the 300 s that it waits for headers or between chunks, also during an upload. */
export const untimedDispatcher = {
  dispatch(options, handler) {
    const shared: Dispatcher = Reflect.get(globalThis, SHARED_DISPATCHERS[handler.onRequestStart ? 1 : 0] as symbol);
    return shared.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  },
} as Dispatcher;

/** For a request whose signal has a deadline, which is then the only one. */
export const untimedFetch: typeof fetch = (url, init) =>
  fetch(url, { ...init, dispatcher: untimedDispatcher } as unknown as RequestInit);

function interceptFetch(): void {
  const dispatch: Dispatcher["dispatch"] = (options, handler) => {
    dispatcher ??= import("./tunnel.ts").then(({ routingDispatcher }) => routingDispatcher(proxyFor));
    dispatcher.then((loaded) => loaded.dispatch(options, handler)).catch((error) => handler.onError?.(error));
    return true;
  };
  for (const key of SHARED_DISPATCHERS) Reflect.set(globalThis, key, { dispatch });
}

type Scheme = "http" | "https";
const clientOf = (
  scheme: Scheme,
): { Agent: typeof Agent; request(options: RequestOptions, ...rest: unknown[]): ClientRequest } =>
  createRequire(import.meta.url)(`node:${scheme}`);

/** For a library that makes requests with `node:http` or `node:https`. */
export function routingAgent(scheme: Scheme): Agent {
  const agent = new (clientOf(scheme).Agent)();
  agent.createConnection = ({ host, port }, done) => {
    const target = new URL(`${scheme}://${addressOf(String(host), String(port))}`);
    import("./tunnel.ts")
      .then(({ connectTo }) => connectTo(target, proxyFor(target)))
      .then((socket) => done?.(null, socket), done as (error: Error) => void);
    return undefined;
  };
  return agent;
}

/** `ws` goes round Node's global agents, and discord.js has no way to hand it another. */
function interceptWebSockets(): void {
  for (const scheme of ["http", "https"] as const) {
    const [client, agent] = [clientOf(scheme), routingAgent(scheme)];
    const { request } = client;
    client.request = (options, ...rest) => {
      const isWebSocket = Object(options.headers).Upgrade === "websocket" && !options.agent;
      return request(isWebSocket && isProxySet() ? { ...options, agent } : options, ...rest);
    };
  }
}
