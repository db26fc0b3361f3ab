import { marked } from "marked";

const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };
const ALLOWED_TAG = /^<\/?(p|br|strong|em|del|code|pre|blockquote|h[1-6]|ol|li|a)[ >]/;

/** What an app that reads CommonMark shows. Throws if any of it became a tag, an image, a table or a rule. */
export function readCommonMark(markup) {
  marked.walkTokens(marked.lexer(markup), ({ type, raw }) => {
    if (type === "html") throw new Error(`raw HTML: ${raw}`);
  });
  return marked
    .parse(markup)
    .replace(/<[^>]*>/g, (tag) => {
      if (!ALLOWED_TAG.test(tag)) throw new Error(`unwanted markup: ${tag}`);
      return tag === "<br>" ? "\n" : "";
    })
    .replace(/&(?:#(\d+)|(lt|gt|amp|quot));/g, (_, code, name) => ENTITIES[name] ?? String.fromCodePoint(code))
    .trimEnd();
}
