import { workerData } from "node:worker_threads";
import { answerWith } from "../config/reader.ts";
import { documentText } from "./documents.ts";

await answerWith(documentText(Buffer.from(workerData.data), workerData.name));
