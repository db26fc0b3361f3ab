import { UserError } from "../../base/errors.ts";
import type { Applier } from "../../store/journey.ts";
import type { MemoryFiles } from "./files.ts";
import { say } from "./messages.ts";
import { itemOf, Page, wordsOf } from "./page.ts";
import type { Passages } from "./passages.ts";
import { ARCHIVE, Revision } from "./revision.ts";
import { ENTRY } from "./unconfirmed.ts";

/** Applies edits entry by entry, so that what was saved since stays. */
export function memoryApplier(files: MemoryFiles, passages: Passages): Applier {
  return (edits, { audience, subject, reason }) => {
    const file = files.of(audience, subject === "USER.md" ? "user" : "memory");
    const byHand = reason?.key === say.editedByHand().key;
    for (const { path, before, after } of edits) {
      const revision = new Revision(file, files, passages);
      if (path === ENTRY) {
        for (const entry of [before, after]) if (entry !== null) revision.remove(entry);
        if (after !== null) revision.fit(revision.page.append(after));
        revision.save();
        continue;
      }
      if (path === ARCHIVE) {
        if (before !== null) revision.remove(itemOf(before));
        if (after !== null) passages.add("archive", { ...file, text: after });
        revision.save();
        continue;
      }
      const [from, to] = [new Page(before ?? ""), new Page(after ?? "")];
      const going = from.missingFrom(to, String);
      // Undoing a person's edit gives back what it removed, and keeps what it added.
      if (revision.before === before && !(byHand && going.length > 0)) {
        files.write(file, after ?? "");
        continue;
      }
      for (const { markdown } of byHand ? [] : going)
        if (!revision.remove(markdown)) throw new UserError(say.changedSince({ entry: wordsOf(markdown) }));
      for (const { markdown } of to.missingFrom(from, String)) {
        if (revision.page.find(markdown) || passages.has("archive", file, wordsOf(markdown))) continue;
        const entry = revision.page.append(markdown);
        if (!byHand) revision.fit(entry);
      }
      revision.save();
    }
  };
}
