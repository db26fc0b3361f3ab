import { UserError } from "../../base/errors.ts";
import { bulleted } from "../../base/messages.ts";
import { shorten } from "../../base/text.ts";
import type { Secrets } from "../../config/secrets.ts";
import type { Edit } from "../../store/journey.ts";
import { type Entry, fromArchived, labelOf, toArchived } from "./entries.ts";
import type { MemoryFile, MemoryFiles } from "./files.ts";
import { say } from "./messages.ts";
import {
  type Block,
  countChars,
  givesName,
  isPinned,
  keyOf,
  namesHeading,
  Page,
  reworded,
  toItem,
  withPin,
  wordsOf,
} from "./page.ts";
import type { Passages } from "./passages.ts";

/** The path of an edit that puts an entry in the archive, or takes it out. */
export const ARCHIVE = "archive";
const SUMMARY_CHARS = 120;

/** An entry to replace, or just the heading for a new one. Without either, that is the end of the file. */
export type Place = Partial<Entry>;

/** One change to a memory file and its archive, made within a transaction. */
export class Revision {
  readonly before: string;
  readonly page: Page;
  /** The older entries that made room. */
  readonly evicted: Entry[] = [];
  private archiveEdits: Edit[] = [];
  private exactText?: string;

  constructor(
    readonly file: MemoryFile,
    private readonly files: MemoryFiles,
    private readonly passages: Passages,
    readonly secrets: Secrets,
  ) {
    this.before = files.read(file);
    this.page = new Page(this.before);
  }

  brief(entry: Entry): string {
    return shorten(this.secrets.mask(labelOf(entry)), SUMMARY_CHARS);
  }

  /** The whole heading that a title names, or the title itself if it is new. */
  headingNamed(title: string | undefined): string | undefined {
    if (title === undefined || this.page.headings.includes(title)) return title;
    const headings = this.page.headings.filter((heading) => namesHeading(title, heading));
    if (headings.length > 1) throw new UserError(say.severalHeadings({ headings: bulleted(headings) }));
    return headings[0] ?? this.cleaned(title).replace(/^#+ /, "").replace(/\s+/g, " ").trim();
  }

  itemFor(content: string): string {
    const item = toItem(this.cleaned(content));
    if (!wordsOf(item)) throw new UserError(say.emptyEntry());
    return item;
  }

  /** Writes an entry, and keeps the file within its limit. It does not fit if it went to the archive itself. */
  put(content: string, { heading, markdown: old, block }: Place, pin?: boolean): { entry: Entry; fits: boolean } {
    const item = this.itemFor(content);
    const written = old === undefined ? item : reworded(old, this.withSecretsOf(old, content));
    const isName = this.file.target === "user" && givesName(item);
    const markdown = withPin(written, pin ?? (isPinned(old ?? "") || isPinned(content) || isName));
    if (old !== undefined && !block) this.unarchive({ heading: heading ?? "", markdown: old });
    const isSameWords = block && keyOf(block.markdown) === keyOf(markdown);
    const [twin] = isSameWords ? [] : this.page.twins({ markdown, heading });
    if (twin && (isPinned(twin.markdown) || !isPinned(markdown))) {
      if (block) this.page.remove(block);
      return { entry: twin, fits: true };
    }
    const entry = block ?? twin ?? this.page.append(markdown, heading);
    this.page.rewrite(entry, markdown);
    if (!isSameWords) this.unarchive(entry);
    return { entry, fits: this.fit([entry]) };
  }

  /** Keeps the file within its limit after `fresh` were put in. Returns false if they went to the archive themselves. */
  fit(fresh: Block[]): boolean {
    const { page, file } = this;
    // Only a person takes a file over its limit, and then it is theirs to cut.
    if (countChars(this.before) > file.limitChars) return true;
    const stays = (entry: Block): boolean =>
      fresh.includes(entry) || isPinned(entry.markdown) || (file.target === "user" && givesName(entry.markdown));
    const evicted = page.makeRoom(file.limitChars, stays);
    if (evicted) {
      for (const entry of evicted) this.archive(entry);
      this.evicted.push(...evicted);
      return true;
    }
    if (fresh.length === 0 || fresh.some(({ markdown }) => isPinned(markdown))) throw this.noRoom();
    for (const entry of fresh) {
      page.remove(entry);
      this.archive(entry);
    }
    // A heading that was added for them may not fit either.
    const known = new Page(this.before).headings;
    if (countChars(page.text) > file.limitChars)
      for (const block of page.blocks.filter(({ heading }) => heading && !known.includes(heading))) page.remove(block);
    this.fit([]);
    return false;
  }

  noRoom(): UserError {
    return new UserError(say.noRoom({ file: this.file.source, most: this.file.limitChars }));
  }

  archived(): (Entry & { id: number })[] {
    return this.passages.list("archive", this.file).map(({ id, text }) => ({ id, ...fromArchived(text) }));
  }

  isArchived(entry: Entry): boolean {
    return this.passages.has("archive", this.file, toArchived(entry));
  }

  archive(entry: Entry): void {
    const text = toArchived(entry);
    if (this.passages.add("archive", { ...this.file, text })) this.noteArchiveEdit(null, text);
  }

  /** Returns whether it was there. */
  unarchive(entry: Entry): boolean {
    const text = toArchived(entry);
    const wasThere = this.passages.remove("archive", this.file, text);
    if (wasThere) this.noteArchiveEdit(text, null);
    return wasThere;
  }

  remove(entry: Entry): void {
    if (entry.block) this.page.remove(entry.block);
    else this.unarchive(entry);
  }

  /** In place of the page. */
  setText(text: string): void {
    this.exactText = text;
  }

  get edits(): Edit[] {
    const after = this.exactText ?? this.page.text;
    const isSame = after === (this.exactText === undefined ? new Page(this.before).text : this.before);
    return [...(isSame ? [] : [{ path: this.file.path, before: this.before, after }]), ...this.archiveEdits];
  }

  save(): void {
    const [first] = this.edits;
    if (first?.path === this.file.path) this.files.write(this.file, first.after ?? "");
  }

  private noteArchiveEdit(before: string | null, after: string | null): void {
    const rest = this.archiveEdits.filter((edit) => edit.before !== after || edit.after !== before);
    this.archiveEdits = rest.length < this.archiveEdits.length ? rest : [...rest, { path: ARCHIVE, before, after }];
  }

  private cleaned(content: string): string {
    return this.secrets.mask(content).replace(/\r\n?/g, "\n").toWellFormed();
  }

  /** Whoever edits an entry saw masks in it. Each goes back to being the secret that a person wrote there. */
  private withSecretsOf(old: string, content: string): string {
    const { mask } = this.secrets;
    const masked = this.cleaned(content);
    if (masked.trim() === mask(wordsOf(old))) return wordsOf(old);
    const values = new Map<string, string[]>();
    this.secrets.replace(old, ({ value }) => {
      values.set(mask(value), [...(values.get(mask(value)) ?? []), value]);
      return "";
    });
    return masked.replace(/\[secret:[^\]\n]+\]/g, (shown, at: number) => {
      const [value, ...others] = new Set(values.get(shown));
      if (value === undefined && (old.includes(shown) || !mask(old).includes(shown))) return shown;
      // Joined to other letters, a short secret would no longer be masked.
      const restored = masked.slice(0, at) + value + masked.slice(at + shown.length);
      if (value !== undefined && others.length === 0 && mask(restored) === masked) return value;
      throw new UserError(say.secretAtRisk({ mask: shown, file: this.file.source }));
    });
  }
}
