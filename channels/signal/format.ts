import type { Chunk } from "../contract.ts";
import { type Dialect, plainDialect, renderChunks, utf8Length } from "../markdown/index.ts";

// A longer text would travel as an attachment, behind "Read more".
const MAX_BYTES = 2000;
// Rendering has removed control characters from the text, so they can stand for the edges of styles.
const STYLES: Record<string, string> = {
  "\u0001": "BOLD",
  "\u0002": "ITALIC",
  "\u0003": "STRIKETHROUGH",
  "\u0004": "MONOSPACE",
};
const END = "\u0005";
const EDGES = /([^\P{Cc}\n\t])/u;

const styled = (start: string) => (inner: string) => start + inner + END;

/** Signal has no markup. Styles go beside the text, as ranges of UTF-16 code units. */
function toParams(marked: string): { message: string; textStyle: string[] } {
  const open: { style: string; start: number }[] = [];
  const textStyle: string[] = [];
  let message = "";
  for (const [index, part] of marked.split(EDGES).entries()) {
    const closed = part === END && open.pop();
    if (closed) textStyle.push(`${closed.start}:${message.length - closed.start}:${closed.style}`);
    else if (index % 2) open.push({ style: STYLES[part] ?? "", start: message.length });
    else message += part;
  }
  return { message, textStyle };
}

const dialect: Dialect = {
  ...plainDialect,
  limit: MAX_BYTES,
  measure: utf8Length,
  measureMarkup: (marked) => utf8Length(toParams(marked).message),
  bold: styled("\u0001"),
  heading: styled("\u0001"),
  italic: styled("\u0002"),
  strike: styled("\u0003"),
  code: styled("\u0004"),
  codeBlock: styled("\u0004"),
};

/** The markup is the JSON of `send`'s parameters. */
export const renderStyled = (markdown: string): Chunk[] =>
  renderChunks(markdown, dialect).map(({ markup, plain }) => ({ markup: JSON.stringify(toParams(markup)), plain }));
