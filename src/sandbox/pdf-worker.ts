import { workerData } from "node:worker_threads";
import { answerWith } from "../config/reader.ts";
import { pdfText } from "./pdf.ts";

await answerWith(pdfText(Buffer.from(workerData.data), workerData.name));
