// An own copy hides the installed or bundled skill that it was made from, so it has to take up that one's updates.

import { relative } from "node:path";
import type { App } from "../../app/feature.ts";
import { messageOf } from "../../base/errors.ts";
import { joined, type Message } from "../../base/messages.ts";
import { merged } from "../../store/journey-edits.ts";
import { editsBetween, hashOf, readFiles, type SkillFiles } from "./files.ts";
import type { Place, SkillLoader } from "./loader.ts";
import { MANIFEST, readManifest } from "./manifest.ts";
import { say } from "./messages.ts";
import { isTampered } from "./pins.ts";
import { SKILL } from "./versions.ts";

/** A copy's _base_ is the original as the copy last knew it. It is kept by change, so that an undo takes it back too. */
const baseKey = (name: string, changeId = 0): string => `skills.base.${name}.${changeId}`;

export class Copies {
  constructor(
    private readonly app: App,
    private readonly loader: SkillLoader,
    private readonly isLocked: (name: string) => boolean,
  ) {}

  noteBase(name: string, changeId: number, original: SkillFiles): void {
    this.app.store.state.set(baseKey(name, changeId), JSON.stringify(original));
  }

  /** Updates every copy, or the named one, and tells the owner. */
  catchUp(name?: string): void {
    for (const notice of this.update(name)) this.app.outbox.notifyOwner(notice);
  }

  /** The same, but it returns what the owner must be told. */
  update(name?: string): Message[] {
    return this.loader.copies(name).flatMap(([copy, original]) => {
      try {
        const notice = this.app.store.db.transaction(() => this.follow(copy, original));
        if (notice) this.loader.refresh([copy.name]);
        return notice ?? [];
      } catch (error) {
        this.app.log.warn(`Your copy of the skill ${copy.name} cannot take updates: ${messageOf(error)}`);
        return [];
      }
    });
  }

  private follow(copy: Place, original: Place): Message | undefined {
    const { store, settings } = this.app;
    const { name } = copy;
    if (isTampered(settings.home, original)) return undefined;
    const latest = readFiles(original.folder);
    const hash = hashOf(latest);
    const [baseId = 0] = this.changesWithBase(name, "applied");
    const stored = store.state.get(baseKey(name, baseId));
    const base = stored === undefined ? undefined : (JSON.parse(stored) as SkillFiles);
    if (!base) this.noteBase(name, baseId, latest);
    // Nothing says what a copy without a base has changed, so only the times tell that it may be behind.
    // Those of a bundled skill tell nothing, since an upgrade writes every file anew.
    const isBehind = base
      ? hashOf(base) !== hash
      : original.source === "installed" && original.changedMs > copy.changedMs;
    // Each update is offered once, so that a no or an undo holds.
    const [key, offer] = [`skills.offered.${name}`, `${baseId} ${hash}`];
    const offered = store.state.get(key);
    if (isBehind ? offered === offer : offered?.endsWith(hash)) return undefined;
    store.state.set(key, isBehind ? offer : hash);
    for (const id of this.changesWithBase(name, "pending"))
      if (!store.journey.require(id).sessionId) store.journey.reject(id);
    if (!isBehind) return undefined;

    const own = readFiles(copy.folder);
    const both = base && carriedOver(base, own, latest);
    const edits = editsBetween(relative(settings.home.root, copy.folder), own, both ?? latest);
    if (edits.length === 0) return void this.noteBase(name, baseId, latest);
    const summary = both ? say.copyUpdated({ name }) : say.copyReplaced({ name });
    const change = { audience: "private", kind: SKILL, subject: name, summary, edits } as const;
    const heldFor = both ? this.isLocked(name) && say.isLocked() : say.isClash();
    const { id } = heldFor
      ? store.journey.record({ ...change, status: "pending", heldFor })
      : store.journey.apply(change);
    this.noteBase(name, id, latest);
    if (!heldFor) return say.done({ summary, id });
    return joined([say.waits({ name, cause: heldFor }), both ? say.approveOrReject({ id }) : say.chooseCopy({ id })]);
  }

  /** Newest first. */
  private changesWithBase(name: string, status: "applied" | "pending"): number[] {
    const { db, state } = this.app.store;
    const sql = "SELECT id FROM changes WHERE kind = ? AND subject = ? AND status = ? ORDER BY id DESC";
    const ids = db.all<{ id: number }>(sql, SKILL, name, status).map(({ id }) => id);
    return ids.filter((id) => state.get(baseKey(name, id)) !== undefined);
  }
}

/** `latest` with what `own` has changed in `base`. Undefined if they clash, or add up to no valid skill. */
function carriedOver(base: SkillFiles, own: SkillFiles, latest: SkillFiles): SkillFiles | undefined {
  const files = new Map(Object.entries(latest));
  try {
    for (const edit of editsBetween("", base, own)) {
      const text = merged(edit, files.get(edit.path) ?? null);
      if (text === null) files.delete(edit.path);
      else files.set(edit.path, text);
    }
    readManifest(files.get(MANIFEST) ?? "");
    return Object.fromEntries(files);
  } catch {
    return undefined;
  }
}
