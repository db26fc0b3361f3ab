// Markdown becomes elements and never HTML, so no text can bring markup of its own.

import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { decode, flatten } from "../../../../channels/markdown/flatten.ts";
import { lex } from "../../../../channels/markdown/lex.ts";
import { textOf } from "../../../../channels/markdown/spans.ts";
import { say } from "./messages.ts";

export function Markdown({ text }: { text: string }) {
  return useMemo(() => {
    const tokens = lex(text);
    const blocks = tokens.length > 0 ? render(tokens) : [<p>{text}</p>];
    // Only here, since an element finds its direction in no text that has one of its own.
    return <div class="prose">{blocks.map((block) => block && <div dir="auto">{block}</div>)}</div>;
  }, [text]);
}

/** An excerpt is one line, in which the lexer finds no table. */
const TABLE_RULE = /\|(?: ?:?-+:? ?\|)+/g;
const CELL_BORDERS = /(?:^| )\|(?: +\|)*(?: |$)/g;

const withoutTables = (line: string): string =>
  line.search(TABLE_RULE) < 0
    ? line
    : line
        .replace(TABLE_RULE, "")
        .replace(CELL_BORDERS, " · ")
        .replace(/^ · | · $/g, "");

/** Its words, without their marks. */
export const plainText = (markdown: string): string =>
  textOf(flatten(lex(withoutTables(markdown)), Infinity)).trim() || markdown;

const LINE_LOOKS: Record<string, string> = { "+": "good", "-": "bad", "@": "muted" };

export const Diff = ({ text }: { text: string }) => (
  <pre class="diff">
    {text.split("\n").map((line) => (
      <div class={/^(---|\+\+\+) /.test(line) ? "muted" : LINE_LOOKS[line.charAt(0)]}>{line}</div>
    ))}
  </pre>
);

const render = (tokens: Token[] = []): ComponentChildren[] => (tokens as MarkedToken[]).map(toElement);

function toElement(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{render(token.tokens)}</p>;
    case "heading":
      return <h3>{render(token.tokens)}</h3>;
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, render(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "code":
      return token.lang === "diff" ? <Diff text={token.text} /> : <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "list": {
      const items = token.items.map((item) => <li>{render(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return toTable(token);
    case "link":
      return toLink(token.href, render(token.tokens));
    // Loading it would tell its server whatever the address holds.
    case "image":
      return toLink(token.href, say.image({ text: token.text || token.href }));
    case "text":
      return token.tokens ? render(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "space":
      return null;
    default:
      return token.raw;
  }
}

const toLink = (href: string, label: ComponentChildren): ComponentChildren =>
  /^(https?:\/\/|mailto:)/i.test(href) ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  ) : (
    label
  );

function toTable({ header, rows }: Tokens.Table): ComponentChildren {
  const toRow = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map((cell) => h(cell.header ? "th" : "td", { style: { textAlign: cell.align } }, render(cell.tokens)))}
    </tr>
  );
  return (
    <table>
      <thead>{toRow(header)}</thead>
      <tbody>{rows.map(toRow)}</tbody>
    </table>
  );
}
