import { UserError } from "../../base/errors.ts";
import type { Message, Text } from "../../base/messages.ts";
import { bulleted, joined } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import type { Change, NewChange } from "../../store/journey.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { type MemoryFile, MemoryFiles, TARGETS, type Target } from "./files.ts";
import { say } from "./messages.ts";
import { countChars, givesName, isPinned, keyOf, Page, toItem, wordsOf } from "./page.ts";
import { type Document, type Passage, Passages } from "./passages.ts";
import { Revision } from "./revision.ts";
import { Unconfirmed } from "./unconfirmed.ts";
import { memoryApplier } from "./undo.ts";

const SUMMARY_CHARS = 120;
const CONSOLIDATE_AT_ENTRIES = 20;

/** Whose file a change is to, and where the change comes from. */
export interface Request extends Pick<NewChange, "sessionId" | "reason"> {
  audience: Audience;
  target: Target;
  pin?: boolean;
}

export interface Saved {
  /** Absent if nothing had to change. */
  change?: Change;
  /** What happened, in a few sentences. */
  report: Text;
}

export interface MemoryView extends MemoryFile {
  chars: number;
  entries: { text: string; pinned: boolean }[];
}

/** The text that names an entry fits none, or several. */
export class NoSuchEntry extends UserError {}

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
    store.journey.register("memory", memoryApplier(this.files, this.passages));
  }

  add(request: Request, content: string): Saved {
    return this.revise(request, (revision) => {
      const same = revision.page.find(toItem(content, false));
      const needsPin = same && request.pin && !isPinned(same.markdown);
      if (!same) return this.put(revision, "save", content, request.pin);
      return needsPin ? this.put(revision, "pin", wordsOf(same.markdown), true, same.markdown) : undefined;
    });
  }

  /** `oldText` is any part of one entry, in the file or else in its archive. The whole entry is replaced. */
  replace(request: Request, oldText: string, content: string): Saved {
    return this.revise(request, (revision) => {
      const old = pick(revision, oldText);
      return this.put(revision, "update", content, request.pin ?? (isPinned(old) || undefined), old);
    });
  }

  remove(request: Request, oldText: string): Saved {
    return this.revise(request, (revision) => {
      const old = pick(revision, oldText);
      revision.remove(old);
      return say.removed({ entry: shorten(wordsOf(old), SUMMARY_CHARS) });
    });
  }

  /** As `add`, `replace` or `remove`, but the file stays as it is until an owner confirms the change. */
  propose(request: Request, oldText: string | undefined, content: string | undefined): Saved {
    const file = this.files.of(request.audience, request.target);
    const revision = new Revision(file, this.files, this.passages);
    return this.store.db.transaction(() => {
      const before = oldText === undefined || this.withdraw(revision, oldText) ? null : pick(revision, oldText);
      const item = content === undefined ? null : this.toEntry(content);
      if (!before && !item) return { report: "Removed." };
      if (!before && item && !request.pin && revision.page.find(item)) return { report: say.alreadySaved() };
      const after = item && toItem(item, request.pin ?? isPinned(before ?? ""));
      const change = this.unconfirmed.hold(file, { before, after }, request);
      return {
        change,
        report: "This session has read outside text, so the owner has been asked to confirm the change.",
      };
    });
  }

  view(audience: Audience): MemoryView[] {
    return TARGETS.map((target) => {
      const file = this.files.of(audience, target);
      const text = this.files.read(file);
      const entries = new Page(text).entries.map(({ markdown }) => ({
        text: wordsOf(markdown),
        pinned: isPinned(markdown),
      }));
      return { ...file, chars: countChars(text), entries };
    });
  }

  /** What a prompt holds of a file. While the file cannot be read, that is its last readable text. */
  lines(audience: Audience, target: Target): string[] {
    const file = this.files.of(audience, target);
    try {
      return new Page(this.files.read(file)).shown(file.limitChars);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const warning = `(${file.source} is not UTF-8 text, so this may be out of date. Tell the user.)`;
      return [...new Page(this.files.lastSeen(file)).shown(file.limitChars), warning];
    }
  }

  /** Takes up edits that were made to the files from outside. */
  noticeEdits(audiences = this.files.audiences()): void {
    for (const audience of audiences) for (const target of TARGETS) this.lines(audience, target);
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

  private toEntry(content: string): string {
    const item = toItem(this.settings.secrets.mask(content).replace(/\r\n?/g, "\n").toWellFormed(), false);
    if (!wordsOf(item)) throw new UserError(say.emptyEntry());
    return item;
  }

  /** Drops the one waiting entry that holds `part`, unless the file has such an entry. Returns whether it did. */
  private withdraw({ file, page }: Revision, part: string): boolean {
    const [only, another] = this.unconfirmed.saving(file, (key) => key.includes(keyOf(part)));
    if (!only || another || page.matching(part).length > 0) return false;
    this.store.journey.reject(only.id);
    return true;
  }

  /** Puts in an entry, in the place of `old` if there is one. Returns the change's summary. */
  private put(revision: Revision, verb: string, content: string, pin?: boolean, old?: string): Message {
    const { page, file } = revision;
    const item = this.toEntry(content);
    const words = wordsOf(item);
    for (const same of this.unconfirmed.saving(file, (key) => key === keyOf(item))) this.store.journey.reject(same.id);
    const [place, twin] = [old === undefined ? undefined : page.find(old), page.find(item)];
    const pinned = pin ?? (isPinned(twin?.markdown ?? content) || (file.target === "user" && givesName(item)));
    if (old !== undefined && !place) revision.remove(old);
    if (twin && twin !== place) page.remove(twin);
    const markdown = toItem(item, pinned);
    const fits = revision.fit(place ? Object.assign(place, { markdown }) : page.append(markdown));
    return say.stored({ verb, fits, entry: shorten(words, SUMMARY_CHARS) });
  }

  private revise(request: Request, edit: (revision: Revision) => Message | undefined): Saved {
    const { audience, target, sessionId, reason } = request;
    const file = this.files.of(audience, target);
    // An edit from outside stays on record even if this change fails.
    this.files.read(file);
    return this.store.db.transaction(() => {
      const revision = new Revision(file, this.files, this.passages);
      const summary = edit(revision);
      const { edits, evicted, page } = revision;
      if (!summary || edits.length === 0) return { report: say.alreadySaved() };
      const subject = file.source;
      const change = this.store.journey.record({
        kind: "memory",
        subject,
        summary,
        reason,
        sessionId,
        audience,
        edits,
      });
      revision.save();
      const moved = evicted.map((text) => shorten(text, SUMMARY_CHARS));
      const size = say.size({ file: subject, chars: countChars(page.text), most: file.limitChars });
      return { change, report: joined([summary, size, ...(moved.length > 0 ? [say.evicted(), bulleted(moved)] : [])]) };
    });
  }
}

function pick(revision: Revision, oldText: string): string {
  const { page, file } = revision;
  const matching = (part: string): string[] => {
    const inFile = page.matching(part).map(({ markdown }) => markdown);
    return inFile.length > 0 ? inFile : revision.archivedMatching(part);
  };
  // A number at its start may be one of the entry's words, or its place in a list.
  const asWords = matching(toItem(oldText, false));
  const [first, ...others] = asWords.length > 0 ? asWords : matching(oldText);
  if (first !== undefined && others.length === 0) return first;
  if (first === undefined) {
    const entries = page.shown(file.limitChars).join("\n");
    throw new NoSuchEntry(
      entries ? say.noSuchEntry({ file: file.source, entries }) : say.noEntries({ file: file.source }),
    );
  }
  const some = [first, ...others].slice(0, 10).map((entry) => shorten(wordsOf(entry), SUMMARY_CHARS));
  throw new NoSuchEntry(say.severalEntries({ count: others.length + 1, entries: bulleted(some) }));
}
