// The door's far side.

import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import { routeTo } from "../../access/addresses.ts";
import { hostOf, overdue, portOf } from "../../base/proxy-address.ts";

const CONNECT_MS = 30_000;
/** A socket that is piped both ways has more than the ten at which Node suspects a leak. */
export const PIPED_LISTENERS = 32;

export interface Way {
  socket: Socket;
  /** The owner's proxy, if `socket` leads to that and it expects whole addresses in plain HTTP. */
  forwarder?: URL;
}

async function ready(socket: Socket, event: string): Promise<Socket> {
  const timer = setTimeout(() => socket.destroy(overdue()), CONNECT_MS).unref();
  await once(socket, event).finally(() => clearTimeout(timer));
  return socket.on("error", () => {});
}

async function open(url: URL, allowed: readonly string[], mayForward: boolean): Promise<Way> {
  const { proxy, lookup } = await routeTo(url, allowed);
  const direct = { host: hostOf(url), port: portOf(url), lookup, autoSelectFamily: true, noDelay: true };
  if (!proxy) return { socket: await ready(connect(direct), "connect") };
  const { dialProxy, tunnel } = await import("../../base/tunnel.ts");
  const { signal } = new AbortController();
  if (mayForward && proxy.protocol !== "socks5:") return { socket: await dialProxy(proxy, signal), forwarder: proxy };
  return { socket: await tunnel(proxy, url, signal) };
}

/** So that nothing is left open for a client that has gone. */
function endWith(near: Socket, far: Socket): void {
  const cut = (): void => void (near.readableEnded && near.writableFinished ? far.destroySoon() : far.destroy());
  near.once("close", cut);
  far.setMaxListeners(PIPED_LISTENERS).once("close", () => near.off("close", cut));
  if (near.destroyed) far.destroy();
}

/** A TCP connection to an address that has passed the check. */
export async function dial(url: URL, allowed: readonly string[], near: Socket): Promise<Socket> {
  const { socket } = await open(url, allowed, false);
  endWith(near, socket);
  return socket;
}

/** The same for one request, with TLS that is verified if the address is `https:`. */
export async function dialWeb(url: URL, allowed: readonly string[], near: Socket, isUpgrade: boolean): Promise<Way> {
  const way = await open(url, allowed, url.protocol === "http:" && !isUpgrade);
  endWith(near, way.socket);
  if (url.protocol === "http:") return way;
  const host = hostOf(url);
  // Said outright, since NODE_TLS_REJECT_UNAUTHORIZED would otherwise decide.
  const options = { host, servername: isIP(host) ? undefined : host, rejectUnauthorized: true };
  return { socket: await ready(connectTls({ ...options, socket: way.socket.resume() }), "secureConnect") };
}
