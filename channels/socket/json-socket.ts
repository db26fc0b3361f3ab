import { once } from "node:events";
import WebSocket from "ws";
import { ChannelError } from "../contract.ts";
import { unreachable } from "../http.ts";
import { say } from "../messages.ts";
import type { Connection } from "./connection.ts";

const HEARTBEAT_MS = 30_000;
const CLOSE_DEADLINE_MS = 1000;

interface Handlers<Frame> {
  /** An error from it ends the connection. */
  take(frame: Frame): void;
  /** Asks for a sign of life. By default that is a WebSocket ping. */
  beat?(): void;
}

/** A WebSocket of JSON frames that lasts as long as `connection`, and fails it when closed or silent for two beats. */
export class JsonSocket<Frame> {
  readonly opened: Promise<void>;
  /** Resolves when no more frames can come. */
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;

  constructor(platform: string, url: string, { signal, fail }: Connection, { take, beat }: Handlers<Frame>) {
    signal.throwIfAborted();
    const socket = new WebSocket(url, { handshakeTimeout: HEARTBEAT_MS });
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", () => resolve()));
    this.opened = once(socket, "open").then(
      () => undefined,
      (error) => Promise.reject(unreachable(platform, error)),
    );

    let silentBeats = 0;
    const heartbeat = setInterval(() => {
      if (++silentBeats > 2) fail(new ChannelError("transient", say.silent({ platform })));
      else if (socket.readyState === WebSocket.OPEN) beat ? beat() : socket.ping();
    }, HEARTBEAT_MS);
    for (const sign of ["message", "pong"])
      socket.on(sign, () => {
        silentBeats = 0;
      });

    socket.on("message", (data) => {
      try {
        // WeCom leaves control characters unescaped in what people wrote.
        take(JSON.parse(String(data).replace(/[^\P{Cc}\n\t]/gu, "")));
      } catch (error) {
        fail(error instanceof SyntaxError ? new ChannelError("transient", say.badFrame({ platform })) : error);
      }
    });
    socket.on("error", (error) => fail(unreachable(platform, error)));
    socket.on("close", () => fail(new ChannelError("transient", say.closed({ platform }))));
    signal.addEventListener("abort", () => {
      clearInterval(heartbeat);
      socket.close();
      setTimeout(() => socket.terminate(), CLOSE_DEADLINE_MS).unref();
    });
  }

  send(frame: object): void {
    this.#socket.send(JSON.stringify(frame));
  }
}
