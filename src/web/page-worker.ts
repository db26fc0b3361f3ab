import { parentPort, workerData } from "node:worker_threads";
import { decodeBuffer } from "encoding-sniffer";
import type { Download } from "./download.ts";
import type { Reading } from "./page.ts";

async function read({ url, contentType, bytes }: Download): Promise<Reading> {
  const body = Buffer.from(bytes);
  const isText = /^$|^text\/|json|[/+]xml|javascript|yaml/i.test(contentType);
  if (!isText) return { problem: "The address holds neither text nor a document that can be read." };
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  const text = decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  if (!/^$|html/i.test(contentType)) return { text };
  const { pageText } = await import("./html.ts");
  return { text: pageText(text, url) };
}

parentPort?.postMessage(await read(workerData));
