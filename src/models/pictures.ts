// Stored images, made fit to be shown to a model.
import { kindOf } from "../../channels/content.ts";
import { readInWorker } from "../base/workers.ts";
import type { Image, Message } from "../store/transcript.ts";
import type { Picture } from "./protocols/protocol.ts";
import type { CallOptions } from "./types.ts";

/** Anthropic refuses a longer side once a request holds 21 pictures, and any picture of over 5 MB in base64. */
const LARGEST = { side: 2000, bytes: 3_750_000 };
/** Decoding takes several bytes of memory for each. */
const MOST_PIXELS = 110_000_000;
const KEPT = 64;

export const imagesIn = (messages: Message[]): Image[] =>
  messages.flatMap((message) => (message.role === "assistant" ? [] : (message.images ?? [])));

/** Every step of a session sends its pictures again, and shrinking one takes seconds. Undefined: it stays as it is. */
const shrunk = new Map<string, Picture | undefined>();

/** The picture, or a line that says why there is none. */
export async function pictureOf(image: Image, { loadImage, signal }: CallOptions): Promise<Picture | string> {
  if (kindOf(image.mime) !== "image") return `[An image is left out, because it is ${image.mime}]`;
  let data: Buffer;
  try {
    data = loadImage(image);
  } catch {
    return "[An image is left out, because its file is gone]";
  }
  // What cannot be read here, the provider may still take.
  const smaller = shrunk.has(image.file) ? shrunk.get(image.file) : await shrink(data, signal).catch(() => undefined);
  signal.throwIfAborted();
  shrunk.delete(image.file);
  shrunk.set(image.file, smaller);
  for (const file of [...shrunk.keys()].slice(0, -KEPT)) shrunk.delete(file);
  return smaller ?? { mime: image.mime, base64: data.toString("base64") };
}

async function shrink(data: Buffer, signal: AbortSignal): Promise<Picture | undefined> {
  const { imageSize } = await import("image-size");
  const { width, height, type, orientation = 1 } = imageSize(data);
  const fits = Math.max(width, height) <= LARGEST.side && data.length <= LARGEST.bytes && orientation === 1;
  if (fits || type === "gif" || width * height > MOST_PIXELS) return undefined;
  const base64 = await readInWorker("shrink-worker", { data, type, longestSide: LARGEST.side }, signal);
  return { mime: "image/jpeg", base64 };
}
