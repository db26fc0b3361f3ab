// Which entry is meant.

import { UserError } from "../../base/errors.ts";
import { bulleted } from "../../base/messages.ts";
import type { Secrets } from "../../config/secrets.ts";
import { type Entry, identified, labelOf } from "./entries.ts";
import { say } from "./messages.ts";
import { keyOf, namesHeading, toItem } from "./page.ts";
import type { Revision } from "./revision.ts";

const MATCHES_LISTED = 10;

/** Any part of an entry's words, which may follow its heading and a colon; or its id, which in the archive is a number. */
export type EntryName = string | { id: string | number };

/** The text that names an entry fits none, or several. */
export class NoSuchEntry extends UserError {}

/** The one entry that `name` fits, in the file or else in the archive. */
export function pick(revision: Revision, name: EntryName, where: { heading?: string; archived?: boolean }): Entry {
  const { page, file, secrets } = revision;
  const inFile = where.archived ? [] : identified(page, secrets);
  if (typeof name !== "string") {
    const entry = [...inFile, ...revision.archived()].find(({ id }) => id === name.id);
    if (!entry) throw new NoSuchEntry(say.entryChanged());
    return entry;
  }
  const among = (entries: Entry[]): Entry[] => {
    const under = entries.filter(({ heading }) => where.heading === undefined || namesHeading(where.heading, heading));
    return matching(under, secrets.mask(name), secrets);
  };
  const found = among(inFile);
  const [first, ...others] = found.length > 0 ? found : among(revision.archived());
  if (!first) {
    if (where.archived) throw new NoSuchEntry(say.noneArchived({ file: file.source }));
    const entries = secrets.mask(page.shown(file.limitChars).join("\n"));
    throw new NoSuchEntry(
      entries ? say.noSuchEntry({ file: file.source, entries }) : say.noEntries({ file: file.source }),
    );
  }
  // Nothing that could be typed tells twins under one heading apart.
  if (others.every((other) => keyOf(labelOf(other)) === keyOf(labelOf(first)))) return first;
  const some = [first, ...others].slice(0, MATCHES_LISTED).map((entry) => revision.brief(entry));
  throw new NoSuchEntry(say.severalEntries({ count: others.length + 1, entries: bulleted(some) }));
}

/** Those that `part` is, or else all that contain it. They are compared as they are shown, with secrets masked. */
function matching(entries: Entry[], part: string, { mask }: Secrets): Entry[] {
  const labelled = part.replace(/^#+ (.*)\n\s*(?:[-*+] )?/, "$1: ");
  // A number at its start may be one of the entry's words, or its place in a list.
  for (const key of new Set([keyOf(toItem(part)), keyOf(part), keyOf(labelled)].filter(Boolean)))
    for (const textOf of [({ markdown }: Entry) => markdown, labelOf]) {
      const keyed = entries.map((entry) => ({ entry, own: keyOf(mask(textOf(entry))) }));
      const exact = keyed.filter(({ own }) => own === key);
      // A heading alone names no entry.
      const holds = (own: string): boolean => own.includes(key) && (textOf !== labelOf || key.includes(": "));
      const found = exact.length > 0 ? exact : keyed.filter(({ own }) => holds(own));
      if (found.length > 0) return found.map(({ entry }) => entry);
    }
  return [];
}
