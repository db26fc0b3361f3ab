// What becomes of a model's answer to a job.

import type { CallRecord, Outcome } from "../../agent/run.ts";
import { SILENCE_WORD, withoutSilence } from "../../agent/wording.ts";
import type { Message } from "../../base/messages.ts";
import { say } from "./messages.ts";
import type { Ending } from "./runs.ts";

const MOST_BESIDE_CONTROL_WORD = 300;
const REMARKS_KEPT = 20;
const CALLS_NAMED = 3;
/** Within a sentence, NO_REPLY is part of the news, as in a sender's address. */
const IN_SENTENCE = String.raw`(?<=[\p{L}\d,] ?[*_\x60[]*)[*_\x60[]*NO_REPLY|NO_REPLY(?:@|\w| \p{Ll})`;
const WORD = `(?!${IN_SENTENCE})${SILENCE_WORD}`;
const CONTROL_WORD = new RegExp(`^${WORD}|${WORD}$`, "gu");
/** Remarks that name nothing, and so can be no alert. "No new backup" may be one. */
const NO_NEWS =
  /^(?:result|no (?:changes?|news|updates?)|nothing (?:(?:has )?changed|(?:new )?to report|new))(?: today)?[.:]?$/i;

/** The answer less its control words, and whether that is short enough to be a mere remark beside one. */
function read(answer: string): { rest: string; isRemark: boolean } {
  const text = answer.trim();
  const rest = withoutSilence(text.replace(CONTROL_WORD, "").trim());
  if (rest === "" || rest === text) return { rest, isRemark: false };
  if (NO_NEWS.test(rest)) return { rest: "", isRemark: false };
  return { rest, isRemark: [...rest].length <= MOST_BESIDE_CONTROL_WORD };
}

/** Words beside the word for silence may be small talk or an alert, and only the model knows which. */
export class Replies {
  private doubted?: string;

  constructor(
    /** The word for silence that the model was given. */
    private readonly word: string,
    /** Remarks that it has taken back before, and is not asked about again. */
    private readonly smallTalk: string[] = [],
  ) {}

  readonly objectTo = (answer: string): string | undefined => {
    const { rest, isRemark } = read(answer);
    if (!isRemark || this.smallTalk.includes(rest)) return undefined;
    this.doubted = rest;
    return `[Your reply held both a message and the word for silence, so nothing was sent. If anything needs the owner's attention, write only the alert. Otherwise write only ${this.word}.]`;
  };

  /** The text to send, or undefined if the answer asks for silence. */
  toReport(answer: string): string | undefined {
    const { rest, isRemark } = read(answer);
    return rest === "" || (isRemark && this.smallTalk.includes(rest)) ? undefined : rest;
  }

  /** What is known to be small talk, once the run has ended in silence. */
  smallTalkAfterSilence(): string[] {
    return this.smallTalk.concat(this.doubted ?? []).slice(-REMARKS_KEPT);
  }
}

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
