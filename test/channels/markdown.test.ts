import { describe, expect, test } from "vitest";
import { plainDialect, renderChunks, utf8Length } from "../../channels/markdown/index.ts";
import { telegramHtml } from "../../channels/telegram/format.ts";
import { markdownProperties } from "./markdown-property.ts";

const html = (markdown, limit = 4096) => renderChunks(markdown, { ...telegramHtml, limit }).map(({ markup }) => markup);
const plain = (markdown, limit = Infinity) =>
  renderChunks(markdown, { ...plainDialect, limit }).map((chunk) => chunk.plain);

test.each([
  ["**From:** Ann <ann@example.com> & co", "<b>From:</b> Ann &lt;ann@example.com&gt; &amp; co"],
  ["<div>\n**hi**\n</div> <!-- note -->", "&lt;div&gt;\n<b>hi</b>\n&lt;/div&gt; &lt;!-- note --&gt;"],
  ["a &lt; b, `&lt;`", "a &lt; b, <code>&amp;lt;</code>"],
  ["这是**重点**内容", "这是<b>重点</b>内容"],
  ["这是**「重点」**内容，**注意：**别忘了", "这是<b>「重点」</b>内容，<b>注意：</b>别忘了"],
  ["これは**`x`**と~~「古い」~~です", "これは<b><code>x</code></b>と<s>「古い」</s>です"],
  ["2 * 3 * 4, snake_case_name, from~5 to~9", "2 * 3 * 4, snake_case_name, from~5 to~9"],
  ["# A **b**\n\n***c*** ~~d~~", "<b>A b</b>\n\n<i><b>c</b></i> <s>d</s>"],
  ["3. a\n   - b\n     - [x] c\n4. d", "3. a\n   • b\n      ☑ c\n4. d"],
  ["> a\n> > b", "<blockquote>a\n\nb</blockquote>"],
  ["```py\nif a < b:\n    pass", '<pre><code class="language-py">if a &lt; b:\n    pass</code></pre>'],
  ['```"><b>\nx\n```', '<pre>"&gt;&lt;b&gt;\nx</pre>'],
  ["[a](https://example.com/?x=1&y=2)", '<a href="https://example.com/?x=1&amp;y=2">a</a>'],
  ["![](https://example.com/a.png)", '<a href="https://example.com/a.png">https://example.com/a.png</a>'],
  ['[a](https://example.com/a"b)', '<a href="https://example.com/a%22b">a</a>'],
  ["[a](javascript:alert(1)) [b](tg://user?id=1)", "a (javascript:alert(1)) b (tg://user?id=1)"],
  ['[a](https://example.com "Title")', '<a href="https://example.com">a</a> (Title)'],
  ["Fact[^1]\n\n[^1]: Source", "Fact[^1]\n\n[^1]: Source"],
  ["a\r\nb\u001b[2J&#27;", "a\nb[2J"],
  ["#", "#"],
])("%j", (markdown, expected) => expect(html(markdown)).toEqual([expected]));

test("a table is aligned by the width of its characters", () => {
  expect(html("| City | N | Note |\n|---|--:|:-:|\n| 東京 | 1 | **a** |\n| Oslo | 250 | ✅ |")).toEqual([
    "<pre>City |   N | Note\n-----+-----+-----\n東京 |   1 |  a\nOslo | 250 |  ✅</pre>",
  ]);
});

test("a row with too many cells keeps them", () => {
  expect(plain("a | b\n--|--\n1 | 2 | extra")[0]).toContain("extra");
});

describe("splitting", () => {
  test("cuts between blocks, and keeps a code block whole if it fits alone", () => {
    expect(plain("one two\n\nthree four\n\nfive six", 22)).toEqual(["one two\n\nthree four", "five six"]);
    expect(plain("Hi\n\n```\nline 1\nline 2\nline 3\n```", 22)).toEqual(["Hi", "line 1\nline 2\nline 3"]);
  });

  test("closes and reopens what is open, keeping indentation", () => {
    expect(html("> **aaa bbb ccc**", 10)).toEqual([
      "<blockquote><b>aaa bbb</b></blockquote>",
      "<blockquote><b>ccc</b></blockquote>",
    ]);
    expect(html("```\nif (a)\n  b();\n```", 10)).toEqual(["<pre>if (a)</pre>", "<pre>  b();</pre>"]);
  });

  test.each(["js\n", ""])("a 5,000-character code block with a 1,990-character opening line, after %j", (opening) => {
    const code = `${"a".repeat(1990)}\n${"call();\n".repeat(376)}`;
    const fenced = {
      ...plainDialect,
      limit: 2000,
      codeBlock: (text, language) => `\`\`\`${language}\n${text}\n\`\`\``,
    };
    const chunks = renderChunks(`\`\`\`${opening}${code}\`\`\``, fenced).map(({ markup }) => markup);
    expect(chunks.filter((chunk) => chunk.length > 2000)).toEqual([]);
    const bodies = chunks.map((chunk) => /^```\w*\n([^`]+)\n```$/.exec(chunk)[1]);
    expect(bodies.join("").replaceAll("\n", "")).toBe(code.replaceAll("\n", ""));
  });

  test("Telegram's measure leaves out markup, but counts entities", () => {
    expect(html(`**${"&".repeat(4096)}**`.replace("**&", "**a").replace("&**", "a**"))).toHaveLength(1);
    expect(html("`a` ".repeat(101))).toHaveLength(2);
  });

  test("a grapheme longer than a message is cut between code points", () => {
    const text = `a${"\u{e0101}".repeat(20)}`;
    const parts = plain(text, 10);
    expect(parts.join("")).toBe(text);
    expect(parts.filter((part) => !part.isWellFormed() || part.length > 10)).toEqual([]);
  });
});

test.each([
  ["deep quotes", `${"> ".repeat(5000)}**a**`],
  ["deep lists", `${"- ".repeat(5000)}**a**`],
  ["deep emphasis", `${"*a **b ".repeat(300)}c${"** d*".repeat(300)}`],
  ["broken quotes", "> **a**\nb\n".repeat(9000)],
  ["broken quotes of code", "> > ```\n> > a\n> b\n".repeat(5000)],
  ["countless styles", `${"*a* ".repeat(2000)}\n\n`.repeat(10)],
  ["a huge paragraph", "**a** [".repeat(9000)],
  ["a huge sparse table", `${"|a".repeat(5000)}\n${"|-".repeat(5000)}\n${"**a**\n".repeat(5000)}`],
  ["a huge text", "**a**\n\n".repeat(100_000)],
])("past a limit, %s is shown as written", (_name, markdown) => {
  const squeeze = (text) => text.replace(/\s/g, "");
  expect(squeeze(plain(markdown, 4096).join(""))).toBe(squeeze(markdown));
});

describe("a dialect that counts bytes", () => {
  const dialect = { ...plainDialect, limit: 600, measure: utf8Length, bold: (inner) => `**${inner}**` };
  const read = (text) => (Buffer.byteLength(text) <= 600 && text.trim() ? text : expect.unreachable(text));
  markdownProperties((markdown) => renderChunks(markdown, dialect), read);
});
