// The gRPC client in Modal's SDK learns of a proxy only from the environment, and goes round any but a plain HTTP one.
// So it is given one on loopback, which passes each connection on the way that Limpet's own go.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { isProxySet, openSocket } from "../../../base/proxy.ts";

let started: Promise<void> | undefined;

export async function routeGrpc(): Promise<void> {
  if (isProxySet()) started ??= startRelay();
  await started;
}

async function startRelay(): Promise<void> {
  // Others on this machine must not get the use of the owner's proxy.
  const login = `limpet:${randomUUID()}`;
  async function relay({ url, headers }: IncomingMessage, near: Duplex): Promise<void> {
    if (headers["proxy-authorization"] !== `Basic ${btoa(login)}`) return void near.end("HTTP/1.1 407 No\r\n\r\n");
    const far = await openSocket(new URL(`https://${url}`), new AbortController().signal);
    near.write("HTTP/1.1 200 OK\r\n\r\n");
    await pipeline(near, far, near);
  }
  const server = createServer().on("connect", (request, near) => {
    near.on("error", () => {});
    relay(request, near).catch(() => near.destroy());
  });
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  process.env.grpc_proxy = `http://${login}@127.0.0.1:${(server.address() as AddressInfo).port}`;
  // The relay decides on exceptions, so the client is kept from reading no_proxy.
  process.env.no_grpc_proxy = "localhost";
}
