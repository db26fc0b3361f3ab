import { workerData } from "node:worker_threads";
import { answerWith } from "../base/workers.ts";
import { pdfText } from "./pdf.ts";

await answerWith(pdfText(Buffer.from(workerData.data), workerData.name));
