/**
 * How a platform writes formatted text. `inner` is finished markup; `text` is raw, and the dialect must make it safe.
 * Bold, italic, strike, code and link get one line at a time, with no space at either end, and never nest in themselves.
 * List markers, rules and tables arrive as text and code blocks.
 */
export interface Dialect {
  /** The most that one message may measure. */
  limit: number;
  /** The size of a message, in a unit no larger than a UTF-16 code unit. */
  measure(message: string): number;
  /** Replaces `measure` for markup, where the platform does not count the markup itself. */
  measureMarkup?(markup: string): number;
  escape(text: string): string;
  /** Applied to `Chunk.plain`, where even unformatted text could ping. */
  escapePlain?(text: string): string;
  bold(inner: string): string;
  italic(inner: string): string;
  strike(inner: string): string;
  code(text: string): string;
  /** `language` is empty or one short word that needs no escaping. */
  codeBlock(text: string, language: string): string;
  /** `url` is http, https or mailto, without spaces, quotes, `<>`, `|` or backticks. `bare`: the label is the URL. */
  link(inner: string, url: string, bare: boolean): string;
  /** Never nested. May hold several lines and code blocks. */
  quote(inner: string): string;
  heading(inner: string, level: number): string;
}

export const ZERO_WIDTH_SPACE = "\u200b";

export const utf16Length = (text: string): number => text.length;
export const utf8Length = (text: string): number => Buffer.byteLength(text);

export const escapeHtml = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const prefixLines = (prefix: string, text: string): string => prefix + text.replaceAll("\n", `\n${prefix}`);

/** For apps in whose code nothing can be escaped, so that a run of backticks would end it. */
export const breakFences = (text: string): string => text.replace(/`(?=`)/g, `\`${ZERO_WIDTH_SPACE}`);

const unchanged = (text: string): string => text;

/** No markup and no limit. Spread it to start a dialect. */
export const plainDialect: Dialect = {
  limit: Number.POSITIVE_INFINITY,
  measure: utf16Length,
  escape: unchanged,
  bold: unchanged,
  italic: unchanged,
  strike: unchanged,
  code: unchanged,
  codeBlock: unchanged,
  link: (inner, url, bare) => (bare ? url : `${inner} (${url})`),
  quote: (inner) => prefixLines("> ", inner),
  heading: unchanged,
};

/** HTML with no limit. Spread it to start a dialect. */
export const htmlDialect: Dialect = {
  ...plainDialect,
  escape: escapeHtml,
  bold: (inner) => `<b>${inner}</b>`,
  italic: (inner) => `<i>${inner}</i>`,
  strike: (inner) => `<s>${inner}</s>`,
  code: (text) => `<code>${escapeHtml(text)}</code>`,
  codeBlock: (text, language) =>
    `<pre><code${language && ` class="language-${language}"`}>${escapeHtml(text)}</code></pre>`,
  link: (inner, url) => `<a href="${escapeHtml(url)}">${inner}</a>`,
  quote: (inner) => `<blockquote>${inner}</blockquote>`,
  heading: (inner) => `<b>${inner}</b>`,
};
