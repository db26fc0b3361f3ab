// What becomes of a model's answer to a job.

import type { CallRecord, Outcome } from "../../agent/run.ts";
import { SILENCE_WORD, withoutSilence } from "../../agent/wording.ts";
import type { Message } from "../../base/messages.ts";
import { say } from "./messages.ts";
import type { Ending } from "./runs.ts";

const MOST_BESIDE_CONTROL_WORD = 300;
const CALLS_NAMED = 3;
/** Within a sentence, NO_REPLY is part of the news, as in a sender's address. */
const IN_SENTENCE = String.raw`(?<=[\p{L}\d,] ?[*_\x60[]*)[*_\x60[]*NO_REPLY|NO_REPLY(?:@|\w| \p{Ll})`;
const WORD = `(?!${IN_SENTENCE})${SILENCE_WORD}`;
const CONTROL_WORD = new RegExp(`^${WORD}|${WORD}$`, "gu");
/** The last line of a list, where the word is about one item only. */
const LAST_ITEM = new RegExp(`\\n.+[:：] *${SILENCE_WORD}$`);
const ALL_CLEAR_OR_ALERT =
  "[Your reply held both a message and the word for silence, so nothing was sent. If anything needs the owner's attention, write only the alert. Otherwise write only HEARTBEAT_OK.]";

/** The answer less its control words, and whether that is short enough to be a mere remark beside one. */
function read(answer: string): { rest: string; isRemark: boolean } {
  const text = answer.trim();
  const rest = withoutSilence(text.replace(CONTROL_WORD, "").trim());
  return { rest, isRemark: rest !== "" && rest !== text && [...rest].length <= MOST_BESIDE_CONTROL_WORD };
}

/** The text to send, or undefined if the answer asks for silence. Nothing beside the word is dropped from an alert. */
export function toReport(answer: string, { isAlert = false } = {}): string | undefined {
  const { rest, isRemark } = read(answer);
  return rest === "" || (isRemark && !isAlert && !LAST_ITEM.test(answer.trim())) ? undefined : rest;
}

/** Words beside a heartbeat's all-clear may be small talk or an alert, and only the model knows which. */
export const objectToMixed = (answer: string): string | undefined =>
  read(answer).isRemark ? ALL_CLEAR_OR_ALERT : undefined;

/** The calls that did not work, less those that did when they were tried again. */
const stillFailed = (calls: CallRecord[]): CallRecord[] =>
  calls.filter(
    ({ name, detail, status }, index) =>
      status !== "ok" &&
      !calls.slice(index).some((later) => later.status === "ok" && later.name === name && later.detail === detail),
  );

/** `caveat` goes under the report, where others may read it, so only `problem` shows the calls' arguments. */
export function judgeCalls({ calls }: Outcome): (Pick<Ending, "status" | "problem"> & { caveat: Message }) | undefined {
  const bad = stillFailed(calls);
  if (bad.length === 0) return undefined;
  const refused = bad.filter(({ status }) => status === "refused");
  const counts = { count: bad.length, total: calls.length };
  const named = (refused.length > 0 ? refused : bad)
    .slice(0, CALLS_NAMED)
    .map(({ name, detail }) => `${name} ${detail}`.trim())
    .join("; ");
  const caveat = say.caveat({ ...counts, anyRefused: refused.length > 0 });
  return refused.length > 0
    ? { status: "refused", problem: say.callsDenied({ calls: named }), caveat }
    : { status: "incomplete", problem: say.callsFailed({ ...counts, calls: named }), caveat };
}
