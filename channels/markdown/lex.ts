import { getDefaults, Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from "marked";
import { unescaped } from "../../src/base/text.ts";

// Parsing is quadratic at worst, so these bound its time.
const MAX_CHARS = 100_000;
const MAX_PARAGRAPH_CHARS = 10_000;
const MAX_LAZY_QUOTE_LINES = 100;
const MAX_DEPTH = 20;
const MAX_PARAGRAPHS_AND_CELLS = 20_000;

/** One line that cannot hold markup. Such a reply is common, and spares compiling the parser's patterns. */
const PLAIN_LINE = /^(?![\d\s+=-])(?!.*www\.)[^\n\t*_`~<>[\]&\\#@/]+(?<!\s)$/i;
const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\u3000-\u303f\uff00-\uffef]/u;
const EMPHASIS = /^(\*\*?)(?!\s)((?:[^*`\\\n]|`[^`\n]+`)+)(?<!\s)\1(?!\*)/;
const STRIKE = /^~~(?!\s)([^~`\\\n]+)(?<!\s)~~(?!~)/;

/** CommonMark wants a space beside `**「…」**`, which these scripts do not write. */
const touchesCjk = (before: string, inner: string, after: string): boolean =>
  CJK.test(before + inner.charAt(0) + inner.slice(-1) + after);

class ChatTokenizer extends Tokenizer {
  // Raw HTML and link definitions stay visible text.
  override html = () => undefined;
  override tag = () => undefined;
  override def = () => undefined;

  override del(source: string, masked: string, before = ""): Tokens.Del | undefined {
    const [raw, text = ""] = STRIKE.exec(source) ?? [];
    if (!raw || !touchesCjk(before, text, source.charAt(raw.length))) return super.del(source, masked, before);
    return { type: "del", raw, text, tokens: this.lexer.inlineTokens(text) };
  }

  override emStrong(source: string, masked: string, before = ""): Tokens.Em | Tokens.Strong | undefined {
    const [raw, marker, text = ""] = EMPHASIS.exec(source) ?? [];
    if (!raw || !touchesCjk(before, text, source.charAt(raw.length))) return super.emStrong(source, masked, before);
    return { type: marker === "*" ? "em" : "strong", raw, text, tokens: this.lexer.inlineTokens(text) };
  }
}

class BoundedLexer extends Lexer {
  #depth = 0;
  #paragraphs = 0;

  override blockTokens<List extends Token[]>(source: string, tokens?: List, clipped?: boolean): List {
    return this.#nested(() => super.blockTokens(source, tokens, clipped) as List);
  }

  override inline(source: string, tokens?: Token[]): Token[] {
    if (++this.#paragraphs > MAX_PARAGRAPHS_AND_CELLS) throw new RangeError("Too many paragraphs");
    return super.inline(source, tokens);
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length <= MAX_PARAGRAPH_CHARS) return this.#nested(() => super.inlineTokens(source, tokens));
    tokens.push({ type: "escape", raw: source, text: unescaped(source) });
    return tokens;
  }

  #nested<Result>(lex: () => Result): Result {
    if (++this.#depth > MAX_DEPTH) throw new RangeError("Nested too deeply");
    const result = lex();
    this.#depth--;
    return result;
  }
}

/** Lines that go on with a quote but lack a `>`. For each, the parser reads the rest of the quote again. */
function countLazyQuoteLines(markdown: string): number {
  const lines = markdown.split("\n").map((line) => {
    const [markers = ""] = /^[\s>*+\d.)-]*/.exec(line) ?? [];
    return { depth: markers.split(">").length, blank: !/[^\s>]/.test(line) };
  });
  return lines.filter(({ depth, blank }, index) => !blank && depth < (lines[index - 1]?.depth ?? 0)).length;
}

/** The tree of `markdown`, or nothing if it is past a limit or has no markup. */
export function lex(markdown: string): MarkedToken[] {
  if (markdown.length > MAX_CHARS || PLAIN_LINE.test(markdown) || countLazyQuoteLines(markdown) > MAX_LAZY_QUOTE_LINES)
    return [];
  try {
    return new BoundedLexer({ ...getDefaults(), tokenizer: new ChatTokenizer() }).lex(markdown) as MarkedToken[];
  } catch {
    return [];
  }
}
