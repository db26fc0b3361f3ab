import type { Chunk } from "../contract.ts";
import { type Dialect, escapeHtml, prefixLines, renderChunks, utf8Length } from "../markdown/index.ts";

// A section block, which a message with buttons needs, holds 3,000 characters. The limit on `text` is 4,000, and
// has been documented in bytes.
const MAX_CHARS = 3000;
const MAX_BYTES = 4000;

const ZERO_WIDTH_SPACE = "\u200b";
const SOFT_HYPHEN = "\u00ad";
/** Stands outside each marker until its neighbour is known. Rendering has removed control characters from the text. */
const EDGE = "\u0001";
const NEEDLESS_EDGE = new RegExp(`(?<=^|[\\s(*_~])${EDGE}(?=[*_~\`])|(?<=[*_~\`])${EDGE}(?=$|[\\s.,:;!?)*_~])`, "g");

/**
 * mrkdwn has no escape, but a marker counts only at the edge of a word. So one that could count is put between
 * invisible letters, and a real one that touches a word, as in Chinese and Japanese, gets an invisible space.
 */
const escapeMarkup = (text: string): string =>
  escapeHtml(text).replace(/(?<=[a-z\d])[*_~](?=[a-z\d])|(?<= )[*_~](?= )|([*_~`])/gi, (marker, active) =>
    active ? SOFT_HYPHEN + marker + SOFT_HYPHEN : marker,
  );

const wrap = (marker: string) => (inner: string) => EDGE + marker + inner + marker + EDGE;

const mrkdwn: Dialect = {
  limit: MAX_CHARS,
  measure: (text) => Math.max(text.length, (utf8Length(text) * MAX_CHARS) / MAX_BYTES),
  measureMarkup: (markup) => mrkdwn.measure(finish(markup)),
  escape: escapeMarkup,
  escapePlain: escapeHtml,
  bold: wrap("*"),
  italic: wrap("_"),
  strike: wrap("~"),
  code: (text) => (text.includes("`") ? escapeMarkup(text) : wrap("`")(escapeHtml(text))),
  codeBlock: (text) => `\`\`\`\n${escapeHtml(text).replace(/`(?=`)/g, `\`${ZERO_WIDTH_SPACE}`)}\n\`\`\``,
  link: (inner, url, bare) => (bare ? `<${escapeHtml(url)}>` : `<${escapeHtml(url)}|${inner}>`),
  quote: (inner) => prefixLines("> ", inner),
  heading: (inner) => inner.replace(/\S(?:[^\n]*\S)?/g, wrap("*")),
};

const finish = (markup: string): string => markup.replace(NEEDLESS_EDGE, "").replaceAll(EDGE, ZERO_WIDTH_SPACE);

export const renderMrkdwn = (markdown: string): Chunk[] =>
  renderChunks(markdown, mrkdwn).map(({ markup, plain }) => ({ markup: finish(markup), plain }));
