import { textOf, UserError } from "../../base/errors.ts";
import { bulleted, joined, type Message, type Text } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import type { Change, NewChange } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { identified } from "./entries.ts";
import { type MemoryFile, MemoryFiles, TARGETS, type Target } from "./files.ts";
import { say } from "./messages.ts";
import { countChars, isPinned, keyOf, Page, withPin, wordsOf } from "./page.ts";
import { type Document, type Passage, Passages } from "./passages.ts";
import { type EntryName, pick } from "./pick.ts";
import { type Place, Revision } from "./revision.ts";
import { Unconfirmed } from "./unconfirmed.ts";
import { memoryApplier } from "./undo.ts";

const CONSOLIDATE_AT_ENTRIES = 20;

/** Whose file a change is to, and where the change comes from. */
export interface Request extends Pick<NewChange, "sessionId" | "reason"> {
  audience: Audience;
  target: Target;
  pin?: boolean;
  /** The heading that the entry stands under, or is to. */
  heading?: string;
  /** The entry that is meant is in the archive, whatever the file holds. */
  archived?: boolean;
}

export interface Saved {
  /** Absent if nothing had to change. */
  change?: Change;
  /** What happened, in a few sentences. */
  report: Text;
}

export interface MemoryView extends MemoryFile {
  chars: number;
  headings: string[];
  entries: { id: string; heading: string; text: string; pinned: boolean }[];
  /** Why the file cannot be read. The rest is then of its last readable text. */
  problem?: Message;
}

