import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { timingSafeEqual } from "hono/utils/buffer";
import { listenerFor } from "../../src/base/listener.ts";
import { ChannelError, type Host } from "../contract.ts";
import type { Connection } from "../socket/connection.ts";
import { say } from "./messages.ts";
import type { Change } from "./parse.ts";
import type { WhatsAppSettings } from "./settings.ts";

const MAX_BODY_BYTES = 3 * 2 ** 20;
const REQUEST_MS = 30_000;
export const REACHED_KEY = "webhook reached";
export const CALLED_KEY = "webhook called with news";

/** Serves Meta's calls on any path. Meta repeats a call until it gets a 200, which is given once `take` has returned. */
export async function serveWebhook(
  settings: WhatsAppSettings,
  host: Host,
  take: (change: Change) => void,
  { signal, fail }: Connection,
): Promise<void> {
  async function shakeHands(context: Context): Promise<Response> {
    const { "hub.mode": mode, "hub.verify_token": token = "", "hub.challenge": challenge = "" } = context.req.query();
    if (mode !== "subscribe" || !(await timingSafeEqual(token, settings.verify_token))) return context.body(null, 403);
    note(REACHED_KEY);
    return context.text(challenge);
  }

  function note(key: string): void {
    if (!host.state.get(key)) host.state.set(key, "yes");
  }

  async function receive(context: Context): Promise<Response> {
    const signature = context.req.header("x-hub-signature-256");
    if (!signature) return context.body(null, 401);
    const body = Buffer.from(await context.req.arrayBuffer());
    const expected = `sha256=${createHmac("sha256", settings.app_secret).update(body).digest("hex")}`;
    if (!(await timingSafeEqual(signature, expected))) {
      host.warn(say.wrongSignature());
      return context.body(null, 401);
    }
    const { entry = [] }: { entry?: { changes?: { field: string; value: Change }[] }[] } = JSON.parse(body.toString());
    // An app's other numbers share its webhook.
    for (const { field, value } of entry.flatMap(({ changes = [] }) => changes))
      if (field === "messages" && value.metadata.phone_number_id === settings.phone_number_id) take(value);
    for (const key of [REACHED_KEY, CALLED_KEY]) note(key);
    return context.body(null, 200);
  }

  const app = new Hono()
    .get("*", shakeHands)
    .post("*", bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => context.body(null, 413) }), receive)
    .onError((error, context) => {
      host.log.warn(`A WhatsApp webhook call was not taken, and Meta will repeat it: ${error.message}`);
      return context.body(null, 500);
    });
  const listener = listenerFor(app);
  const server = createServer({ requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }, (request, response) =>
    listener(request, response.setHeader("connection", "close")),
  );
  server.on("error", ({ code }: NodeJS.ErrnoException) => {
    fail(
      new ChannelError("transient", say.cannotListen({ host: settings.host, port: settings.port, code: String(code) })),
    );
  });
  signal.addEventListener("abort", () => server.closeAllConnections());
  await once(server.listen({ host: settings.host, port: settings.port, signal }), "listening");
}
