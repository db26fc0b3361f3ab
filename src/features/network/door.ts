// The proxy that is a sandbox's only way out.

import { createServer, type IncomingMessage, ServerResponse } from "node:http";
import type { Server, Socket } from "node:net";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { refusePrivateLiteral } from "../../access/addresses.ts";
import { ExplainedError, rootCause, textOf, UserError } from "../../base/errors.ts";
import { hostOf, portOf } from "../../base/proxy-address.ts";
import { dial, PIPED_LISTENERS } from "./dial.ts";
import { forward } from "./forward.ts";
import { isHello, peek, readHello } from "./hello.ts";
import type { Keeper } from "./keeper.ts";

/** Each takes two of the gateway's file descriptors. */
const MOST_CONNECTIONS = 256;
const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

/** Serves what a sandbox sends to `listener`, until `signal` aborts. */
export function openDoor(listener: Server, keeper: Keeper, signal: AbortSignal): Door {
  const door = new Door(keeper);
  listener.maxConnections = MOST_CONNECTIONS;
  listener.on("connection", (socket) => door.accept(socket));
  signal.addEventListener("abort", () => door.hangUp());
  return door;
}

export class Door {
  private readonly sockets = new Set<Socket>();
  /** Where the requests in a tunnel go, if the door reads them. */
  private readonly tunnels = new WeakMap<Socket, URL>();
  private readonly http = createServer({ requestTimeout: 0 });

  constructor(private readonly keeper: Keeper) {
    // A client that waits for a yes, or thinks between two requests, keeps its connection.
    this.http.keepAliveTimeout = 0;
    this.http
      .on("request", (request, response) => this.answer(request, response))
      .on("upgrade", (request: IncomingMessage, _, head) => {
        request.socket.unshift(head);
        this.answer(request, responseOn(request), true);
      })
      .on("connect", (request: IncomingMessage, _, head) => {
        request.socket.unshift(head);
        void this.connect(request);
      });
  }

  accept(socket: Socket): void {
    this.sockets.add(socket);
    socket.allowHalfOpen = true;
    socket.on("error", () => {}).on("close", () => this.sockets.delete(socket));
    this.http.emit("connection", socket.setNoDelay().setMaxListeners(PIPED_LISTENERS));
  }

  /** Cuts every connection. What comes again is judged again. */
  hangUp(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private async admit(url: URL, request?: IncomingMessage): Promise<void> {
    refusePrivateLiteral(url, this.keeper.privateHosts());
    await this.keeper.admit(url, request);
  }

  private async answer(request: IncomingMessage, response: ServerResponse, isUpgrade = false): Promise<void> {
    const tunnel = this.tunnels.get(request.socket);
    const path = request.url ?? "";
    const url = URL.parse(tunnel && path.startsWith("/") ? tunnel.origin + path : path);
    if (!url || (tunnel ? url.origin !== tunnel.origin : url.protocol !== "http:"))
      return refuse(response, 400, "This is a proxy. It takes a whole http:// address, or CONNECT.");
    try {
      // One server may answer for many hosts.
      const named = URL.parse(`${url.protocol}//${request.headers.host ?? url.host}`);
      if (named?.host !== url.host) throw new UserError("The Host header names another host than the address does.");
      await this.admit(url, request);
      await forward(url, request, response, this.keeper, isUpgrade);
    } catch (error) {
      this.fail(url, error, response);
    }
  }

  private async connect(request: IncomingMessage): Promise<void> {
    const near = request.socket;
    const url = targetOf(request.url ?? "");
    if (!url || this.tunnels.has(near)) return refuse(responseOn(request), 400, "CONNECT takes a host and a port.");
    const isInspected = this.keeper.inspects?.(url) ?? false;
    let far: Socket | undefined;
    try {
      await this.admit(url);
      const isRead = isInspected || url.protocol === "http:" || this.keeper.credentialsFor?.(url).length;
      if (!isRead) far = await dial(url, this.keeper.privateHosts(), near);
    } catch (error) {
      return this.fail(url, error, responseOn(request));
    }
    near.write(ESTABLISHED);
    await (far ? this.splice(url, near, far) : this.read(url, near, isInspected)).catch((error) => {
      this.fail(url, error);
      near.destroy();
    });
  }

  /** Passes bytes both ways. The server may speak first. */
  private async splice(url: URL, near: Socket, far: Socket): Promise<void> {
    far.allowHalfOpen = true;
    far.on("data", () => this.keeper.onReceived(url));
    pipeline(far, near, () => {});
    if (isHello(await peek(near))) far.write(await readHello(near, url));
    pipeline(near, far, () => {});
  }

  /** Takes the requests in a tunnel as its own. What is not HTTP, such as SSH, is passed on with no key, unless the host is inspected. */
  private async read(url: URL, near: Socket, isInspected: boolean): Promise<void> {
    const first = await peek(near);
    let [socket, origin] = [near, new URL(`http://${url.hostname}:${portOf(url)}`)];
    if (url.protocol === "https:" && isHello(first)) {
      const secureContext = await (await import("./authority.ts")).contextFor(hostOf(url));
      socket = new TLSSocket(near, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
      origin = url;
    } else if (url.protocol === "https:" && !isInspected && !/^[A-Z]+ /.test(first.toString("latin1", 0, 16)))
      return this.splice(url, near, await dial(url, this.keeper.privateHosts(), near));
    this.tunnels.set(socket, origin);
    this.http.emit("connection", socket);
  }

  private fail(url: URL, error: unknown, response?: ServerResponse): void {
    const cause = rootCause(error);
    const problem = textOf(error instanceof ExplainedError ? error : cause);
    this.keeper.onProblem(url, problem);
    // A failure of the network has a code, and a refusal has none.
    if (response) refuse(response, "code" in Object(cause) ? 502 : 403, String(problem));
  }
}

function targetOf(authority: string): URL | null {
  const port = /^[^/?#@\\]+:(\d+)$/.exec(authority)?.[1];
  return port ? URL.parse(`${Number(port) === 80 ? "http" : "https"}://${authority}`) : null;
}

/** For a connection that the HTTP server has let go of. */
function responseOn(request: IncomingMessage): ServerResponse {
  const { socket } = request;
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket.on("error", () => {}).on("drain", () => response.emit("drain")));
  return response.on("finish", () => socket.destroySoon());
}

function refuse(response: ServerResponse, status: number, problem: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`Limpet: ${problem}\n`);
}
