import type { Chunk } from "../contract.ts";
import { type Dialect, escapeHtml, htmlDialect, renderChunks, utf8Length } from "../markdown/index.ts";

const html: Dialect = {
  ...htmlDialect,
  // An event may have 65,536 bytes of JSON, and an edit holds its text three times.
  limit: 16_000,
  measure: (message) => utf8Length(JSON.stringify(message)),
  escape: (text) =>
    escapeHtml(text)
      .replace(/(?<=^|\n) {2,}/g, (indent) => "\u00a0".repeat(indent.length))
      .replaceAll("\n", "<br>"),
  strike: (inner) => `<del>${inner}</del>`,
};

/** Apps leave room around a block by themselves. */
const GAP_AT_BLOCK = /<br><br>(?=<pre>|<blockquote>)|(?<=<\/pre>|<\/blockquote>)<br><br>/g;

export const renderMatrix = (markdown: string): Chunk[] =>
  renderChunks(markdown, html).map(({ markup, plain }) => ({ markup: markup.replace(GAP_AT_BLOCK, ""), plain }));
