// Changes that a session made after it had read outside text. They wait in the journey until an owner confirms them.

import type { Message } from "../../base/messages.ts";
import type { Change, Edit, NewChange } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { labelOf } from "./entries.ts";
import { say } from "./messages.ts";
import { keyOf, wordsOf } from "./page.ts";
import type { Collection, Passages } from "./passages.ts";

/** The path of an edit whose `before` and `after` are single entries, so that it still applies much later. */
const ENTRY = "entry";

export const isOfEntry = ({ path }: Edit): boolean => path === ENTRY || path.startsWith(`${ENTRY}#`);

/** It follows the path, after a `#`. */
export const headingOf = ({ path }: Edit): string | undefined =>
  path === ENTRY ? undefined : path.slice(ENTRY.length + 1);

/** In full, since this is what the owner agrees to. */
export function describeWaiting({ edits: [edit] }: Pick<Change, "edits">): Message {
  const heading = (edit && headingOf(edit)) ?? "";
  const [old = "", entry = ""] = [edit?.before, edit?.after].map((markdown) =>
    markdown ? labelOf({ heading, markdown }) : "",
  );
  if (!old) return say.toSave({ entry });
  return entry ? say.toReplace({ old, entry }) : say.toRemove({ old });
}

export class Unconfirmed {
  constructor(
    private readonly store: Store,
    private readonly passages: Passages,
  ) {}

  /** Newest first. */
  list(audience: Audience, subject?: string): Change[] {
    return this.store.journey.list({ kind: "memory", status: "pending", audience, subject, limit: -1 });
  }

  /** Returns nothing if the same is waiting already. */
  hold(
    file: Collection,
    { heading, ...edit }: Omit<Edit, "path"> & { heading?: string },
    from: Pick<NewChange, "sessionId" | "reason">,
  ): Change | undefined {
    const { audience, source: subject } = file;
    const path = heading === undefined ? ENTRY : `${ENTRY}#${heading}`;
    const isSame = (other: Edit): boolean =>
      other.path === path && other.before === edit.before && keyOf(other.after ?? "") === keyOf(edit.after ?? "");
    if (this.list(audience, subject).some(({ edits }) => edits.some(isSame))) return undefined;
    const edits = [{ path, ...edit }];
    const summary = describeWaiting({ edits });
    const { sessionId, reason } = from;
    const change = this.store.journey.record({
      kind: "memory",
      status: "pending",
      subject,
      summary,
      audience,
      edits,
      sessionId,
      reason,
    });
    // A trigger finds it by this source, and deletes it once the change is decided.
    const source = `unconfirmed memory ${change.id}`;
    if (edit.after) this.passages.add("document", { audience, source, text: wordsOf(edit.after), outside: true });
    return change;
  }

  /** Those that would save an entry that `fits`. */
  saving({ audience, source }: Collection, fits: (entry: { markdown: string; heading?: string }) => boolean): Change[] {
    return this.list(audience, source).filter(({ edits }) =>
      edits.some((edit) => edit.after && fits({ markdown: edit.after, heading: headingOf(edit) })),
    );
  }
}

export const commandsFor = (id: number) => ({ yes: `/memory confirm ${id}`, no: `/memory undo ${id}` });
