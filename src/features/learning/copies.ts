// A procedure belongs in a skill. Its copy in memory would take room from facts in every prompt.

import { isPrivate } from "../../access/policy.ts";
import { explainFailure } from "../../store/database.ts";
import type { Change, Edit } from "../../store/journey.ts";
import { type Origin, TERMINAL_ORIGIN } from "../../store/origin.ts";
import { say as memorySay } from "../memory/messages.ts";
import { isPinned, Page, wordsOf } from "../memory/page.ts";
import { headingOf, isOfEntry } from "../memory/unconfirmed.ts";
import { manifestText } from "../skills/loader.ts";
import { SKILL } from "../skills/versions.ts";
import type { LearningContext } from "./context.ts";
import { say } from "./messages.ts";
import { phrases } from "./phrases.ts";

const FEWEST_WORDS = 6;
/** Of an entry's words, the share that the skill must have. Another session's may be about a like task, so it takes all. */
const COPIED_SHARE = 0.7;

type Context = Pick<LearningContext, "store" | "memory" | "skills" | "outbox" | "log">;

interface SavedEntry {
  id: string;
  sessionId: string;
  /** The skill that the session made or changed, and that says the same. */
  copyOf?: string;
}

/** The entries of MEMORY.md that are as a model lately saved them. */
export function savedEntries({ store: { journey }, memory, skills }: Context, sessionId: string): SavedEntry[] {
  // As they are now: one may have been cut down or deleted since.
  const taught = journey
    .list({ kind: SKILL, sessionId, status: "applied" })
    .flatMap(({ subject }) => skills.loader.find(subject, "private") ?? [])
    .map(({ name, folder }) => ({ name, text: manifestText(folder) }));
  const file = memory.files.of("private", "memory");
  const addedBy = (edit: Edit): { heading?: string; markdown: string }[] => {
    if (isOfEntry(edit)) return edit.after ? [{ heading: headingOf(edit), markdown: edit.after }] : [];
    return edit.path === file.path ? new Page(edit.after ?? "").missingFrom(new Page(edit.before ?? "")) : [];
  };
  const saves = journey
    .list({ kind: "memory", subject: file.source, audience: "private", status: "applied" })
    .flatMap(({ sessionId, edits: [edit] }) =>
      sessionId && edit ? addedBy(edit).map((entry) => ({ ...entry, sessionId })) : [],
    );
  return (memory.view("private")[0]?.entries ?? []).flatMap(({ id, heading, text, pinned }) => {
    const save = saves.find((each) => (each.heading ?? heading) === heading && wordsOf(each.markdown) === text);
    // A later pin says that somebody wants it here.
    if (!save || pinned !== isPinned(save.markdown)) return [];
    const share = save.sessionId === sessionId ? COPIED_SHARE : 1;
    return { id, sessionId: save.sessionId, copyOf: taught.find((skill) => isCopy(text, skill.text, share))?.name };
  });
}

export function removeCopies(app: Context, sessionId: string, origin: Origin): void {
  // No other audience sees the learned skills.
  if (!isPrivate(origin.audience)) return;
  for (const { id, copyOf } of savedEntries(app, sessionId)) {
    if (!copyOf) continue;
    const reason = say.nowInSkill({ name: copyOf });
    const { change } = app.memory.remove({ audience: "private", target: "memory", sessionId, reason }, { id });
    if (change)
      app.outbox.post({
        to: origin,
        kind: "notice",
        markdown: memorySay.changed({ summary: change.summary, id: change.id }),
      });
  }
}

/** The skill is saved by now, so a failure here must not look like one of the approval. */
export function removeCopiesOnceApproved(app: Context, { kind, sessionId }: Change): void {
  if (kind !== SKILL || !sessionId) return;
  try {
    removeCopies(app, sessionId, app.store.sessions.get(sessionId)?.origin ?? TERMINAL_ORIGIN);
  } catch (error) {
    app.log.warn(`Could not remove a skill's copy from memory: ${explainFailure(error)}`);
  }
}

function isCopy(entry: string, skill: string, share: number): boolean {
  const [own, known] = [wordsIn(entry), new Set(wordsIn(skill))];
  const lacking = own.filter((word) => !known.has(word));
  const isCovered = lacking.length <= own.length * (1 - share) && !lacking.some((word) => /\d\d/.test(word));
  return own.length >= FEWEST_WORDS && isCovered && phrases.givesSteps(entry);
}

const wordsIn = (text: string): string[] =>
  [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.normalize("NFKC").toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);
