// Stands in for the baileys package, with the events and calls of 7.0.0-rc14 that Limpet uses.
// It speaks JSON to whatsappweb.ts. `npm run test:baileys` holds it and Limpet against the real package.
import { EventEmitter } from "node:events";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import WebSocket from "ws";

export const BufferJSON = { replacer: (_key, value) => value };
export const revive = (_key, value) => (value?.type === "Buffer" ? Buffer.from(value.data) : value);

export const normalizeMessageContent = (body) =>
  (body?.ephemeralMessage ?? body?.documentWithCaptionMessage ?? body?.editedMessage)?.message ?? body ?? undefined;

export async function useMultiFileAuthState(folder) {
  await mkdir(folder, { recursive: true });
  return { state: { creds: JSON.parse(await readFile(join(folder, "creds.json")).catch(() => "{}")) } };
}

const boom = (message, statusCode) => Object.assign(new Error(message), { output: { statusCode } });

export function makeWASocket({ auth: { creds }, waWebSocketUrl }) {
  const ev = Object.assign(new EventEmitter(), { flush: () => false });
  const ws = new WebSocket(`${waWebSocketUrl}?me=${creds.me?.id ?? ""}`);
  let [numbers, isClosed] = [{}, false];

  async function end(error) {
    if (isClosed) return;
    isClosed = true;
    ws.close();
    await null;
    ev.emit("connection.update", { connection: "close", lastDisconnect: { error, date: new Date() } });
    ev.removeAllListeners();
  }

  async function write(frame) {
    if (ws.readyState !== WebSocket.OPEN) throw boom("Connection Closed", 428);
    ws.send(JSON.stringify(frame));
  }

  ev.on("creds.update", (update) => Object.assign(creds, update));
  ws.on("error", ({ message }) => end(boom(`WebSocket Error (${message})`, 408)));
  ws.on("close", () => end(boom("Connection Terminated", 428)));
  ws.on("message", (data) => {
    if (isClosed) return;
    const { event, value, ack, failure, known } = JSON.parse(data, revive);
    if (known) numbers = known;
    if (ack) ws.emit(`TAG:${ack.id}`, { tag: "ack", attrs: ack });
    if (failure) end(boom("Connection Failure", failure));
    // The real one too acknowledges before it tells.
    if (event === "messages.upsert") ws.send(JSON.stringify({ received: value.messages[0].key.id }));
    if (event) ev.emit(event, value);
  });

  return {
    ev,
    end,
    signalRepository: { lidMapping: { getPNForLID: async (lid) => numbers[lid] ?? null } },
    sendMessage: (jid, content, { messageId }) => write({ jid, content, messageId }),
    sendPresenceUpdate: (presence, jid) => write({ jid, presence }),
    waitForMessage: (id) =>
      new Promise((resolve, reject) => {
        const onClose = () => reject(boom("Connection Closed", 428));
        ws.once("close", onClose).once(`TAG:${id}`, (node) => {
          ws.off("close", onClose);
          resolve(node);
        });
      }),
  };
}
