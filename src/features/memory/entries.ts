// An entry is its words under its heading, so the same words elsewhere are another.

import { sha256 } from "../../base/files.ts";
import type { Secrets } from "../../config/secrets.ts";
import { type Block, itemOf, type Page, wordsOf } from "./page.ts";

export interface Entry extends Pick<Block, "heading" | "markdown"> {
  /** Absent if it is in the archive. */
  block?: Block;
}

export const labelOf = ({ heading, markdown }: Entry): string => `${heading && `${heading}: `}${wordsOf(markdown)}`;

/** In the archive an entry keeps its heading as a first line, or nobody could tell whose allergy it was. */
export function toArchived({ heading, markdown }: Entry): string {
  const words = wordsOf(markdown);
  return heading || words.startsWith("# ") ? `# ${heading}\n${words}` : words;
}

export function fromArchived(text: string): Entry {
  const [, heading = "", words = text] = /^# ([^\n]*)\n(.*)/s.exec(text) ?? [];
  return { heading, markdown: itemOf(words) };
}

/** An id holds for as long as its entry's heading and words do, and tells nothing of a secret in them. */
export function identified(page: Page, { mask }: Secrets): (Entry & { id: string })[] {
  const seen = new Map<string, number>();
  return page.entries.map((block) => {
    const hash = sha256(mask(toArchived(block))).slice(0, 12);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return { ...block, block, id: `${hash}-${seen.get(hash)}` };
  });
}
