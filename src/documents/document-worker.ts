import { workerData } from "node:worker_threads";
import { answerWith } from "../base/workers.ts";
import type { Job } from "./documents.ts";
import { parse } from "./parse.ts";

// SheetJS prints its doubts, which would land in a reply in the terminal.
console.log = console.error = () => {};

const job: Job = workerData;
const data = Buffer.from(job.data.buffer, job.data.byteOffset, job.data.length);
await answerWith("page" in job ? (await import("./pdf.ts")).pagePicture(data, job.page) : parse(data, job.format));
