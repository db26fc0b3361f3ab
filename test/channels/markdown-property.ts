import fc from "fast-check";
import { expect, test } from "vitest";

// Words are spelt in characters that are no syntax and occur in no URL, so the test needs no parser to find them.
const FAMILY = "👩‍👩‍👧";
const CONTENT = /👩‍👩‍👧|[α-ω重点内容]\u0301?/gu;
const contentOf = (text) => (text.match(CONTENT) ?? []).join("");

const joined = (part, separator, maxLength) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));
const word = joined(fc.constantFrom(..."αβγδεζηθλμ重点内容", "α\u0301", FAMILY), "", 5);
const noise = fc.constantFrom(
  ..."<>&*_~`|\\[]()#\"'「」。",
  "**",
  "```",
  "<b>",
  "</pre>",
  "&amp;",
  "@everyone",
  "<!here>",
);
const long = fc
  .tuple(word, fc.constantFrom("", " ", " < ", " & "), fc.integer({ min: 100, max: 900 }))
  .map(([text, gap, times]) => Array(times).fill(text).join(gap));
const url = fc.constantFrom(
  "https://example.com/a_b_c?x=1&y=2",
  "javascript:alert(1)",
  `https://example.com/${"p".repeat(1500)}`,
);
const sometimes = (rare, usual) => fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: rare, weight: 1 });
const wrapped = (inner, marker) => inner.map((text) => `${marker}${text}${marker}`);
const indent = (text, prefix) => text.replaceAll("\n", `\n${prefix}`);

const { document } = fc.letrec((tie) => ({
  inline: fc.oneof(
    { maxDepth: 2 },
    sometimes(long, word),
    noise,
    ...["**", "*", "~~", "`"].map((marker) => wrapped(tie("line"), marker)),
    fc.tuple(word, url).map(([label, target]) => `[${label}](${target})`),
    url.map((target) => ` ${target} `),
  ),
  line: joined(tie("inline"), " ", 4),
  block: fc.oneof(
    { maxDepth: 2 },
    joined(tie("line"), "\n", 3),
    tie("line").map((text) => `## ${text}`),
    joined(tie("line"), "\n", 6).map((code) => `\`\`\`\`js\n${code}\n\`\`\`\``),
    joined(joined(tie("inline"), " | ", 3), "\n", 4).map((rows) => `α | β\n--|--:\n${rows}`),
    tie("document").map((text) => `> ${indent(text, "> ")}`),
    ...["- ", "1. ", "- [x] "].map((marker) =>
      joined(
        tie("block").map((text) => marker + indent(text, "   ")),
        "\n",
        3,
      ),
    ),
  ),
  document: joined(tie("block"), "\n\n", 4),
}));

/**
 * Seeded tests of a channel's `render`. `read(markup)` and `readPlain(plain)` give what a person sees, and throw if
 * the platform would refuse the message, for its length too: pass the validators of the platform's local server.
 */
export function markdownProperties(render, read, readPlain = read) {
  const options = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 150) };
  const views = (markdown) => {
    const chunks = render(markdown);
    return [chunks.map(({ markup }) => read(markup)), chunks.map(({ plain }) => readPlain(plain))];
  };

  test("any Markdown gives valid chunks, with no text lost and no character cut", () => {
    let splitCount = 0;
    const property = fc.property(document, (markdown) => {
      for (const texts of views(markdown)) {
        expect(texts.map(contentOf).join("")).toBe(contentOf(markdown));
        if (texts.length > 1) splitCount++;
      }
    });
    fc.assert(property, options);
    expect(splitCount).toBeGreaterThan(0);
  });

  test("escaped punctuation is shown as itself", () => {
    const line = joined(fc.oneof(word, fc.constantFrom(..."<>&#\"'", "<b>", "</a>")), " ", 12);
    const property = fc.property(line, (text) => {
      for (const texts of views(text.replace(/[<>&#]/g, "\\$&")))
        expect(texts.join("").replaceAll("\u200b", "")).toBe(text);
    });
    fc.assert(property, options);
  });
}
