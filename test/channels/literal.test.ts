import fc from "fast-check";
import { expect, test } from "vitest";
import { plainDialect, renderChunks } from "../../channels/markdown/index.ts";
import { retryAfterMs } from "../../src/base/retry.ts";
import { literal, literalAroundCode, unescaped } from "../../src/base/text.ts";

const shown = (markdown) => renderChunks(markdown, plainDialect)[0]?.markup ?? "";

test.for([
  "2*3*4, __init__.py, [SILENT]",
  "# 1\n- milk\n1. eggs\n> said\n---\n\n\n    indented\n| a |\n|---|",
  "C:\\new\\_x `a` ~~b~~ <b> &amp; &#65; ![x](y) **「大事」**です",
  "see https://example.com/a_b_?c=1&d=*2* and www.example.com/_a_",
  "*a* &amp; ".repeat(3000).trim(),
  "*a* *b*\n\n".repeat(3000).trim(),
])("text is shown as it was written (%#)", (text) => {
  expect(shown(literal(text))).toBe(text);
});

test("any text is shown as it was written, but for blank space at the ends of lines", () => {
  const words = ["\n", "\n\n", "    ", "https://a.bc/", "www.", "a@b.cd", "&amp;", "&#32;", "1.", "```", "日本"];
  const piece = fc.constantFrom(...words, ..."\\*_`~[]()<>|&#+-=:!.,; \ta1");
  const trimmed = (text) => text.replace(/[ \t]+$/gm, "").replace(/^\n+|\n+$|(?<=\n\n)\n+/g, "");
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 14, size: "max" }), (text) => {
      expect(trimmed(shown(literal(text)))).toBe(trimmed(text));
      expect(unescaped(literal(text))).toBe(text.trim() && text);
    }),
    { seed: 14, numRuns: 3000 },
  );
});

test("ordinary words and addresses need no escapes", () => {
  const text = "Set TELEGRAM_BOT_TOKEN (2.5 s, 10:30) & see https://example.com/a_b?c=1&d=2.";
  expect(literal(text)).toBe(text);
});

test("an error keeps its commands as code", () => {
  expect(literalAroundCode("No job __a__. Run `limpet cron_*`.")).toBe("No job \\_\\_a\\_\\_. Run `limpet cron_*`.");
});

test("Retry-After holds seconds or a date", () => {
  expect(["2", "0.5", "0", "soon", "Infinity", null].map(retryAfterMs)).toEqual([2000, 500, ...Array(4)]);
  expect(retryAfterMs(new Date(Date.now() + 600_000).toUTCString())).toBeGreaterThan(500_000);
});
