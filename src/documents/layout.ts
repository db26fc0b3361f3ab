// The Markdown that every format comes out as.

export const heading = (level: number, text: string): string => `\n${"#".repeat(Math.min(level, 6))} ${text}\n`;

const inCell = (text: string): string => text.replaceAll("|", "\\|").replace(/[\r\n]+/g, "<br>");

export const tableRow = (cells: string[]): string => `| ${cells.map((cell) => inCell(cell.trim())).join(" | ")} |`;

export const table = (rows: string[][]): string => `\n${rows.map(tableRow).join("\n")}\n\n`;

export const link = (text: string, address = ""): string =>
  /^(https?|mailto):/.test(address) && text !== address ? `[${text}](${address})` : text;

export const labelled = (label: string, text: string): string => (text.trim() ? `[${label}: ${text.trim()}]` : "");

export const tidy = (text: string): string => text.replace(/\n{3,}/g, "\n\n").trim();
