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

/** Every cut leaves an ellipsis, by which `Secrets.mask` finds a key that was cut in two. */
export const keepStart = (text: string, chars: number): string =>
  text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;

export const keepEnd = (text: string, chars: number): string =>
  text.length > chars ? `…${text.slice(-chars).toWellFormed()}` : text;

/** On one line, and with an ellipsis in place of what comes after `chars`. */
export const shorten = (text: string, chars: number): string => keepStart(oneLine(text), chars);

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

/** A whole word that Markdown reads as one address, and shows unchanged. */
const BARE_URL = /(?<!\S)https?:\/\/[a-z\d](?:[\w./:?=%#+@,-]|&(?!#?\w+;))*[a-z\d/=][.,]?(?!\S)/;
/** The `_` of a control word such as HEARTBEAT_OK counts too, or the word would be taken out. */
const MARK = /[\\*`~[\]<|]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])|_(?=OK|REPLY)|:(?=\/\/)|(?<=www)\./;
const BLOCK_MARK = /^[#>+=:-]|(?<=^\d{1,9})[.)](?!\S)/;
/** Indents and extra empty lines would be dropped. */
const LOST_SPACE = /^[ \t]|(?<=\n\n)\n/;
const CODE_SPAN = /`[^`\n]+`(?!`)/;

function escaper(...kept: RegExp[]): (text: string) => string {
  const keep = kept.map(({ source }) => source).join("|");
  const pattern = new RegExp(`(${keep})|(${LOST_SPACE.source})|${MARK.source}|${BLOCK_MARK.source}`, "gim");
  return (text) =>
    (text.trim() && text).replace(
      pattern,
      (mark, whole, space) => whole ?? (space ? `&#${mark.charCodeAt(0)};` : `\\${mark}`),
    );
}

/** Markdown that shows the text as it was written. Not for use inside backticks, where escapes would show. */
export const literal = escaper(BARE_URL);

/** The same for an error, which may quote anyone's words, and has commands in backticks. */
export const literalAroundCode = escaper(BARE_URL, CODE_SPAN);

const ESCAPE = /\\([!-/:-@[-`{-~])|&#(9|10|32);/g;
const ESCAPE_OR_CODE = new RegExp(`${ESCAPE.source}|\`[^\`]*\``, "g");

/** Undoes `literal`, and leaves all other markup. A backslash in code is no escape, and stays unless `inCode`. */
export const unescaped = (markdown: string, { inCode = false } = {}): string =>
  markdown.replace(
    inCode ? ESCAPE : ESCAPE_OR_CODE,
    (all, mark, code) => mark ?? (code ? String.fromCharCode(code) : all),
  );

/** One word to a POSIX shell. */
export const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
