import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";

/** Serves a Hono app from a Node server. */
export const listenerFor = (app: Hono): RequestListener =>
  getRequestListener(
    // The adapter's own request cannot be copied, which `bodyLimit` does to one with a chunked body.
    ({ url, method, headers, body, signal }) =>
      app.fetch(new Request(url, { method, headers, body, signal, duplex: "half" } as RequestInit)),
    // By default it replaces the global Request and Response, which the channels and models use.
    { overrideGlobalObjects: false },
  );
