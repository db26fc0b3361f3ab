import { workerData } from "node:worker_threads";
import { decodeBuffer } from "encoding-sniffer";
import { answerWith } from "../../base/workers.ts";
import { decodeText } from "../../documents/text.ts";
import type { Download } from "./download.ts";

async function read({ url, contentType, bytes }: Download): Promise<string> {
  const body = Buffer.from(bytes);
  const isPage = /^$|html/i.test(contentType);
  const isText = isPage || /^text\/|[/+]xml\b/i.test(contentType);
  if (!isText) return decodeText(body, "The page");
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  const text = decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  return isPage ? (await import("./html.ts")).pageText(text, url) : text;
}

await answerWith(read(workerData));
