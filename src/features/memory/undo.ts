import { diffArrays } from "diff";
import { UserError } from "../../base/errors.ts";
import type { Applier, Edit } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import { type Entry, fromArchived, identified, toArchived } from "./entries.ts";
import type { Target } from "./files.ts";
import { say } from "./messages.ts";
import { type Block, isPinned, keyOf, Page, wordsOf } from "./page.ts";
import { ARCHIVE, type Revision } from "./revision.ts";
import { headingOf, isOfEntry } from "./unconfirmed.ts";

/** Applies edits entry by entry, so that what was saved since stays. */
export function memoryApplier(begin: (audience: Audience, target: Target) => Revision): Applier {
  return (edits, { audience, subject, reason, status }) => {
    const revision = begin(audience, subject === "USER.md" ? "user" : "memory");
    const single = edits.find(isOfEntry);
    if (single) applyToEntry(revision, single);
    else replay(revision, edits, status === "applied" && reason?.key === say.editedByHand().key);
    revision.save();
    return revision.edits;
  };
}

function applyToEntry(revision: Revision, edit: Edit): void {
  const { page, secrets } = revision;
  const [heading, { before, after }] = [headingOf(edit), edit];
  const isMeant = (entry: Entry): boolean =>
    entry.heading === (heading ?? entry.heading) &&
    keyOf(secrets.mask(entry.markdown)) === keyOf(secrets.mask(before ?? ""));
  const [old, ...twins] = before === null ? [] : [...identified(page, secrets), ...revision.archived()].filter(isMeant);
  if (old && twins.some((twin) => twin.heading !== old.heading)) throw changedSince(revision, old);
  if (after !== null) revision.put(wordsOf(after), old ?? { heading }, isPinned(after));
  else if (old) revision.remove(old);
}

/** Undoing what a person did `byHand` gives back what they removed, and keeps what they added. */
function replay(revision: Revision, edits: Edit[], byHand: boolean): void {
  const { page } = revision;
  const inArchive = (side: "before" | "after"): Entry[] =>
    edits.flatMap((edit) => (edit.path === ARCHIVE && edit[side] !== null ? fromArchived(edit[side]) : []));
  const [leaving, entering] = [inArchive("before"), inArchive("after")];
  const file = edits.find(({ path }) => path !== ARCHIVE);
  const [from, to] = [new Page(file?.before ?? ""), new Page(file?.after ?? "")];
  const [going, coming] = difference(from, to);
  const isUntouched = revision.before === file?.before && leaving.every((entry) => revision.isArchived(entry));
  if (isUntouched && !(byHand && going.some(isEntry))) {
    for (const entry of leaving) revision.unarchive(entry);
    for (const entry of entering) revision.archive(entry);
    revision.setText(file.after ?? "");
    return;
  }

  // What only moves between the file and the archive is left alone if someone has dealt with it since.
  const returning = coming.filter((block) => isEntry(block) && isAmong(leaving, block));
  const stillArchived = returning.filter((block) => revision.isArchived(block));
  const removed = byHand ? [] : going.filter((block) => isEntry(block) && !isAmong(entering, block));
  const takeOut = (block: Block): boolean => {
    const current = counterpart(block, from, page);
    if (current) page.remove(current);
    return !!current || revision.unarchive(block);
  };
  for (const block of removed) if (!takeOut(block)) throw changedSince(revision, block);
  for (const block of going.filter((each) => isEntry(each) && isAmong(entering, each))) {
    const current = counterpart(block, from, page);
    if (!current || isPinned(current.markdown)) continue;
    page.remove(current);
    revision.archive(current);
  }
  for (const entry of leaving.filter((each) => !isAmong(coming, each))) {
    const [restored] = page.twins(entry);
    if (!revision.unarchive(entry) && restored && to.twins(entry).length === 0) page.remove(restored);
  }
  for (const entry of entering) if (!isAmong(going, entry) && page.twins(entry).length === 0) revision.archive(entry);

  const fresh: Block[] = [];
  for (const block of coming.filter(isEntry)) {
    if (returning.includes(block) && !stillArchived.includes(block)) continue;
    if (page.twins(block).length >= to.twins(block).length) continue;
    revision.unarchive(block);
    const entry = putBack(block, to, page);
    // What had been pushed out returns only as far as there is room.
    if (!returning.includes(block) || removed.length === 0) fresh.push(entry);
  }
  if (byHand) return;
  for (const { heading } of going.filter(({ kind }) => kind === "heading").reverse()) {
    const [only, more] = page.blocks.filter((block) => block.heading.startsWith(heading));
    if (only?.kind === "heading" && only.heading === heading && !more) page.remove(only);
  }
  revision.fit(fresh);
}

const isEntry = ({ kind }: Block): boolean => kind === "entry";

const isAmong = (entries: Entry[], entry: Entry): boolean =>
  entries.some((each) => toArchived(each) === toArchived(entry));

const changedSince = (revision: Revision, entry: Entry): UserError =>
  new UserError(say.changedSince({ entry: revision.brief(entry) }));

/** The blocks that only `from` has, and those that only `to` has. */
function difference(from: Page, to: Page): [going: Block[], coming: Block[]] {
  const parts = diffArrays(from.blocks, to.blocks, {
    comparator: (a, b) => a.heading === b.heading && a.markdown === b.markdown,
  });
  return [
    parts.flatMap((part) => (part.removed ? part.value : [])),
    parts.flatMap((part) => (part.added ? part.value : [])),
  ];
}

/** What an entry of an earlier page has become in this one. */
function counterpart(block: Block, earlier: Page, page: Page): Block | undefined {
  const alike = (within: Page): Block[] => within.twins(block).filter(({ markdown }) => markdown === block.markdown);
  return alike(page)[alike(earlier).indexOf(block)] ?? alike(page).at(-1) ?? page.twins(block).at(-1);
}

/** After the nearest entry that stood before it under its heading, or else first there. */
function putBack(block: Block, earlier: Page, page: Page): Block {
  const index = earlier.blocks.indexOf(block);
  const anchor = earlier.blocks
    .slice(0, index)
    .filter((each) => isEntry(each) && each.heading === block.heading)
    .flatMap((each) => counterpart(each, earlier, page) ?? [])
    .at(-1);
  const at = anchor ? page.blocks.indexOf(anchor) + 1 : page.startOf(block.heading);
  const entry = page.insert(at, block.markdown);
  const [previous, wasPrevious, wasNext] = [page.blocks[at - 1], earlier.blocks[index - 1], earlier.blocks[index + 1]];
  if (previous && previous.markdown === wasPrevious?.markdown) previous.gap = wasPrevious.gap;
  if (wasNext && page.blocks[at + 1]?.markdown === wasNext.markdown) entry.gap = block.gap;
  return entry;
}
