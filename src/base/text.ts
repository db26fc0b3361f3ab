// Small ways of putting text before a person or a model.

/** Controls, direction overrides, zero-width and tag characters. Joiners are left out, since emoji and scripts need them. */
export const INVISIBLE = /(?![\t\n\u200c-\u200f\u00ad])[\p{Cc}\p{Cf}]|[\u{E0100}-\u{E01EF}]/gu;

/** Spells out the characters that cannot be seen or that would steer a terminal. */
export const printable = (text: string): string =>
  text.replace(
    INVISIBLE,
    (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );

/** Lone spaces are left alone, since replacing each one is slow in a long text. */
export const oneLine = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

/** On one line, and with an ellipsis in place of what comes after `chars`. */
export function shorten(text: string, chars: number): string {
  const line = oneLine(text);
  return line.length > chars ? `${line.slice(0, chars).toWellFormed()}…` : line;
}

/** Such as `1 file` and `2 files`. */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** Such as `a, b and 3 more`. */
export const firstFew = (names: string[], most = 8): string =>
  names.length > most ? `${names.slice(0, most).join(", ")} and ${names.length - most} more` : names.join(", ");

/** Markdown that shows the text as it is: no line of it can end the block. */
export function codeBlock(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
