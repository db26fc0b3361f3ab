import type { Chunk } from "../contract.ts";
import { breakFences, type Dialect, plainDialect, ZERO_WIDTH_SPACE } from "./dialect.ts";
import { renderChunks } from "./index.ts";
import { wrapLines } from "./spans.ts";

const SOFT_HYPHEN = "\u00ad";
/** Stands outside each marker until its neighbour is known. Rendering has removed control characters from the text. */
const EDGE = "\u0001";
const NEEDLESS_EDGE = new RegExp(`(?<=^|[\\s(*_~])${EDGE}(?=[*_~\`])|(?<=[*_~\`])${EDGE}(?=$|[\\s.,:;!?)*_~])`, "g");

/**
 * There is no escape, but a marker counts only at the edge of a word. So one that could count is put between
 * invisible letters, and a real one that touches a word, as in Chinese and Japanese, gets an invisible space.
 */
export const defuseMarkers = (text: string): string =>
  text.replace(/(?<=[a-z\d])[*_~](?=[a-z\d])|(?<= )[*_~](?= )|([*_~`])/gi, (marker, active) =>
    active ? SOFT_HYPHEN + marker + SOFT_HYPHEN : marker,
  );

const wrap = (marker: string) => (inner: string) => EDGE + marker + inner + marker + EDGE;
const finish = (markup: string): string => markup.replace(NEEDLESS_EDGE, "").replaceAll(EDGE, ZERO_WIDTH_SPACE);

/** Renders `*bold*`, `_italic_` and `~strike~`, as Slack and WhatsApp write them. `encode` applies to code too. */
export function markerRenderer(
  platform: Pick<Dialect, "limit" | "measure" | "link" | "escapePlain">,
  encode = (text: string): string => text,
): (markdown: string) => Chunk[] {
  const dialect: Dialect = {
    ...platform,
    measureMarkup: (markup) => platform.measure(finish(markup)),
    escape: (text) => defuseMarkers(encode(text)),
    bold: wrap("*"),
    italic: wrap("_"),
    strike: wrap("~"),
    code: (text) => (text.includes("`") ? dialect.escape(text) : wrap("`")(encode(text))),
    codeBlock: (text) => `\`\`\`\n${breakFences(encode(text))}\n\`\`\``,
    quote: plainDialect.quote,
    heading: (inner) => wrapLines(inner, wrap("*")),
  };
  return (markdown) => renderChunks(markdown, dialect).map(({ markup, plain }) => ({ markup: finish(markup), plain }));
}
