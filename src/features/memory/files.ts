import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { slugOf } from "../../access/audiences.ts";
import { isPrivate } from "../../access/policy.ts";
import { readText, writeWhole } from "../../base/files.ts";
import type { Settings } from "../../config/settings.ts";
import type { Audience } from "../../store/origin.ts";
import type { Store } from "../../store/store.ts";
import { toArchived } from "./entries.ts";
import { say } from "./messages.ts";
import { Page, wordsOf } from "./page.ts";
import type { Collection, Passages } from "./passages.ts";

export const TARGETS = ["memory", "user"] as const;
export type Target = (typeof TARGETS)[number];

export interface MemoryFile extends Collection {
  target: Target;
  /** Relative to the home. */
  path: string;
  limitChars: number;
}

/** Reads and writes memory files, keeping their entries searchable and recording what others remove. */
export class MemoryFiles {
  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly passages: Passages,
  ) {}

  of(audience: Audience, target: Target): MemoryFile {
    const source = `${target.toUpperCase()}.md`;
    const folder = isPrivate(audience) ? "workspace" : `workspace/memories/${slugOf(audience)}`;
    const limitChars = this.settings.config.memory[`${target}_char_limit`];
    return { audience, target, source, path: `${folder}/${source}`, limitChars };
  }

  /** The owners', and every other that has had a memory. */
  audiences(): Audience[] {
    const sql = "SELECT DISTINCT audience FROM memory_files WHERE audience != 'private'";
    return ["private", ...this.store.db.all<{ audience: Audience }>(sql).map(({ audience }) => audience)];
  }

  read(file: MemoryFile): string {
    const text = this.onDisk(file);
    return text === this.lastSeen(file) ? text : this.store.db.transaction(() => this.takeUpEdit(file));
  }

  /** Call it last in a transaction: if the commit is then lost, the write is noticed as an edit and nothing is gone. */
  write(file: MemoryFile, text: string): void {
    if (text === this.lastSeen(file)) return;
    this.noteSeen(file, text);
    const path = join(this.settings.home.root, file.path);
    // The mark and the line ends that an editor gave it stay.
    const old = existsSync(path) ? readFileSync(path, "utf8") : "";
    const mark = old.startsWith("\uFEFF") ? "\uFEFF" : "";
    writeWhole(path, mark + (old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text));
  }

  lastSeen({ audience, target }: MemoryFile): string {
    const sql = "SELECT text FROM memory_files WHERE audience = ? AND target = ?";
    return this.store.db.get<{ text: string }>(sql, audience, target)?.text ?? "";
  }

  onDisk({ path }: MemoryFile): string {
    return readText(join(this.settings.home.root, path)) ?? "";
  }

  private takeUpEdit(file: MemoryFile): string {
    // Read again: another process may have been between its write and its commit.
    const [before, after] = [this.lastSeen(file), this.onDisk(file)];
    const { length } = new Page(before).missingFrom(new Page(after));
    if (length > 0)
      this.store.journey.record({
        kind: "memory",
        subject: file.source,
        summary: say.lostByEdit({ count: length }),
        reason: say.editedByHand(),
        audience: file.audience,
        edits: [{ path: file.path, before, after }],
      });
    for (const entry of new Page(after).missingFrom(new Page(before)))
      this.passages.remove("archive", file, toArchived(entry));
    this.noteSeen(file, after);
    return after;
  }

  /** Keeps the text to tell later edits by, and makes its entries searchable. */
  private noteSeen(file: MemoryFile, text: string): void {
    const words = new Set(new Page(text).entries.map(({ markdown }) => wordsOf(markdown)));
    const known = new Set(this.passages.list("memory", file).map((passage) => passage.text));
    for (const each of known) if (!words.has(each)) this.passages.remove("memory", file, each);
    for (const each of words) this.passages.add("memory", { ...file, text: each });
    this.store.db.run("INSERT OR REPLACE INTO memory_files VALUES (?, ?, ?)", file.audience, file.target, text);
  }
}
