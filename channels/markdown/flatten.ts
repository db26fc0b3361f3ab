import type { MarkedToken, Token, Tokens } from "marked";
import { plainDialect } from "./dialect.ts";
import { type Mark, renderSpans, type Span, textOf } from "./spans.ts";
import { alignTable, losesCells } from "./table.ts";

const STYLES = {
  strong: { kind: "bold" },
  em: { kind: "italic" },
  del: { kind: "strike" },
  codespan: { kind: "code" },
} satisfies Record<string, Mark>;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\u00a0" };
const SAFE_URL = /^(https?:\/\/|mailto:)[^\s\p{Cc}]+$/iu;
const LANGUAGE = /^[\w+#.-]{0,24}$/;

export const decode = (text: string): string => text.replace(/&[a-z]+;/g, (entity) => ENTITIES[entity] ?? entity);
const has = (marks: Mark[], kind: Mark["kind"]): boolean => marks.some((mark) => mark.kind === kind);

/** Leaves out what platforms cannot nest: a mark in itself, bold in a heading, code in a link. */
function within(marks: Mark[], mark: Mark): Mark[] {
  const rival = mark.kind === "bold" ? "heading" : mark.kind === "code" ? "link" : mark.kind;
  return has(marks, mark.kind) || has(marks, rival) ? marks : [...marks, mark];
}

function joinBlocks(blocks: Span[][], gap: string, marks: Mark[]): Span[] {
  return blocks
    .filter((block) => block.some((span) => span.text.trim()))
    .flatMap((block, index) => (index === 0 ? block : [{ text: gap, marks, border: true }, ...block]));
}

/** Each escape is a token of its own, and would otherwise be a span. */
function joinRuns(spans: Span[]): Span[] {
  const runs: Span[] = [];
  for (const span of spans) {
    const last = runs.at(-1);
    if (last?.marks === span.marks && !last.border && !span.border) last.text += span.text;
    else runs.push({ ...span });
  }
  return runs;
}

/** Turns marked's tree into spans. A URL longer than `maxUrlChars` is shown as text, which can be cut. */
export function flatten(tree: Token[], maxUrlChars: number): Span[] {
  function blocks(tokens: Token[], marks: Mark[], indent: string): Span[] {
    const parts = (tokens as MarkedToken[]).map((token) => block(token, marks, indent));
    return joinBlocks(parts, indent ? "\n" : "\n\n", marks);
  }

  function block(token: MarkedToken, marks: Mark[], indent: string): Span[] {
    const code = (text: string, language = ""): Span[] => [
      { text, marks: [...marks, { kind: "codeBlock", language }] },
    ];
    switch (token.type) {
      case "space":
      case "checkbox":
        return [];
      case "hr":
        return [{ text: "———", marks }];
      case "heading":
        return inline(token.tokens, [...marks, { kind: "heading", level: token.depth }]);
      case "blockquote":
        return blocks(token.tokens, within(marks, { kind: "quote" }), "");
      case "list":
        return list(token, marks, indent);
      case "code":
        return LANGUAGE.test(token.lang ?? "") ? code(token.text, token.lang) : code(`${token.lang}\n${token.text}`);
      case "table":
        return code(losesCells(token) ? token.raw.trim() : table(token));
      default:
        return [{ text: indent, marks }, ...inline("tokens" in token && token.tokens ? token.tokens : [token], marks)];
    }
  }

  function list({ items, ordered, start }: Tokens.List, marks: Mark[], indent: string): Span[] {
    const parts = items.map((item, index) => {
      const box = item.task ? (item.checked ? "☑ " : "☐ ") : "";
      const marker = indent + (ordered ? `${Number(start) + index}. ${box}` : box || "• ");
      const deeper = `${indent}   `;
      const body = blocks(item.tokens, marks, deeper);
      // The marker takes the place of a first paragraph's indent. Any other block needs a line of its own.
      if (body[0]?.text === deeper) return [{ text: marker, marks }, ...body.slice(1)];
      return joinBlocks([[{ text: marker.trimEnd(), marks }], body], "\n", marks);
    });
    return joinBlocks(parts, "\n", marks);
  }

  function table({ header, rows, align }: Tokens.Table): string {
    const cellText = (cell: Tokens.TableCell) => renderSpans(inline(cell.tokens, []), plainDialect);
    const cells = [header, ...rows].map((row) => row.map(cellText));
    return alignTable(cells, align);
  }

  function inline(tokens: Token[], marks: Mark[]): Span[] {
    return (tokens as MarkedToken[]).flatMap((token): Span[] => {
      switch (token.type) {
        case "checkbox":
          return [];
        case "br":
          return [{ text: "\n", marks }];
        case "escape":
          return [{ text: token.text, marks }];
        case "strong":
        case "em":
          return inline(token.tokens, within(marks, STYLES[token.type]));
        case "del":
          // One tilde means "about" or a home folder far more often than a strike.
          if (token.raw.startsWith("~~")) return inline(token.tokens, within(marks, STYLES.del));
          return [{ text: "~", marks }, ...inline(token.tokens, marks), { text: "~", marks }];
        case "codespan":
          return [{ text: token.text, marks: within(marks, STYLES.codespan) }];
        case "link":
        case "image":
          return link(token, marks);
        default:
          return [{ text: "text" in token ? decode(token.text) : token.raw, marks }];
      }
    });
  }

  function link(token: Tokens.Link | Tokens.Image, marks: Mark[]): Span[] {
    const href = decode(token.href);
    const url = href.replace(/[ "<>|`\\]/g, encodeURIComponent);
    const usable = SAFE_URL.test(url) && url.length <= maxUrlChars && URL.canParse(url) && !has(marks, "link");
    const linked: Mark[] = usable ? [...marks, { kind: "link", url }] : marks;
    if (!/^!?\[/.test(token.raw))
      return [usable && token.text === url ? { text: url, marks: linked } : { text: token.raw, marks }];
    const label = inline(token.tokens, linked).map((span) => ({ ...span, text: span.text.replaceAll("\n", " ") }));
    const shown = textOf(label).trim() ? label : [{ text: usable ? url : href, marks: linked }];
    const notes = [!usable && shown === label && href, token.title].filter(Boolean);
    return [...shown, ...notes.map((note) => ({ text: ` (${note})`, marks }))];
  }

  return joinRuns(blocks(tree, [], "").filter((span) => span.text));
}
