// What a review is sent: the turns that no review has read, with little of long results, and the skills they used.

import { Conversation, type Spoken, toTranscript } from "../../agent/conversation.ts";
import { clip } from "../../agent/room.ts";
import { UserError } from "../../base/errors.ts";
import { estimateText } from "../../models/tokens.ts";
import type { Audience } from "../../store/origin.ts";
import { MANIFEST } from "../skills/manifest.ts";
import { waitingNote } from "../skills/waiting.ts";
import type { LearningContext } from "./context.ts";
import { type Mask, passwordMask } from "./passwords.ts";

/** The lesson is in what was asked, what was run and why it failed, and seldom in the bulk of a long result. */
const TOKENS = { user: 600, calls: 1500, answer: 250, failure: 250, result: 80 };
/** A result up to this size is kept whole, unless there are so many that they would crowd out the steps. */
const SHORT_RESULT_TOKENS = 300;
const TRANSCRIPT_TOKENS = 12_000;
const EARLIER_TOKENS = 300;
const SKILL_TOKENS = 1500;
const SKILLS_SHOWN = 2;

/** How much of what has been reviewed is read again: a correction is about the turn before, and a rating about all. */
export type Rereads = "nothing" | "turn" | "all";

export const turnStarts = (spoken: Spoken[]): number[] =>
  spoken.flatMap((entry, index) => (entry.type === "user" && !entry.steers ? [index] : []));

export function digestOf(
  app: LearningContext,
  sessionId: string,
  audience: Audience,
  rereads: Rereads,
): { text: string; upToId: number } {
  const { db, sessions } = app.store;
  const { spoken, summary, lastId } = new Conversation(sessions, sessionId);
  const reviewedId = db.get<{ id: number }>("SELECT reviewedId AS id FROM sessions WHERE id = ?", sessionId)?.id ?? 0;
  const read = spoken.filter(({ id }) => id <= reviewedId).length;
  const start = Math.min(read, { nothing: read, turn: turnStarts(spoken).at(-2) ?? 0, all: 0 }[rereads]);
  const asked = spoken.slice(0, start).flatMap((entry) => (entry.type === "user" ? `User: ${entry.said}` : []));
  const mask = passwordMask(db, sessionId);
  const transcript = (wholeTokens: number): string =>
    [
      start === 0 ? clip(mask(summary ?? ""), TOKENS.user) : "",
      ...spoken.slice(start).map((entry) => lineOf(entry, mask, wholeTokens)),
    ].join("\n");
  const full = transcript(SHORT_RESULT_TOKENS);
  const talk = estimateText(full) <= TRANSCRIPT_TOKENS ? full : transcript(0);
  const parts = [
    ...skillsUsed(app, sessionId, audience),
    waitingNote(app.skills.versions.pending(audience)),
    asked.length > 0 && `Reviewed before, and only for context:\n${clip(mask(asked.join("\n")), EARLIER_TOKENS)}`,
    `The conversation:\n${clip(talk.trim(), TRANSCRIPT_TOKENS)}`,
  ];
  return { text: parts.filter(Boolean).join("\n\n"), upToId: lastId };
}

function lineOf(entry: Spoken, mask: Mask, wholeTokens: number): string {
  if (entry.type === "user") return `${entry.byGuest ? "A guest" : "User"}: ${clip(mask(entry.said), TOKENS.user)}`;
  const [line = ""] = toTranscript([entry]).map(mask);
  if (entry.type === "result" && estimateText(line) <= wholeTokens) return line;
  if (entry.type === "result") return clip(line, entry.failed ? TOKENS.failure : TOKENS.result);
  return clip(line, entry.calls.length > 0 ? TOKENS.calls : TOKENS.answer);
}

/** As they are written, which saves the request that would fetch one to patch it. */
function skillsUsed({ skills }: LearningContext, sessionId: string, audience: Audience): string[] {
  return skills.ratings
    .skillsOf(sessionId)
    .slice(0, SKILLS_SHOWN)
    .flatMap((name) => {
      try {
        const text = skills.file(skills.require(name, audience), MANIFEST);
        return `The skill ${name}, which it used or taught:\n${clip(text, SKILL_TOKENS, "[… skill_view has it all]")}`;
      } catch (error) {
        if (error instanceof UserError) return [];
        throw error;
      }
    });
}
