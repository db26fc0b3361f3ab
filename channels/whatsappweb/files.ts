// Baileys's own download takes its host from the message, checks no signature, and ends the process if it is cut off.
import { createDecipheriv, createHmac, hkdfSync } from "node:crypto";
import { mimeOf } from "../content.ts";
import { ChannelError, type OutgoingFile } from "../contract.ts";
import { requestFile } from "../http.ts";
import type { Sendable } from "./baileys.ts";
import { say } from "./messages.ts";

const MEDIA_ROOT = "https://mmg.whatsapp.net";
const SIGNATURE_BYTES = 10;
const MB = 2 ** 20;

/** An attachment's `ref`, as JSON. The key opens this file only. */
export interface Locator {
  type: "Image" | "Video" | "Audio" | "Document";
  path: string;
  key: string;
}

export async function download(root = MEDIA_ROOT, ref: string, signal: AbortSignal) {
  const { type, path, key } = JSON.parse(ref) as Locator;
  const { body } = await requestFile("WhatsApp", `${new URL(root).origin}/${path.replace(/^\//, "")}`, signal);
  return decrypted(body, Buffer.from(hkdfSync("sha256", Buffer.from(key, "base64"), "", `WhatsApp ${type} Keys`, 80)));
}

async function* decrypted(body: AsyncIterable<Uint8Array>, keys: Buffer): AsyncIterable<Uint8Array> {
  const iv = keys.subarray(0, 16);
  const decipher = createDecipheriv("aes-256-cbc", keys.subarray(16, 48), iv);
  const signature = createHmac("sha256", keys.subarray(48)).update(iv);
  let tail: Buffer = Buffer.alloc(0);
  for await (const piece of body) {
    const bytes = Buffer.concat([tail, piece]);
    const sealed = bytes.subarray(0, -SIGNATURE_BYTES);
    tail = bytes.subarray(sealed.length);
    signature.update(sealed);
    yield decipher.update(sealed);
  }
  if (!signature.digest().subarray(0, SIGNATURE_BYTES).equals(tail)) throw new ChannelError("permanent", say.damaged());
  yield decipher.final();
}

export async function sendableOf({ name, kind, data }: OutgoingFile): Promise<Sendable> {
  if (data.length > 100 * MB) throw new ChannelError("permanent", say.fileTooLarge({ name }));
  const mimetype = await mimeOf(name);
  if (/^image\/(png|jpeg)$/.test(mimetype) && data.length <= 5 * MB) return { image: data, mimetype };
  if (kind === "voice" && /\.(ogg|opus)$/.test(name))
    return { audio: data, mimetype: "audio/ogg; codecs=opus", ptt: true };
  return { document: data, mimetype, fileName: name };
}
