// Which turns are worth a review. Deciding this calls no model.

import type { CallRecord } from "../../agent/run.ts";
import type { Message } from "../../base/messages.ts";
import { say } from "./messages.ts";
import { phrases } from "./phrases.ts";

const LONG_TASK_CALLS = 5;
const FAILURES_TOLERATED = 3;
const PROCEDURE_CALLS = 3;
/** A request or a correction comes at the start or the end of a message, not deep in pasted text. */
const EDGE_CHARS = 300;

export interface TurnFacts {
  said: string;
  answered: boolean;
  calls: CallRecord[];
  /** The session's calls since its last review, this turn's included. */
  unreviewedCalls: number;
  /** How many earlier turns had this one's shape. */
  timesSeen: number;
  /** The answer points to a skill that the session has saved already. Asked only after a request to remember. */
  namesOwnSkill(): boolean;
  /** Asked only if the words look like a correction. */
  before(): "work" | "talk" | "nothing";
}

/** Why the turn should be reviewed, if it should. `interval` is `skills.creation_nudge_interval`. */
export function reasonToReview(turn: TurnFacts, interval: number): Message | undefined {
  const { answered, calls } = turn;
  const did = (name: string): boolean => calls.some((call) => call.name === name && call.status === "ok");
  if (!answered || did("skill_manage")) return undefined;
  const text = turn.said.normalize("NFKC").trim().replaceAll("’", "'");
  const words = text.length > 2 * EDGE_CHARS ? `${text.slice(0, EDGE_CHARS)}\n${text.slice(-EDGE_CHARS)}` : text;
  const failures = calls.filter(({ status }) => status === "failed").length;

  const isUnsaved = (): boolean => (!did("memory") || turn.before() === "work") && !turn.namesOwnSkill();
  if (phrases.asksToRemember(words) && (phrases.givesSteps(words) || isUnsaved())) return say.askedToRemember();
  if (phrases.corrects(words) ? turn.before() !== "nothing" : phrases.mayCorrect(words) && turn.before() === "work")
    return say.corrected();
  if (failures > FAILURES_TOLERATED) return say.afterFailures({ count: failures });
  if (calls.length >= LONG_TASK_CALLS) return say.longTask({ count: calls.length });
  if (turn.timesSeen === 1 && !did("skill_view")) return say.repeated();
  if (interval > 0 && turn.unreviewedCalls >= interval) return say.unreviewedCalls({ count: turn.unreviewedCalls });
  return undefined;
}

/** The tools that a turn used, in order, and for commands the program. Null if that is too little to be a procedure. */
export function shapeOf(calls: CallRecord[]): string | null {
  const steps = calls
    .filter(({ name, status }) => status === "ok" && name !== "memory" && name !== "tool_search")
    .map(({ name, detail }) => (name === "terminal" ? `$${detail.trim().split(" ")[0]}` : name));
  return steps.length >= PROCEDURE_CALLS ? steps.join(" ") : null;
}
