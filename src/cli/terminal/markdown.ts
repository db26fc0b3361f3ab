import { styleText } from "node:util";
import { type Dialect, plainDialect, prefixLines, renderChunks } from "../../../channels/markdown/index.ts";
import type { Text } from "../../base/messages.ts";
import { harmless } from "../../console/output.ts";

/**
 * `styleText` adds nothing under NO_COLOR, unless Node 20 is given a list of styles. Each line is styled by itself,
 * so that any of them can be shown alone.
 */
export const styled =
  (style: Extract<Parameters<typeof styleText>[0], string>) =>
  (text: string): string =>
    text.replace(/.+/g, (line) => styleText(style, line));

/** Limpet's own words, as against the conversation's. */
export const aside = (text: Text): string => styled("dim")(harmless(text));

const cyan = styled("cyan");

const dialect: Dialect = {
  ...plainDialect,
  bold: styled("bold"),
  italic: styled("italic"),
  strike: styled("strikethrough"),
  code: (text) => (cyan(text) === text ? `\`${text}\`` : cyan(text)),
  // No frame or indent, so that code can be copied as it is.
  codeBlock: cyan,
  // The address is always shown: a label could claim another.
  link: (inner, url, bare) => (bare ? styled("underline")(url) : `${inner} (${styled("underline")(url)})`),
  quote: (inner) => prefixLines(aside("│ "), inner),
  heading: (inner, level) => styled("bold")(level <= 2 ? styled("underline")(inner) : inner),
};

/** The only control codes in the result are the dialect's own. */
export const renderMarkdown = (markdown: string): string =>
  renderChunks(markdown, dialect)
    .map(({ markup }) => markup)
    .join("\n");
