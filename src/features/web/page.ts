import { unescape as decode } from "node:querystring";
import type { ApprovalRequest, Run } from "../../agent/tool.ts";
import { readInWorker } from "../../base/workers.ts";
import type { Config } from "../../config/schema/index.ts";
import { withinTimeout } from "./deadline.ts";
import { download, refusePrivateLiteral, webUrl } from "./download.ts";

/** Throws for an address that no yes would open. */
export function approvalToRead(address: string, { reach }: Run): ApprovalRequest | undefined {
  const url = webUrl(address);
  refusePrivateLiteral(url, reach.privateHosts);
  return reach.approvalToOpen(url);
}

/** A page or document as plain text. The wait for a yes to a redirect does not count against `web.timeout`. */
export async function readPage(address: string, web: Config["web"], run: Run): Promise<string> {
  const { reach } = run;
  const start = webUrl(address);
  const written = reach.isHarmless(start) ? "" : decode(start.pathname + start.search);
  for (let url = start; ; ) {
    const page = await withinTimeout("Reading the page", web.timeout, run.signal, async (signal) => {
      const found = await download(url, { reach, megabytes: web.page_mb, signal });
      return found instanceof URL ? found : readInWorker("page-worker", found, signal);
    });
    if (typeof page === "string") {
      reach.noteAddresses(page, written);
      return page;
    }
    url = page;
    const request = reach.approvalToOpen(url);
    if (request) await run.ask(request);
  }
}
