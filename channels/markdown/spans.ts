import type { Dialect } from "./dialect.ts";

export type Mark =
  | { kind: "bold" | "italic" | "strike" | "code" | "quote" }
  | { kind: "heading"; level: number }
  | { kind: "codeBlock"; language: string }
  | { kind: "link"; url: string };

/**
 * A run of text and the marks around it, outermost first. Neighbours that share a mark object are one element, so a
 * list of spans is a tree that can be cut anywhere, and each half closes and reopens what was open.
 */
export interface Span {
  text: string;
  marks: Mark[];
  /** This is the gap between two blocks. */
  border?: boolean;
}

export const textOf = (spans: Span[]): string => spans.map((span) => span.text).join("");

export function renderSpans(spans: Span[], dialect: Dialect, depth = 0): string {
  const groups: { mark: Mark | undefined; members: Span[] }[] = [];
  for (const span of spans) {
    const [last, mark] = [groups.at(-1), span.marks[depth]];
    if (last && last.mark === mark) last.members.push(span);
    else groups.push({ mark, members: [span] });
  }
  return groups.map(({ mark, members }) => renderElement(mark, members, dialect, depth)).join("");
}

function renderElement(mark: Mark | undefined, spans: Span[], dialect: Dialect, depth: number): string {
  if (!mark) return dialect.escape(textOf(spans));
  const inner = () => renderSpans(spans, dialect, depth + 1);
  switch (mark.kind) {
    case "codeBlock":
      return dialect.codeBlock(textOf(spans), mark.language);
    case "quote":
      return dialect.quote(inner());
    case "heading":
      return dialect.heading(inner(), mark.level);
    case "code":
      return wrapLines(textOf(spans), (line) => dialect.code(line));
    case "link":
      return wrapLines(inner(), (line) => dialect.link(line, mark.url, textOf(spans) === mark.url));
    default:
      return wrapLines(inner(), (line) => dialect[mark.kind](line));
  }
}

/** In Markdown's relatives, a marker works only within a line and against a word. */
export const wrapLines = (text: string, wrap: (line: string) => string): string =>
  text.replace(/\S(?:[^\n]*\S)?/g, wrap);
