import { shorten } from "../../base/text.ts";

// A memory file as blocks of Markdown. Whatever is not changed keeps its exact text.

export interface Block {
  markdown: string;
  /** The line breaks after it. */
  gap: string;
  kind: "entry" | "heading" | "other";
}

/** At the end of any line, since an item may have others under it. */
const PIN = /[ \t]*\(pinned\)(?=[.。]?[ \t]*$)/gim;
const USERS_NAME = /^\**(?:(?:the )?(?:user|owner)['’]s |my |his |her |their )?name\**(?: is |:\** )/i;
const MARKER = /^\s*(?:[-*+]|\d+[.)])\s+/;
// A note-taking app's properties, at the top, stay in place as a heading does.
const HEADING =
  "#{1,6} [^\\n]*|[^\\n]+\\n={3,}[ \\t]*(?![^\\n])|^---\\n[\\w-]+:[^\\n]*\\n(?:(?:[\\w-]+:|[ \\t]*- )[^\\n]*\\n)*---(?![^\\n])";
// Hermes Agent parts its entries with §.
const OTHER = "<!--[^]*?-->|(?:-{3,}|\\*{3,}|§)[ \\t]*(?![^\\n])";
const FENCED = "```[^]*?\\n```[^\\n]*|~~~[^]*?\\n~~~[^\\n]*";
const NEXT_BLOCK = ` ?(?:[-*+]|\\d+[.)]) |${HEADING}|${OTHER}|${FENCED}`;
const ITEM_OR_PARAGRAPH = `[^\\n]+(?:\\n(?!${NEXT_BLOCK}|[ \\t]*(?:\\n|$))[^\\n]+|\\n\\s*\\n(?:  |\\t)[ \\t]*\\S[^\\n]*)*`;
const BLOCK = new RegExp(`(?:(${HEADING})|(${OTHER})|${FENCED}|${ITEM_OR_PARAGRAPH})(\\s*\\n|)`, "g");

export const countChars = (text: string): number => [...text].length;

/** An entry's words, without its list marker and pin. */
export const wordsOf = (markdown: string): string =>
  markdown.replace(MARKER, "").replace(PIN, "").replaceAll("\n  ", "\n").trim();

/** The reverse of `wordsOf`. */
export const itemOf = (words: string): string => `- ${words.replaceAll("\n", "\n  ")}`;

/** Entries with the same key are duplicates. */
export const keyOf = (markdown: string): string =>
  wordsOf(markdown)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/[.。]$/, "");

export const isPinned = (markdown: string): boolean => markdown.search(PIN) >= 0;

export const givesName = (markdown: string): boolean => USERS_NAME.test(wordsOf(markdown));

/** A bullet before the words is dropped, but a number is one of them, as in "3. Mai". */
export const toItem = (words: string, pinned: boolean): string =>
  `- ${wordsOf(`- ${words.replace(/^\s*[-*+]\s+/, "")}`).replace(/\s*\n/g, "\n  ")}${pinned ? " (pinned)" : ""}`;

export class Page {
  readonly blocks: Block[];

  constructor(text: string) {
    this.blocks = [...text.matchAll(BLOCK)].map(([whole, heading, other, gap = ""]) => {
      const markdown = whole.slice(0, whole.length - gap.length);
      return { markdown, gap, kind: heading ? "heading" : other || !markdown.trim() ? "other" : "entry" };
    });
  }

  get entries(): Block[] {
    return this.blocks.filter(({ kind }) => kind === "entry");
  }

  get text(): string {
    const text = this.blocks.map(({ markdown, gap }) => markdown + gap).join("");
    return text.trim() && `${text.trimEnd()}\n`;
  }

  find(markdown: string): Block | undefined {
    const key = keyOf(markdown);
    return this.entries.find((entry) => keyOf(entry.markdown) === key);
  }

  /** The entry that `part` is, or else all that contain it. */
  matching(part: string): Block[] {
    const [exact, key] = [this.find(part), keyOf(part)];
    return exact ? [exact] : this.entries.filter((entry) => key && keyOf(entry.markdown).includes(key));
  }

  /** The entries that `other` lacks. */
  missingFrom(other: Page, identify: (markdown: string) => string = keyOf): Block[] {
    const known = new Set(other.entries.map(({ markdown }) => identify(markdown)));
    return this.entries.filter(({ markdown }) => !known.has(identify(markdown)));
  }

  append(markdown: string): Block {
    const last = this.blocks.at(-1);
    if (last) last.gap = MARKER.test(last.markdown) && MARKER.test(markdown) ? "\n" : "\n\n";
    const entry: Block = { markdown, gap: "\n", kind: "entry" };
    this.blocks.push(entry);
    return entry;
  }

  remove(block: Block): void {
    const index = this.blocks.indexOf(block);
    const previous = this.blocks[index - 1];
    // Without its blank line, a paragraph that follows would join the entry before.
    if (previous && block.gap.length > previous.gap.length) previous.gap = block.gap;
    this.blocks.splice(index, 1);
  }

  /** Takes out and returns the oldest unpinned entries until the page fits, or `fresh` alone if that cannot work. */
  makeRoom(fresh: Block, limitChars: number, stays: (markdown: string) => boolean): Block[] {
    const evicted: Block[] = [];
    const untouched = this.blocks.map((block) => ({ block, gap: block.gap }));
    for (const entry of this.entries) {
      if (countChars(this.text) <= limitChars) break;
      if (entry === fresh || stays(entry.markdown)) continue;
      this.remove(entry);
      evicted.push(entry);
    }
    if (countChars(this.text) <= limitChars) return evicted;
    this.blocks.splice(0, Infinity, ...untouched.map(({ block, gap }) => Object.assign(block, { gap })));
    this.remove(fresh);
    return [fresh];
  }

  /** What a prompt shows. Of a page over its limit, that is the pinned entries and then the newest, with their headings. */
  shown(limitChars: number): string[] {
    const visible = this.blocks.filter(({ kind }) => kind !== "other");
    if (visible.reduce((sum, { markdown }) => sum + countChars(markdown), 0) <= limitChars)
      return visible.map(({ markdown }) => markdown);
    let heading: Block[] = [];
    const groups = visible.reduce<Block[][]>((all, block) => {
      if (block.kind === "heading") heading = [block];
      else all.push([...heading, block]);
      return all;
    }, []);
    const pins = (group: Block[]): number => Number(group.some(({ markdown }) => isPinned(markdown)));
    const kept = new Set<Block>();
    let room = limitChars;
    for (const group of groups.reverse().sort((a, b) => pins(b) - pins(a))) {
      const size = group.reduce((sum, block) => sum + (kept.has(block) ? 0 : countChars(block.markdown) + 1), 0);
      if (size > room) continue;
      room -= size;
      for (const block of group) kept.add(block);
    }
    const lines = visible.filter((block) => kept.has(block)).map(({ markdown }) => markdown);
    // One long paragraph may be all that the file has.
    const start = lines.length > 0 ? [] : [shorten(visible.map(({ markdown }) => markdown).join(" "), limitChars)];
    return [...lines, ...start, "(More did not fit here. session_search finds it.)"];
  }
}
