import { workerData } from "node:worker_threads";
import { decodeBuffer } from "encoding-sniffer";
import { answerWith } from "../../base/workers.ts";
import { documentText, isPdf } from "../../documents/documents.ts";
import { pdfText } from "../../documents/pdf.ts";
import type { Download } from "./download.ts";

async function read({ url, contentType, bytes }: Download): Promise<string> {
  const body = Buffer.from(bytes);
  const isPage = /^$|html/i.test(contentType);
  const isText = isPage || /^text\/|[/+]xml\b/i.test(contentType);
  // Servers often get a PDF's type wrong.
  if (isPdf(body)) return pdfText(body, "The page");
  if (!isText) return documentText(body, "The page");
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  const text = decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  return isPage ? (await import("./html.ts")).pageText(text, url) : text;
}

await answerWith(read(workerData));
