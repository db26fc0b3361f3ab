import { codeBlock } from "../../src/base/text.ts";
import { type Dialect, prefixLines, utf8Length, ZERO_WIDTH_SPACE } from "./dialect.ts";

const NO_BREAK_SPACE = "\u00a0";
// A `!` at the end would make the link after it an image, which the app fetches.
const ACTIVE = /[\\*`~[\]|]|(?<![a-z\d])_|_(?![a-z\d])|(?<=^ ?(?:\d+[.)] +)?)[#>+=-]|!$/gim;

/** Feishu's `<at>` and WeCom's `<@id>` are broken up, since an app may look for them before it reads the Markdown. */
const defuseMentions = (text: string): string => text.replace(/<(?=@|at\b)/gi, `<${ZERO_WIDTH_SPACE}`);

/** A marker between punctuation and a letter does not count, and Chinese puts no space there. */
const wrap = (marker: string) => (inner: string) =>
  marker + inner.replace(/^(?=[\p{P}\p{S}])|(?<=[\p{P}\p{S}])$/gu, ZERO_WIDTH_SPACE) + marker;

const fenceFor = (text: string): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 1));

/**
 * For apps that read CommonMark with tags of their own. `protect` writes a punctuation mark so that it is no syntax.
 * A message has at most `limit` characters, and three times as many bytes as JSON inside JSON, which is how it travels.
 */
export function commonMark(limit: number, protect: (mark: string) => string): Dialect {
  return {
    limit,
    measure: (text) => Math.max(text.length, utf8Length(JSON.stringify(JSON.stringify(text))) / 3),
    escape: (text) =>
      defuseMentions(text)
        .replace(/&(?=#?\w+;|#?\w*$)/g, "&amp;")
        .replace(ACTIVE, protect)
        .replaceAll("<", "&lt;")
        // An indent would be dropped or start a code block, and a lone line break would become a space.
        .replace(/^[ \t]{2,}|^\t/gm, (indent) => NO_BREAK_SPACE.repeat(indent.length))
        .replace(/(?<!\n)\n(?!\n)/g, "  \n"),
    escapePlain: defuseMentions,
    bold: wrap("**"),
    italic: wrap("*"),
    strike: wrap("~~"),
    code(text) {
      const [fence, gap] = [fenceFor(text), text.includes("`") ? " " : ""];
      return fence + gap + defuseMentions(text) + gap + fence;
    },
    codeBlock: (text, language) => codeBlock(defuseMentions(text), language),
    link: (inner, url) => `[${inner}](${url.replaceAll("(", "%28").replaceAll(")", "%29")})`,
    quote: (inner) => prefixLines("> ", inner),
    heading: (inner, level) => prefixLines(`${"#".repeat(level)} `, inner),
  };
}

export const backslashed = (mark: string): string => `\\${mark}`;
