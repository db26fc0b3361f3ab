import { type Dialect, escapeHtml, htmlDialect } from "../markdown/index.ts";

// Mail clients differ on `white-space`, so line breaks and runs of spaces are spelt out.
const escapeText = (text: string): string =>
  escapeHtml(text)
    .replace(/(?<=^|[ \n]) (?= )|(?<=[ \n]) /g, "&nbsp;")
    .replaceAll("\n", "<br>");

/** One reply is one mail, however long. It holds no images, so opening it fetches nothing. */
export const emailHtml: Dialect = {
  ...htmlDialect,
  escape: escapeText,
  codeBlock: (text) => `<pre style="margin:0">${escapeHtml(text)}</pre>`,
  quote: (inner) => `<blockquote style="margin:0;padding-left:1em;border-left:2px solid #ccc">${inner}</blockquote>`,
  heading: (inner) => `<b style="font-size:1.15em">${inner}</b>`,
};
