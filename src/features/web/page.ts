import { readInWorker } from "../../base/workers.ts";
import { download, type Limits } from "./download.ts";

/** A page or document as plain text. */
export const readPage = async (address: string, limits: Limits): Promise<string> =>
  readInWorker("page-worker", await download(address, limits), limits.signal);
