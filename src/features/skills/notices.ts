// What a chat is told of changes to skills.

import { codeBlock, keepStart, literal } from "../../base/text.ts";
import type { Change } from "../../store/journey.ts";
import { readableDiff } from "../../store/journey-edits.ts";

const NOTICE_DIFF_CHARS = 1500;

export const appliedNotice = ({ id, summary }: Change): string =>
  `${literal(summary)}. To take it back: /skills undo ${id}`;

export function pendingNotice({ id, subject, edits }: Change, waits: string): string {
  const diff = readableDiff(edits);
  const isCut = diff.length > NOTICE_DIFF_CHARS;
  return [
    `A change to the skill ${subject} waits for your approval, because ${literal(waits)}.`,
    codeBlock(keepStart(diff, NOTICE_DIFF_CHARS), "diff"),
    ...(isCut ? [`That is only its start. Read it all with /skills diff ${id}`] : []),
    `/skills approve ${id} or /skills reject ${id}`,
  ].join("\n");
}
