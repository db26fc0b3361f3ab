// What becomes of a model's answer to a job.
import type { CallRecord, Outcome } from "../../agent/run.ts";
import type { Ending } from "./runs.ts";

const MOST_BESIDE_CONTROL_WORD = 300;
const CALLS_NAMED = 3;
const WORD = String.raw`[*_\x60]{0,3}(?:\[SILENT\]|HEARTBEAT_OK)[*_\x60]{0,3}[.!]?`;
const CONTROL_WORD = new RegExp(`^${WORD}|${WORD}$`, "g");

/** The text to send, or undefined if the answer asks for silence. */
export function toReport(answer: string): string | undefined {
  const text = answer.trim();
  const rest = text.replace(CONTROL_WORD, "").trim();
  return rest === "" || (rest !== text && [...rest].length <= MOST_BESIDE_CONTROL_WORD) ? undefined : rest;
}

/** The calls that did not work, less those that did when they were tried again. */
const unmended = (calls: CallRecord[]): CallRecord[] =>
  calls.filter(
    ({ name, detail, status }, index) =>
      status !== "ok" &&
      !calls.slice(index).some((later) => later.status === "ok" && later.name === name && later.detail === detail),
  );

/** `caveat` goes under the report, where others may read it, so only `problem` shows the calls' arguments. */
export function judgeCalls({ calls }: Outcome): (Pick<Ending, "status" | "problem"> & { caveat: string }) | undefined {
  const bad = unmended(calls);
  if (bad.length === 0) return undefined;
  const refused = bad.filter(({ status }) => status === "refused");
  const count = `${bad.length} of ${calls.length} tool calls failed${refused.length > 0 ? " or were refused" : ""}`;
  const named = (refused.length > 0 ? refused : bad)
    .slice(0, CALLS_NAMED)
    .map(({ name, detail }) => `${name} ${detail}`.trim())
    .join("; ");
  const caveat = `⚠ ${count}, so this report may be incomplete.`;
  if (refused.length === 0) return { status: "incomplete", problem: `${count}: ${named}`, caveat };
  const problem = `Denied: ${named}. A job cannot ask for approval or make jobs. To allow a command, add it to the job's commands.`;
  return { status: "refused", problem, caveat };
}
