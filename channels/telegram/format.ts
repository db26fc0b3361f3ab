import { type Dialect, escapeHtml, utf8Length, utf16Length } from "../markdown/index.ts";

const MAX_CHARS = 4096;
const MAX_MARKUP_BYTES = 32_768;
// Telegram is reported to show what follows the hundredth entity unformatted, which would lose a link's URL.
const MAX_ENTITIES = 100;

/** Telegram counts the text that is left once the HTML is parsed. */
function measureMarkup(html: string): number {
  if (utf8Length(html) > MAX_MARKUP_BYTES || html.split("</").length - 1 > MAX_ENTITIES) return Infinity;
  return html.replace(/<[^>]*>/g, "").replace(/&\w+;/g, "&").length;
}

export const telegramHtml: Dialect = {
  limit: MAX_CHARS,
  measure: utf16Length,
  measureMarkup,
  escape: escapeHtml,
  bold: (inner) => `<b>${inner}</b>`,
  italic: (inner) => `<i>${inner}</i>`,
  strike: (inner) => `<s>${inner}</s>`,
  code: (text) => `<code>${escapeHtml(text)}</code>`,
  codeBlock: (text, language) =>
    language
      ? `<pre><code class="language-${language}">${escapeHtml(text)}</code></pre>`
      : `<pre>${escapeHtml(text)}</pre>`,
  link: (inner, url) => `<a href="${escapeHtml(url)}">${inner}</a>`,
  quote: (inner) => `<blockquote>${inner}</blockquote>`,
  heading: (inner) => `<b>${inner}</b>`,
};
