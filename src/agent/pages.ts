// Long text is read in pages from its start, each as large as the model has room for.
import { UserError } from "../base/errors.ts";
import type { Run } from "./tool.ts";

/** More than any result has room for. */
const MOST_CHARS = 300_000;
const LEAST_CHARS = 200;

/** Mask `text` first, since a page could cut a secret in two. */
export function pageFor(
  run: Pick<Run, "sharesRoom" | "fitsResult">,
  text: string,
  { offset = 0, length }: { offset?: number; length?: number },
): string {
  if (offset > text.length) throw new UserError(`There are only ${text.length} characters.`);
  const start = Math.floor(offset);
  const wanted = Math.min(Math.ceil(length ?? text.length), text.length - start);
  // A model that chose its offsets beforehand would otherwise skip the gaps.
  const mayMislead = length !== undefined || run.sharesRoom;
  for (let chars = Math.min(wanted, MOST_CHARS); ; chars = Math.floor(chars * 0.95)) {
    const isShort = chars < wanted;
    const part = partOf(text, start, chars, isShort);
    const end = start + part.length;
    const shortened = isShort && mayMislead ? ` This page was shortened to ${part.length}, to fit the context.` : "";
    const footer = `\n[${text.length} characters in all.${shortened} Read on with offset ${end}.]`;
    const page = end < text.length ? part + footer : part;
    if (chars < LEAST_CHARS || run.fitsResult?.(page) !== false) return page || "(empty)";
  }
}

/** Never ends inside a character. With `atLineEnd`, it ends at a line break where there is one in its second half. */
function partOf(text: string, start: number, chars: number, atLineEnd: boolean): string {
  const end = start + chars + Number((text.codePointAt(start + chars - 1) ?? 0) > 0xffff);
  const part = text.slice(start, end);
  const lineEnd = part.lastIndexOf("\n") + 1;
  return atLineEnd && lineEnd > chars / 2 ? part.slice(0, lineEnd) : part;
}
