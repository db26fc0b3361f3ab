import { shorten } from "../../base/text.ts";

// A memory file as blocks of Markdown. Whatever is not changed keeps its exact text.

export interface Block {
  markdown: string;
  /** The line breaks after it. */
  gap: string;
  kind: "entry" | "heading" | "other";
  /** The headings that it stands under, such as "Family › Anna". A heading stands under itself. */
  heading: string;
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

const TITLED = /^#{1,6} |^[^\n]+\n={3,}[ \t]*$/;
const FENCE = /^(?:```|~~~)/;
/** Between a heading and one beneath it. */
const BENEATH = " › ";

export const countChars = (text: string): number => [...text].length;

/** An entry's words, without its list marker and pin. */
export const wordsOf = (markdown: string): string =>
  (MARKER.test(markdown) ? markdown.replace(MARKER, "").replaceAll("\n  ", "\n") : markdown).replace(PIN, "").trim();

/** The reverse of `wordsOf`. */
export const itemOf = (words: string): string => `- ${indented(words)}`;

const indented = (words: string): string => words.replace(/\n(?=.)/g, "\n  ");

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
export const toItem = (words: string): string =>
  `- ${wordsOf(`- ${words.replace(/^\s*[-*+]\s+/, "")}`).replace(/\s*\n/g, "\n  ")}`;

/** On its first line, since nothing may follow the fence that closes a block of code. */
export function withPin(markdown: string, pinned: boolean): string {
  if (pinned === isPinned(markdown)) return markdown;
  return pinned ? markdown.replace(/[ \t]*$/m, " (pinned)$&") : markdown.replace(PIN, "");
}

/** Other words in the form of `old`: with its bullet or number, or as a paragraph or code, if they stay one entry so. */
export function reworded(old: string, words: string): string {
  if (words.trim() === wordsOf(old)) return old;
  const marker = MARKER.exec(old)?.[0];
  const bare = words
    .replace(/^\s*[-*+]\s+/, "")
    .replace(PIN, "")
    .trim();
  const markdown = marker ? marker + indented(bare) : bare;
  const [first] = new Page(`${markdown}\n\n\`\`\`\n~~~\n-->`).entries;
  return first?.markdown === markdown && (marker || !MARKER.test(bare)) ? markdown : toItem(words);
}

