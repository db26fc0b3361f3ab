// How text becomes the index's words, and a query its terms.
import { oneLine, shorten } from "../../base/text.ts";

const MOST_TERMS = 12;
/** Scripts in which a word is not set off by spaces. Each character is indexed alone, and found as part of a phrase. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, "gu");
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, "u");
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const ACCENTS =
  /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{Mn}+|\p{Variation_Selector}/gu;
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe" };
const STOP_WORDS = new Set(
  `a about an and are as at be but by can d did do does for from had has have how i in is it ll m me my of on or our re
   s t that the their this to ve was we were what when where which who why with you your`.split(/\s+/),
);

/** Without case and accents, and with C++ and C# told from C. */
export const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .normalize("NFC")
    .replace(/[ßøłđıæœ]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/\b([a-z])(\+\+|#)/g, (_, letter, sign) => letter + (sign === "#" ? "sharp" : "plusplus"));

export const toIndexed = (text: string): string => fold(text).replace(UNSPACED_CHARACTER, " $& ");

/** The words to look for. They hold no punctuation, so nothing in a query can act as an operator. */
export function termsOf(query: string): string[] {
  const words = (fold(query).match(WORD) ?? []).flatMap((word) =>
    word.split(UNSPACED_RUN).flatMap((part, index) => (index % 2 === 1 ? [part, ...wordsWithin(part)] : part || [])),
  );
  const telling = words.filter((word) => !STOP_WORDS.has(word));
  return [...new Set(telling.length > 0 ? telling : words)].slice(0, MOST_TERMS);
}

/** A sentence without spaces rarely recurs whole, so its words are looked for as well. */
function wordsWithin(run: string): string[] {
  if (run.length <= 2) return [];
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(run);
  return [...segments].map(({ segment }) => segment).filter((word) => word.length > 1 || /\p{sc=Han}/u.test(word));
}

export const toPhrase = (term: string): string => `"${term.replace(UNSPACED_CHARACTER, " $& ")}"`;

/** The stretch of `text` that has most of the terms, on one line. */
export function excerpt(text: string, terms: string[], chars: number): string {
  const line = oneLine(text);
  if (line.length <= chars) return line;
  // Near enough to the index's stems to find the place.
  const stems = terms.map((term) => term.replace(/(?<=.{3})(ing|ed|ies|es|s|e|y)$/, ""));
  let best = { start: 0, count: 0 };
  for (let start = 0; start === 0 || start + chars / 2 < line.length; start += chars / 2) {
    const stretch = fold(line.slice(start, start + chars));
    const count = stems.filter((stem) => stretch.includes(stem)).length;
    if (count > best.count) best = { start, count };
  }
  const { start } = best;
  return (start > 0 ? "…" : "") + shorten(line.slice(start).toWellFormed(), chars);
}
