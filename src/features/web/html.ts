import { isProbablyReaderable, Readability } from "@mozilla/readability";
import { convert, type SelectorDefinition } from "html-to-text";
import { parseHTML } from "linkedom";

/** Readability's time grows faster than the page, so a longer one is converted whole. */
const LONGEST_ARTICLE_CHARS = 2_000_000;

const SINGLE_SPACED = { leadingLineBreaks: 1, trailingLineBreaks: 1 };
const LAYOUT: SelectorDefinition[] = [
  ...["img", "svg", "nav", "noscript", "template", "title", "[hidden]"].map((selector) => ({
    selector,
    format: "skip",
  })),
  ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
  ...["tr", "dt", "dd"].map((selector) => ({ selector, format: "block", options: SINGLE_SPACED })),
  ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { prefix: "| ", suffix: " " } })),
];

/** The article of a page that has one, else all but its menus. Links are kept, so that they can be followed. */
export function pageText(html: string, url: string): string {
  const { title, content, base = "" } = articleOf(html);
  const baseUrl = URL.parse(base, url)?.href ?? url;
  const absolute = (href: string): string => (href.startsWith("#") ? "" : (URL.parse(href, baseUrl)?.href ?? ""));
  const links = { selector: "a", options: { pathRewrite: absolute, hideLinkHrefIfSameAsText: true } };
  const body = convert(content, { wordwrap: false, selectors: [...LAYOUT, links] });
  return `${title}\n\n${body}`.replace(/\n{3,}/g, "\n\n").trim();
}

function articleOf(html: string): { title: string; content: string; base?: string } {
  if (html.length > LONGEST_ARTICLE_CHARS) return { title: "", content: html };
  const { document } = parseHTML(html);
  const title = document.querySelector("title")?.textContent ?? "";
  const base = document.querySelector("base[href]")?.getAttribute("href") ?? "";
  // linkedom does not supply a <body> that the page leaves out, and Readability needs one.
  const hasArticle = document.querySelector("html > body") && isProbablyReaderable(document);
  return { title, base, content: (hasArticle && new Readability(document).parse()?.content) || html };
}
