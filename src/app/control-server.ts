import { once } from "node:events";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { ExplainedError } from "../base/errors.ts";
import { languageFor } from "../base/languages.ts";
import type { Home } from "../config/home.ts";
import type { Gateway, LocalMessage } from "../gateway/gateway.ts";
import { explainFailure } from "../store/database.ts";
import { linesOf, sendLine, socketPath } from "./control.ts";
import { say } from "./messages.ts";

const RENEW_EVERY_MS = 1000;

export type Methods = Record<string, (params: never) => unknown>;

interface Opening {
  method?: string;
  params?: never;
  /** The one that the answer's messages are put in. */
  language?: string;
}

export interface ControlServer {
  /** Takes no more callers, and resolves when the last has left. */
  drain(): Promise<void>;
  close(): void;
}

/**
 * A caller's first line names a method. Each is answered with one line, except `chat`, after which the caller sends
 * `LocalMessage`s and gets `ChatEvent`s. The caller of this holds the home's lock.
 */
export async function listenForControl(home: Home, gateway: Gateway, methods: Methods): Promise<ControlServer> {
  const sockets = new Set<Socket>();

  async function converse(socket: Socket): Promise<void> {
    const lines = linesOf<unknown>(socket);
    const { method = "", params, language } = ((await lines.next()).value ?? {}) as Opening;
    if (method !== "chat") {
      if (!Object.hasOwn(methods, method)) throw new ExplainedError(say.unknownMethod({ method }));
      return sendLine(socket, { result: (await methods[method]?.(params as never)) ?? null }, languageFor(language));
    }
    const chat = gateway.join("terminal", (event) => sendLine(socket, event));
    try {
      for await (const message of lines) chat.say(message as LocalMessage);
    } finally {
      chat.leave();
    }
  }

  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => undefined).on("close", () => sockets.delete(socket));
    converse(socket)
      .catch((error: unknown) => sendLine(socket, { error: explainFailure(error) }))
      .finally(() => socket.end());
  });
  const path = socketPath(home);
  const listen = async (): Promise<void> => {
    rmSync(path, { force: true });
    await once(server.listen(path), "listening");
    chmodSync(path, 0o600);
  };
  await listen();
  // A sync may delete it. Callers who are connected stay so.
  const renewal = setInterval(() => {
    if (existsSync(path)) return;
    server.close();
    listen().catch(() => undefined);
  }, RENEW_EVERY_MS).unref();
  return {
    drain() {
      clearInterval(renewal);
      return new Promise((resolve) => server.close(() => resolve()));
    },
    close() {
      clearInterval(renewal);
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
