import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { ChannelError, type Host } from "../contract.ts";
import type { Connection } from "../socket/connection.ts";
import type { Change } from "./parse.ts";
import type { WhatsAppSettings } from "./settings.ts";

const MAX_BODY_BYTES = 3 * 2 ** 20;
const REQUEST_MS = 30_000;
export const REACHED_KEY = "webhook reached";

type Answer = [status: number, text?: string];

const hashOf = (text: string): Buffer => createHash("sha256").update(text).digest();
const isSame = (a: string, b: string): boolean => timingSafeEqual(hashOf(a), hashOf(b));

async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return undefined;
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of request.iterator({ destroyOnReturn: false })) {
    bytes += part.length;
    if (bytes > MAX_BODY_BYTES) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** Serves Meta's calls on any path. Meta repeats a call until it gets a 200, which is given once `take` has returned. */
export async function serveWebhook(
  settings: WhatsAppSettings,
  host: Host,
  take: (change: Change) => void,
  { signal, fail }: Connection,
): Promise<void> {
  function shakeHands({ url = "" }: IncomingMessage): Answer {
    const query = new URLSearchParams(url.split("?")[1]);
    if (query.get("hub.mode") !== "subscribe" || !isSame(query.get("hub.verify_token") ?? "", settings.verify_token))
      return [403];
    noteReached();
    return [200, query.get("hub.challenge") ?? ""];
  }

  function noteReached(): void {
    if (!host.state.get(REACHED_KEY)) host.state.set(REACHED_KEY, "yes");
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    if (request.method === "GET") return shakeHands(request);
    const signature = request.headers["x-hub-signature-256"];
    if (request.method !== "POST" || typeof signature !== "string") return [401];
    const body = await readBody(request);
    if (!body) return [413];
    if (!isSame(signature, `sha256=${createHmac("sha256", settings.app_secret).update(body).digest("hex")}`)) {
      host.warn("A webhook call had a wrong signature. If messages go unanswered, check WHATSAPP_APP_SECRET.");
      return [401];
    }
    const { entry = [] }: { entry?: { changes?: { field: string; value: Change }[] }[] } = JSON.parse(body.toString());
    // An app's other numbers share its webhook.
    for (const { field, value } of entry.flatMap(({ changes = [] }) => changes))
      if (field === "messages" && value.metadata.phone_number_id === settings.phone_number_id) take(value);
    noteReached();
    return [200];
  }

  const server = createServer({ requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }, async (request, response) => {
    const [status, text] = await answer(request).catch((error: Error): Answer => {
      host.log.warn(`A WhatsApp webhook call was not taken, and Meta will repeat it: ${error.message}`);
      return [500];
    });
    response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(text);
  });
  server.on("error", ({ code }: NodeJS.ErrnoException) => {
    const fix = "Set channels.whatsapp.port and host to an address that is free.";
    fail(
      new ChannelError(
        "transient",
        `The WhatsApp webhook cannot listen on ${settings.host}:${settings.port} (${code}). ${fix}`,
      ),
    );
  });
  signal.addEventListener("abort", () => server.closeAllConnections());
  await once(server.listen({ host: settings.host, port: settings.port, signal }), "listening");
}
