// What a goal remembers by itself, since the conversation may be summarised or replaced at any time.

import { outsideText } from "../../access/reach.ts";
import { estimateText } from "../../models/tokens.ts";
import type { Source } from "../../store/sessions.ts";

/** Each for the plan and for the notes, so that both fit a small context beside the goal. */
export const NOTES_TOKENS = 250;

export interface Notes {
  text: string;
  /** A person wrote `text`, and thereby named its hosts. */
  isTyped: boolean;
  plan?: string;
  /** Oldest first. */
  notes: string[];
  /** What the sessions that wrote any of this had read. */
  sources: Source[];
}

/** The first note is the plan, until one that starts with that word. Old notes make way for new ones. */
export function withNote({ plan, notes }: Notes, note: string): Pick<Notes, "plan" | "notes"> {
  if (plan === undefined || /^\W*plan\b/i.test(note)) return { plan: note, notes };
  const kept = [...notes, note];
  while (kept.length > 1 && estimateText(kept.join("\n")) > NOTES_TOKENS) kept.shift();
  return { plan, notes: kept };
}

export const progressIn = ({ plan, notes }: Notes): string =>
  [plan ?? [], notes.map((note) => `- ${note}`)].flat().join("\n");

export function recapOf(goal: Notes): string {
  const progress = progressIn(goal);
  const isOutside = goal.sources.some((source) => source !== "command");
  const shown = isOutside ? outsideText("your notes", progress) : progress;
  return `[The goal of this chat: ${goal.text}${progress && `\nYour plan, then your latest notes:\n${shown}`}]`;
}