/** Whether `given` is a heading's title, alone or after those above it. */
export function namesHeading(given: string, heading: string): boolean {
  const [wanted, whole] = [given.replace(/^#+ /, ""), heading].map((text) =>
    text.trim().normalize("NFKC").toLowerCase(),
  );
  return whole === wanted || !!whole?.endsWith(BENEATH + wanted);
}

/** Empty for a block that is no heading. */
export const titleOf = (markdown: string): string =>
  TITLED.test(markdown) ? markdown.replace(/^#+ | #+\s*$|\n.*/g, "").trim() : "";

/** From 1, or 0 for what is no heading. */
function levelOf({ kind, markdown }: Block): number {
  if (kind !== "heading" || markdown.startsWith("---\n")) return 0;
  return /^#+(?= )/.exec(markdown)?.[0].length ?? 1;
}

const gapBetween = (first: Block, second: Block): string =>
  MARKER.test(first.markdown) && MARKER.test(second.markdown) ? "\n" : "\n\n";

export class Page {
  readonly blocks: Block[];
  private readonly margins: [top: string, bottom: string];

  constructor(text: string) {
    let above: { level: number; title: string }[] = [];
    this.blocks = [...text.matchAll(BLOCK)].map(([whole, heading, other, gap = ""]) => {
      const markdown = whole.slice(0, whole.length - gap.length);
      const kind = heading ? "heading" : other || !markdown.trim() ? "other" : "entry";
      const block: Block = { markdown, gap, kind, heading: "" };
      const level = levelOf(block);
      if (level > 0) above = [...above.filter((each) => each.level < level), { level, title: titleOf(markdown) }];
      return { ...block, heading: above.map(({ title }) => title).join(BENEATH) };
    });
    const bottom = text.slice(text.trimEnd().length);
    this.margins = text.trim() ? [/^\n*/.exec(text)?.[0] ?? "", bottom.endsWith("\n") ? bottom : "\n"] : ["", "\n"];
  }

  get entries(): Block[] {
    return this.blocks.filter(({ kind }) => kind === "entry");
  }

  get headings(): string[] {
    return [...new Set(this.blocks.filter(levelOf).map(({ heading }) => heading))];
  }

  get text(): string {
    const text = this.blocks.map(({ markdown, gap }) => markdown + gap).join("");
    return text.trim() && this.margins.join(text.trimEnd());
  }

  /** The entries with these words: under `heading`, or without one anywhere. */
  twins({ markdown, heading }: { markdown: string; heading?: string }): Block[] {
    const key = keyOf(markdown);
    return this.entries.filter(
      (entry) => entry.heading === (heading ?? entry.heading) && keyOf(entry.markdown) === key,
    );
  }

  /** The entries that `other` lacks under their heading. */
  missingFrom(other: Page): Block[] {
    const identify = ({ heading, markdown }: Block): string => `${heading}\n${keyOf(markdown)}`;
    const known = new Set(other.entries.map(identify));
    return this.entries.filter((entry) => !known.has(identify(entry)));
  }

  /** At the end of what stands under `heading`, which is added if need be. Without one, at the end of the page. */
  append(markdown: string, heading?: string): Block {
    if (heading === undefined) return this.insert(this.blocks.length, markdown);
    const start = this.startOf(heading);
    const last = this.blocks.findLastIndex((block) => block.heading === heading && block.kind === "entry");
    return this.insert(Math.max(start, last + 1), markdown);
  }

  /** The index of the first place under a heading, which is added if need be. */
  startOf(heading: string): number {
    if (!heading) return this.blocks[0]?.markdown.startsWith("---\n") ? 1 : 0;
    const index = this.blocks.findIndex((block) => block.heading === heading);
    if (index >= 0) return index + 1;
    const titles = heading.split(BENEATH);
    const parent = titles.slice(0, -1).join(BENEATH);
    const above = parent ? this.blocks[this.startOf(parent) - 1] : undefined;
    const family = this.blocks.filter((block) => !parent || `${block.heading}${BENEATH}`.startsWith(parent + BENEATH));
    // No deeper than the others there, or it would come to stand under the last of them.
    const levels = family.flatMap((block) => (block.heading !== parent && levelOf(block)) || []);
    const level = levels.length > 0 ? Math.min(...levels) : (above ? levelOf(above) : 0) + 1;
    const end = this.blocks.findLastIndex((block) => family.includes(block)) + 1;
    Object.assign(this.insert(end, `${"#".repeat(level)} ${titles.at(-1)}`), { kind: "heading", heading });
    return end + 1;
  }

  insert(index: number, markdown: string): Block {
    const [previous, next] = [this.blocks[index - 1], this.blocks[index]];
    const entry: Block = { markdown, gap: "\n", kind: "entry", heading: previous?.heading ?? "" };
    if (next) entry.gap = next.kind === "entry" || !previous ? gapBetween(entry, next) : previous.gap;
    if (previous) previous.gap = gapBetween(previous, entry);
    this.blocks.splice(index, 0, entry);
    return entry;
  }

  rewrite(block: Block, markdown: string): void {
    const previous = this.blocks[this.blocks.indexOf(block) - 1];
    // Only fences part code from the lines beside it.
    if (FENCE.test(block.markdown) && !FENCE.test(markdown))
      for (const each of [previous, block]) if (each?.gap === "\n") each.gap = "\n\n";
    block.markdown = markdown;
  }

  remove(block: Block): void {
    const index = this.blocks.indexOf(block);
    const [previous, next] = [this.blocks[index - 1], this.blocks[index + 1]];
    // Without its blank line, a paragraph that follows would join the entry before.
    if (previous && next && (next.kind !== "entry" || !MARKER.test(next.markdown))) {
      if (block.gap.length > previous.gap.length) previous.gap = block.gap;
      if (FENCE.test(block.markdown) && previous.gap === "\n") previous.gap = "\n\n";
    }
    this.blocks.splice(index, 1);
  }

  /** Takes out and returns the oldest entries that may go, until the page fits. If that cannot work, it takes none. */
  makeRoom(limitChars: number, stays: (entry: Block) => boolean): Block[] | undefined {
    const evicted: Block[] = [];
    const untouched = this.blocks.map((block) => ({ block, gap: block.gap }));
    for (const entry of this.entries) {
      if (countChars(this.text) <= limitChars) break;
      if (stays(entry)) continue;
      this.remove(entry);
      evicted.push(entry);
    }
    if (countChars(this.text) <= limitChars) return evicted;
    this.blocks.splice(0, Infinity, ...untouched.map(({ block, gap }) => Object.assign(block, { gap })));
    return undefined;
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
