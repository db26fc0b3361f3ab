import type { Chunk } from "../contract.ts";
import { type Dialect, plainDialect } from "./dialect.ts";
import { flatten } from "./flatten.ts";
import { lex } from "./lex.ts";
import { renderSpans, type Span } from "./spans.ts";
import { split } from "./split.ts";

export * from "./dialect.ts";

// Bounds the time that splitting takes.
const MAX_SPANS = 10_000;
// They would reach a terminal as commands, and platforms refuse or drop them.
const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]/gu;

/** Markdown as messages that each fit the dialect's limit. What is past the parser's limits is shown as written. */
export function renderChunks(markdown: string, dialect: Dialect): Chunk[] {
  const { limit, measure, measureMarkup = measure, escapePlain = plainDialect.escape } = dialect;
  const source = markdown.replace(/\r\n?/g, "\n").replace(CONTROL_CHARACTERS, "");
  const parsed = flatten(lex(source), limit / 4);
  const spans = (parsed.length > 0 && parsed.length <= MAX_SPANS ? parsed : [{ text: source, marks: [] }]).map(
    (span) => ({
      ...span,
      // Again, since `&#27;` has now become a character.
      text: span.text.replace(CONTROL_CHARACTERS, ""),
    }),
  );

  const markup = (piece: Span[]) => renderSpans(piece, dialect);
  const plain = (piece: Span[]) => escapePlain(renderSpans(piece, plainDialect));
  const fits = (piece: Span[]) => measureMarkup(markup(piece)) <= limit && measure(plain(piece)) <= limit;
  return split(spans, limit, fits).map((piece) => ({ markup: markup(piece), plain: plain(piece) }));
}
