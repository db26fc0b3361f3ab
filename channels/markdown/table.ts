import stringWidth from "fast-string-width";
import type { Tokens } from "marked";

// A longer cell juts out, so that it does not pad every other row.
const MAX_COLUMN_WIDTH = 60;

/** Lays out a header and its rows for a monospace font. */
export function alignTable(rows: string[][], align: Tokens.Table["align"]): string {
  const widths = align.map((_, column) =>
    Math.min(MAX_COLUMN_WIDTH, Math.max(...rows.map((row) => stringWidth(row[column] ?? "")))),
  );
  const pad = (cell: string, column: number): string => {
    const room = Math.max(0, (widths[column] ?? 0) - stringWidth(cell));
    const left = { left: 0, center: room >> 1, right: room }[align[column] ?? "left"];
    return " ".repeat(left) + cell + " ".repeat(room - left);
  };
  const [header, ...body] = rows.map((row) => row.map(pad).join(" | ").trimEnd());
  return [header, widths.map((width) => "-".repeat(width)).join("-+-"), ...body].join("\n");
}

/** The parser drops the cells of a row that has more of them than the header. */
export function losesCells({ raw, header, rows }: Tokens.Table): boolean {
  const size = (text: string) => text.replace(/[\s|:\\-]/g, "").length;
  return size(raw) > [header, ...rows].flat().reduce((sum, cell) => sum + size(cell.text), 0);
}
