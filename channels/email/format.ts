import { type Dialect, escapeHtml, plainDialect } from "../markdown/index.ts";

// Mail clients differ on `white-space`, so line breaks and runs of spaces are spelt out.
const escapeText = (text: string): string =>
  escapeHtml(text)
    .replace(/(?<=^|[ \n]) (?= )|(?<=[ \n]) /g, "&nbsp;")
    .replaceAll("\n", "<br>");

/** One reply is one mail, however long. It holds no images, so opening it fetches nothing. */
export const emailHtml: Dialect = {
  ...plainDialect,
  escape: escapeText,
  bold: (inner) => `<b>${inner}</b>`,
  italic: (inner) => `<i>${inner}</i>`,
  strike: (inner) => `<s>${inner}</s>`,
  code: (text) => `<code>${escapeHtml(text)}</code>`,
  codeBlock: (text) => `<pre style="margin:0">${escapeHtml(text)}</pre>`,
  link: (inner, url) => `<a href="${escapeHtml(url)}">${inner}</a>`,
  quote: (inner) => `<blockquote style="margin:0;padding-left:1em;border-left:2px solid #ccc">${inner}</blockquote>`,
  heading: (inner) => `<b style="font-size:1.15em">${inner}</b>`,
};
