import { type Dialect, escapeHtml, htmlDialect, utf8Length } from "../markdown/index.ts";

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
  ...htmlDialect,
  limit: MAX_CHARS,
  measureMarkup,
  codeBlock: (text, language) => (language ? htmlDialect.codeBlock(text, language) : `<pre>${escapeHtml(text)}</pre>`),
};
