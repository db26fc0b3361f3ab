import type { Edit } from "../../store/journey.ts";
import type { MemoryFile, MemoryFiles } from "./files.ts";
import { type Block, countChars, givesName, isPinned, itemOf, keyOf, Page, wordsOf } from "./page.ts";
import type { Passages } from "./passages.ts";

/** The path of an edit to an entry that is in the archive and not in the file. */
export const ARCHIVE = "archive";

/** One change to a memory file and its archive, made within a transaction. */
export class Revision {
  readonly before: string;
  readonly page: Page;
  /** The older entries that made room. */
  readonly evicted: string[] = [];
  private readonly archiveEdits: Edit[] = [];

  constructor(
    readonly file: MemoryFile,
    private readonly files: MemoryFiles,
    private readonly passages: Passages,
  ) {
    this.before = files.read(file);
    this.page = new Page(this.before);
  }

  /** Keeps the file within its limit after `fresh` was put in. Returns false if `fresh` itself went to the archive. */
  fit(fresh: Block): boolean {
    // Only a person takes a file over its limit, and then it is theirs to cut.
    if (countChars(this.before) > this.file.limitChars) return true;
    const stays = (markdown: string) => isPinned(markdown) || (this.file.target === "user" && givesName(markdown));
    const left = this.page.makeRoom(fresh, this.file.limitChars, stays);
    for (const entry of left) {
      const text = wordsOf(entry.markdown);
      const isNew = this.passages.add("archive", { ...this.file, text });
      if (entry !== fresh) this.evicted.push(text);
      else if (isNew) this.archiveEdits.push({ path: ARCHIVE, before: null, after: text });
    }
    return !left.includes(fresh);
  }

  /** The archived entry that `part` is, or else all that contain it. */
  archivedMatching(part: string): string[] {
    const key = keyOf(part);
    const texts = this.passages.list("archive", this.file).map(({ text }) => itemOf(text));
    const exact = texts.find((text) => keyOf(text) === key);
    return exact ? [exact] : texts.filter((text) => key && keyOf(text).includes(key));
  }

  /** Removes an entry from the file or else from the archive. Returns whether it was in either. */
  remove(markdown: string): boolean {
    const entry = this.page.find(markdown);
    const text = wordsOf(markdown);
    if (entry) this.page.remove(entry);
    else if (this.passages.remove("archive", this.file, text))
      this.archiveEdits.push({ path: ARCHIVE, before: text, after: null });
    else return false;
    return true;
  }

  get edits(): Edit[] {
    const after = this.page.text;
    const isSame = after === new Page(this.before).text;
    return [...(isSame ? [] : [{ path: this.file.path, before: this.before, after }]), ...this.archiveEdits];
  }

  save(): void {
    if (this.edits[0]?.path === this.file.path) this.files.write(this.file, this.page.text);
  }
}
