import { unescape as decode } from "node:querystring";
import { refusePrivateLiteral } from "../../access/addresses.ts";
import type { ApprovalRequest, Run } from "../../agent/tool.ts";
import { readInWorker } from "../../base/workers.ts";
import type { Config } from "../../config/schema/index.ts";
import { documentText } from "../../documents/documents.ts";
import { formatOf } from "../../documents/formats.ts";
import { withinTimeout } from "./deadline.ts";
import { type Download, download, webUrl } from "./download.ts";

interface Page {
  text: string;
  data: Buffer;
}

/** Throws for an address that no yes would open. */
export function approvalToRead(address: string, { reach }: Run): ApprovalRequest | undefined {
  const url = webUrl(address);
  refusePrivateLiteral(url, reach.privateHosts);
  return reach.approvalToOpen(url);
}

/** A page or document as plain text. The wait for a yes to a redirect does not count against `web.timeout`. */
export async function readPage(address: string, web: Config["web"], run: Run): Promise<Page> {
  const { reach } = run;
  const start = webUrl(address);
  const written = reach.isHarmless(start) ? "" : decode(start.pathname + start.search);
  for (let url = start; ; ) {
    const page = await withinTimeout("Reading the page", web.timeout, run.signal, async (signal) => {
      const found = await download(url, { reach, megabytes: web.page_mb, signal });
      return found instanceof URL ? found : read(found, signal);
    });
    if (!(page instanceof URL)) {
      reach.noteAddresses(page.text, written);
      return page;
    }
    url = page;
    const request = reach.approvalToOpen(url);
    if (request) await run.ask(request);
  }
}

async function read(found: Download, signal: AbortSignal): Promise<Page> {
  const data = Buffer.from(found.bytes);
  const name = /^message\/rfc822/i.test(found.contentType) ? "message.eml" : "The page";
  const text = formatOf(data, name) ? documentText(data, name, signal) : readInWorker("page-worker", found, signal);
  return { text: await text, data };
}
