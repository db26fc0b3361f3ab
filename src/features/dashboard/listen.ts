// All that an unopened dashboard costs: a listening socket. The rest is imported at the first request for it.

import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { DashboardContext } from "./context.ts";
import { say } from "./messages.ts";
import { SignInCodes, type TokenKind, tokenOf } from "./tokens.ts";

const EVERY_INTERFACE: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "[::1]" };

export interface Access {
  url: string;
  token: string;
  /** Stands for the dashboard's token, once. */
  code?: string;
}

/** Returns how to get in, which throws with the reason if nothing listens. It closes with the gateway. */
export async function listenForDashboard(context: DashboardContext): Promise<(kind: TokenKind) => Access> {
  const { settings, gateway, log } = context;
  const { enabled, host, port } = settings.config.dashboard;
  if (!enabled) return closed(say.off());

  const codes = new SignInCodes();
  let routes: Promise<RequestListener> | undefined;
  const server = createServer((request, response) => {
    if (request.url?.split("?")[0] === "/healthz") return void answerHealth(gateway, response);
    routes ??= import("./routes.ts").then(({ openRoutes }) => openRoutes(context, codes));
    routes
      .then((handle) => handle(request, response))
      .catch((err: unknown) => {
        log.error({ err }, "The dashboard could not be loaded");
        response.writeHead(500).end(String(say.notLoaded()));
      });
  });
  try {
    await once(server.listen({ port, host, signal: gateway.signal }), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? say.portTaken({ port }) : messageOf(error);
    const problem = say.cannotListen({ cause });
    log.warn(String(problem));
    return closed(problem);
  }
  gateway.signal.addEventListener("abort", () => server.closeAllConnections());

  context.takeover.hasWindow = true;

  const bound = server.address() as AddressInfo;
  const name = EVERY_INTERFACE[bound.address] ?? (bound.family === "IPv6" ? `[${bound.address}]` : bound.address);
  const url = `http://${name}:${bound.port}/`;
  log.info(`The dashboard is at ${url} (\`limpet dashboard\` signs you in)`);
  return (kind) => ({ url, token: tokenOf(settings, kind), code: kind === "dashboard" ? codes.make() : undefined });
}

/** Anyone who reaches the port may ask, so it names only the kinds of trouble. */
async function answerHealth({ health, channels }: Gateway, response: ServerResponse): Promise<void> {
  const failing = [...new Set((await health.check()).map(({ area }) => area))];
  const status = channels.status().every(({ state }) => state === "connected") ? "ok" : "degraded";
  response.writeHead(failing.length > 0 ? 503 : 200, {
    "content-type": "application/json",
    "cache-control": "no-store",
  });
  response.end(JSON.stringify(failing.length > 0 ? { status: "failing", failing } : { status }));
}

export const closed = (reason: Message) => (): never => {
  throw new UserError(reason);
};