/** Each audience's MEMORY.md and USER.md, and the archive behind them. */
export class Memory {
  readonly files: MemoryFiles;
  readonly passages: Passages;
  readonly unconfirmed: Unconfirmed;

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
  ) {
    this.passages = new Passages(store.db);
    this.files = new MemoryFiles(settings, store, this.passages);
    this.unconfirmed = new Unconfirmed(store, this.passages);
    store.journey.register(
      "memory",
      memoryApplier((audience, target) => this.begin({ audience, target })),
    );
  }

  add(request: Request, content: string): Saved {
    return this.revise(request, (revision) => {
      const heading = revision.headingNamed(request.heading);
      const [same] = revision.page.twins({ markdown: revision.itemFor(content), heading });
      if (!same) return this.put(revision, "save", content, { heading }, request.pin);
      if (!request.pin) return say.alreadySaved({ heading: same.heading || "none" });
      const entry = pick(revision, wordsOf(same.markdown), request);
      return this.put(revision, "pin", wordsOf(entry.markdown), entry, true);
    });
  }

  /** The whole entry is replaced, in the file or else in its archive. */
  replace(request: Request, name: EntryName, content: string): Saved {
    return this.revise(request, (revision) =>
      this.put(revision, "update", content, pick(revision, name, request), request.pin),
    );
  }

  remove(request: Request, name: EntryName): Saved {
    return this.revise(request, (revision) => {
      const old = pick(revision, name, request);
      revision.remove(old);
      return say.removed({ entry: revision.brief(old) });
    });
  }

  /** Brings an archived entry back into the file, under its heading. */
  restore(request: Request, name: EntryName): Saved {
    return this.revise(request, (revision) => {
      const old = pick(revision, name, { ...request, archived: true });
      if (!revision.put(wordsOf(old.markdown), old).fits) throw revision.noRoom();
      return say.stored({ verb: "restore", fits: true, entry: revision.brief(old) });
    });
  }

  /** As `add`, `replace` or `remove`, but the file stays as it is until an owner confirms the change. */
  propose(request: Request, oldText: string | undefined, content: string | undefined): Saved {
    const revision = this.begin(request);
    return this.store.db.transaction(() => {
      const old = oldText === undefined || this.withdraw(revision, oldText) ? null : pick(revision, oldText, request);
      const item = content === undefined ? null : revision.itemFor(content);
      if (!old && !item) return { report: "Removed." };
      const heading = old?.heading ?? revision.headingNamed(request.heading);
      const [same] = !old && item && !request.pin ? revision.page.twins({ markdown: item, heading }) : [];
      if (same) return { report: say.alreadySaved({ heading: same.heading || "none" }) };
      const before = old && this.settings.secrets.mask(old.markdown);
      const after = item && withPin(item, request.pin ?? isPinned(before ?? ""));
      const change = this.unconfirmed.hold(revision.file, { heading, before, after }, request);
      return {
        change,
        report: "This session has read outside text, so the owner has been asked to confirm the change.",
      };
    });
  }

  view(audience: Audience): MemoryView[] {
    return TARGETS.map((target) => {
      const file = this.files.of(audience, target);
      const { text, problem } = this.readable(file);
      const page = new Page(text);
      const entries = identified(page, this.settings.secrets).map(({ id, heading, markdown }) => ({
        id,
        heading,
        text: wordsOf(markdown),
        pinned: isPinned(markdown),
      }));
      return { ...file, chars: countChars(text), headings: page.headings, entries, problem };
    });
  }

  /** What a prompt holds of a file. While the file cannot be read, that is its last readable text. */
  lines(audience: Audience, target: Target): string[] {
    const file = this.files.of(audience, target);
    const { text, problem } = this.readable(file);
    const warning = `(${file.source} is not UTF-8 text, so this may be out of date. Tell the user.)`;
    return [...new Page(text).shown(file.limitChars), ...(problem ? [warning] : [])];
  }

  /** Takes up edits that were made to the files from outside. */
  noticeEdits(audiences = this.files.audiences()): void {
    for (const audience of audiences) for (const target of TARGETS) this.readable(this.files.of(audience, target));
  }

  /** Keeps a text where searches find it. Returns false if that source has the same text already. */
  archive(document: Document): boolean {
    return this.passages.add("document", { ...document, text: this.settings.secrets.mask(document.text) });
  }

  /**
   * The entries that have left an audience's files since the last time, once there are enough to be worth
   * consolidating; else none. Each is returned once.
   */
  takeNewlyArchived(audience: Audience): Passage[] {
    const key = `memory.consolidated:${audience}`;
    const afterId = Number(this.store.state.get(key) ?? 0);
    const entries = TARGETS.flatMap((target) => this.passages.list("archive", this.files.of(audience, target)))
      .filter(({ id }) => id > afterId)
      .sort((a, b) => a.id - b.id);
    if (entries.length < CONSOLIDATE_AT_ENTRIES) return [];
    this.store.state.set(key, String(entries.at(-1)?.id));
    return entries;
  }

  private readable(file: MemoryFile): { text: string; problem?: Message } {
    try {
      return { text: this.files.read(file) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { text: this.files.lastSeen(file), problem: textOf(error) };
    }
  }

  private begin({ audience, target }: Request): Revision {
    return new Revision(this.files.of(audience, target), this.files, this.passages, this.settings.secrets);
  }

  /** Drops the one waiting entry that holds `part`, unless the file has such an entry. Returns whether it did. */
  private withdraw({ file, page }: Revision, part: string): boolean {
    const holdsPart = (markdown: string): boolean => keyOf(markdown).includes(keyOf(part));
    const [only, another] = this.unconfirmed.saving(file, ({ markdown }) => holdsPart(markdown));
    if (!only || another || page.entries.some(({ markdown }) => holdsPart(markdown))) return false;
    this.store.journey.reject(only.id);
    return true;
  }

  /** Returns the change's summary. What waited to save the same has no more to do. */
  private put(revision: Revision, verb: string, content: string, place: Place, pin?: boolean): Message {
    const { entry, fits } = revision.put(content, place, pin);
    const isSame = ({ markdown, heading = entry.heading }: { markdown: string; heading?: string }): boolean =>
      heading === entry.heading && keyOf(markdown) === keyOf(entry.markdown);
    for (const same of this.unconfirmed.saving(revision.file, isSame)) this.store.journey.reject(same.id);
    return say.stored({ verb, fits, entry: revision.brief(entry) });
  }

  private revise(request: Request, edit: (revision: Revision) => Message): Saved {
    const { db, journey } = this.store;
    const { audience, target, sessionId, reason } = request;
    const file = this.files.of(audience, target);
    const subject = file.source;
    // An edit from outside stays on record even if this change fails.
    this.files.read(file);
    return db.transaction(() => {
      const revision = this.begin(request);
      const summary = edit(revision);
      const { edits, evicted, page } = revision;
      const unchanged = say.alreadySaved({ heading: "none" });
      if (edits.length === 0) return { report: summary.key === unchanged.key ? summary : unchanged };
      const change = journey.record({ kind: "memory", subject, summary, reason, sessionId, audience, edits });
      revision.save();
      const moved = evicted.map((entry) => revision.brief(entry));
      const size = say.size({ file: subject, chars: countChars(page.text), most: file.limitChars });
      return { change, report: joined([summary, size, ...(moved.length > 0 ? [say.evicted(), bulleted(moved)] : [])]) };
    });
  }
}
