import { join, relative } from "node:path";
import { may } from "../../access/policy.ts";
import { UserError } from "../../base/errors.ts";
import type { Home } from "../../config/home.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { Change, Edit } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { applyEdits, editsBetween, readFiles, type SkillFiles } from "./files.ts";
import type { Place, SkillLoader } from "./loader.ts";
import { MANIFEST, toName } from "./manifest.ts";
import { say } from "./messages.ts";

export const SKILL = "skill";
const NAMES_ANNOUNCED = 5;

/** Skills in the journey. It keeps a copy of each learned one, so that what an edit or a sync takes can be had back. */
export class Versions {
  constructor(
    private readonly store: Store,
    private readonly home: Home,
    private readonly loader: SkillLoader,
    private readonly outbox: Outbox,
  ) {
    store.journey.register(SKILL, (edits, change) => this.apply(edits, change));
  }

  /** Limpet wrote it, and no change by a person has been made to it since. */
  isLearned({ name, source }: Place): boolean {
    const sql = `SELECT 1 FROM learned_skills WHERE name = :name AND NOT EXISTS (SELECT 1 FROM changes
      WHERE kind = 'skill' AND subject = :name AND id > sinceId AND status = 'applied' AND sessionId IS NULL)`;
    return source === "workspace" && this.store.db.get(sql, { name }) !== undefined;
  }

  /** Newest first. */
  history(name?: string): Change[] {
    this.noticeEdits(name && toName(name));
    return this.store.journey.list({ kind: SKILL, subject: name && toName(name), limit: 100 });
  }

  pending(audience: Audience = "private"): Change[] {
    return may.seePrivate(audience) ? this.store.journey.list({ kind: SKILL, status: "pending", limit: 100 }) : [];
  }

  /** A change by its number, or else the latest one to the skill of that name, with the first status that it has. */
  pick(which: string, ...statuses: Change["status"][]): Change {
    const { journey } = this.store;
    const change = /^\d+$/.test(which)
      ? journey.get(Number(which))
      : statuses.flatMap((status) => this.history(which).filter((each) => each.status === status))[0];
    if (change?.kind !== SKILL) throw new UserError(say.noSuchChange({ which, status: statuses.join("_") }));
    return change;
  }

  /** Takes back a change by its number, or a skill's latest. */
  undo(which: string): Change {
    this.noticeEdits();
    return this.store.journey.undo(this.pick(which, "applied").id);
  }

  /** Records what has happened to learned skills outside Limpet. The named one is compared file by file. */
  noticeEdits(name?: string): void {
    const rows = this.store.db.all<{ name: string; changedMs: number }>("SELECT name, changedMs FROM learned_skills");
    if (rows.length === 0) return;
    this.loader.refresh(rows.map((row) => row.name));
    const own = this.loader.places("private").filter(({ source }) => source === "workspace");
    const places = new Map(own.map((place) => [place.name, place]));
    const suspects = rows.filter(
      (row) => row.name === name || row.changedMs !== (places.get(row.name)?.changedMs ?? 0),
    );
    if (suspects.length === 0) return;
    const removals = this.store.db.withoutSync(() =>
      suspects.flatMap((row) => this.compare(row.name, places.get(row.name))),
    );
    if (removals.length === 0) return;
    const named = removals.slice(0, NAMES_ANNOUNCED).map(({ subject, id }) => `${subject} (/skills undo ${id})`);
    this.outbox.notifyOwner(say.removedOutside({ skills: named.join(", "), more: removals.length - named.length }));
  }

  /** Returns the change if the skill has been removed. */
  private compare(name: string, place?: Place): Change[] {
    const { db, journey } = this.store;
    const copy = db.get<{ folder: string; files: string }>(
      "SELECT folder, files FROM learned_skills WHERE name = ?",
      name,
    );
    if (!copy) return [];
    const folder = place ? relative(this.home.root, place.folder) : copy.folder;
    const files = this.keepCopy(name, folder, place?.changedMs ?? 0);
    const edits = files ? editsBetween(folder, JSON.parse(copy.files) as SkillFiles, files) : [];
    if (edits.length === 0) return [];
    const isRemoval = edits.some(({ path, after }) => path === join(folder, MANIFEST) && after === null);
    const summary = say.changedOutside({ name, isRemoval });
    const change = journey.record({
      audience: "private",
      kind: SKILL,
      subject: name,
      summary,
      reason: say.byEditOrSync(),
      edits,
    });
    return isRemoval ? [change] : [];
  }

  private apply(asked: Edit[], change: Change): Edit[] | undefined {
    const { db } = this.store;
    const name = change.subject;
    const folder = relative(this.home.root, join(this.home.ownSkills, name));
    // A skill that goes takes along the files that it gained since, and brings them when it comes back.
    const isGone = asked.some(({ path, after }) => path === join(folder, MANIFEST) && after === null);
    const files = isGone ? editsBetween(folder, readFiles(join(this.home.root, folder)), {}) : [];
    const edits = [...asked, ...files.filter(({ path }) => !asked.some((edit) => edit.path === path))];
    const isNew = edits.some(({ path, before }) => path === join(folder, MANIFEST) && before === null);
    const overrides = this.loader.folderOf(name, "installed") ?? this.loader.folderOf(name, "bundled");
    applyEdits(this.home.root, edits);
    if (isNew && change.status === "pending" && change.sessionId && !overrides)
      db.run("INSERT OR REPLACE INTO learned_skills VALUES (?, ?, '{}', 0, ?)", name, folder, change.id);
    const copy = db.get<{ folder: string }>("SELECT folder FROM learned_skills WHERE name = ?", name);
    // No file has this time, so the next look compares the files once and notes the real one.
    if (copy) this.keepCopy(name, copy.folder, -1);
    return edits.length > asked.length ? edits : undefined;
  }

  /** Undefined if the folder has grown too large to copy, which must not stop a turn. */
  private keepCopy(name: string, folder: string, changedMs: number): SkillFiles | undefined {
    const { db } = this.store;
    db.run("UPDATE learned_skills SET folder = ?, changedMs = ? WHERE name = ?", folder, changedMs, name);
    try {
      const files = readFiles(join(this.home.root, folder));
      db.run("UPDATE learned_skills SET files = ? WHERE name = ?", JSON.stringify(files), name);
      return files;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }
}
