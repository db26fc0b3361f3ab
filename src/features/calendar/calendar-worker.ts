// Years of a calendar, or a stranger's invitation with an odd rule, can take seconds.

import { workerData } from "node:worker_threads";
import { messageOf } from "../../base/errors.ts";
import { answerWith } from "../../base/workers.ts";
import { type Found, occurrencesIn, type Question } from "./series.ts";

const question: Question = workerData;

function read(text: string): Found {
  try {
    return occurrencesIn(text, question);
  } catch (error) {
    return { occurrences: [], problems: [messageOf(error)] };
  }
}

await answerWith(Promise.resolve(JSON.stringify(question.files.map(read))));
