import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { cardMarkdown } from "../../channels/feishu/card.ts";
import { backslashed, commonMark } from "../../channels/markdown/commonmark.ts";
import { renderChunks } from "../../channels/markdown/index.ts";
import { readCommonMark } from "../support/platforms/commonmark.ts";

describe.each([
  ["backslashes", commonMark(4000, backslashed)],
  ["character references", cardMarkdown],
])("with %s", (_, dialect) => {
  const markup = (markdown) => renderChunks(markdown, dialect)[0].markup;
  const html = (markdown) => marked.parse(markup(markdown)).replaceAll("\u200b", "").trim();

  test("any text is read back as itself", () => {
    const line = fc.string({
      unit: fc.constantFrom(..."ab重 \\*_`~[]()|#>+=-!<&;:@", "&lt;", "<at id=all>"),
      minLength: 1,
    });
    const lines = fc.array(line.map((text) => text.trim()).filter(Boolean), { minLength: 1, maxLength: 3 });
    const property = fc.property(lines, (each) => {
      expect(readCommonMark(dialect.escape(each.join("\n"))).replaceAll("\u200b", "")).toBe(each.join("\n"));
    });
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });

  test("bold works next to Chinese punctuation", () => {
    expect(marked.parse(`看${dialect.bold("「重点」")}内容`)).toContain("<strong>");
  });

  test("ordinary text is left alone", () => {
    const text = "Tom & Ann's file_name costs $3.50 (a-b, c+d)! 好。";
    expect(markup(text)).toBe(text);
  });

  test("a link never becomes an image, and keeps its brackets", () => {
    const link = '<a href="https://example.com/a_%28b%29">x</a>';
    expect(readCommonMark(markup("Look\\![x](https://example.com/a_(b))"))).toBe("Look!x");
    expect(html("![x](https://example.com/a_(b))")).toBe(`<p>${link}</p>`);
  });

  test("lines, indents and backticks survive", () => {
    expect(html("- a\n  - b\n- c")).toBe("<p>• a<br>\u00a0\u00a0\u00a0• b<br>• c</p>");
    expect(html("`` a`b ``\n\n````\n```\n````")).toBe("<p><code>a`b</code></p>\n<pre><code>```\n</code></pre>");
  });
});
