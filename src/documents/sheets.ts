import { type CellObject, CFB, read, SSF, set_cptable, utils, type WorkSheet } from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel";
import { messageOf, UserError } from "../base/errors.ts";
import { heading, labelled, tableRow, tidy } from "./layout.ts";
import { say } from "./messages.ts";

// For the text of workbooks from before Excel 97.
set_cptable(codePages);

/** Excel shows these two in the order of its user's country, which the file does not tell. */
const LOCAL_DATES: Record<string, string> = { "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm" };

export function compoundText(data: Buffer): string {
  const container = CFB.read(data, { type: "buffer" });
  const has = (stream: string): boolean => CFB.find(container, `/${stream}`) !== null;
  if (has("EncryptedPackage")) throw new UserError(say.locked());
  if (!has("Workbook") && !has("Book")) throw new UserError(say.oldFormat());
  return workbookText(data);
}

export function workbookText(data: Buffer): string {
  const { SheetNames, Sheets, Workbook } = open(data);
  const date1904 = Workbook?.WBProps?.date1904 ?? false;
  const sheets = SheetNames.map((name, at) => {
    const sheet = Sheets[name];
    // SheetJS leaves out a sheet that it cannot parse.
    if (!sheet) throw new Error(`the sheet ${name} does not open`);
    return (
      heading(1, `Sheet: ${name}${Workbook?.Sheets?.[at]?.Hidden ? " (hidden)" : ""}`) + sheetText(sheet, date1904)
    );
  });
  return tidy(sheets.join("\n"));
}

function open(data: Buffer) {
  try {
    return read(data, { dense: true, cellNF: true, cellHTML: false, sheetStubs: true });
  } catch (error) {
    throw /password|encrypt/i.test(messageOf(error)) ? new UserError(say.locked()) : error;
  }
}

/** Rows and columns carry their names, so the empty ones can be left out. */
function sheetText(sheet: WorkSheet, date1904: boolean): string {
  const rows = new Map<number, string[]>();
  const used = new Set<number>();
  const data: CellObject[][] = sheet["!data"] ?? [];
  data.forEach((cells, row) => {
    cells.forEach((cell, column) => {
      const text = shown(cell, date1904) + labelled("Comment", cell.c?.map(({ t }) => t).join("\n") ?? "");
      if (!text) return;
      const texts = rows.get(row) ?? [];
      texts[column] = text;
      rows.set(row, texts);
      used.add(column);
    });
  });
  if (rows.size === 0) return "(empty)";
  const columns = [...used].sort((a, b) => a - b);
  return [
    tableRow(["", ...columns.map(utils.encode_col)]),
    ...[...rows].map(([row, texts]) => tableRow([String(row + 1), ...columns.map((column) => texts[column] ?? "")])),
    labelled("Merged", sheet["!merges"]?.map((range) => utils.encode_range(range)).join(", ") ?? ""),
  ].join("\n");
}

function shown({ t: type, v: value, w: text, z, f: formula }: CellObject, date1904: boolean) {
  // A program that writes a workbook seldom computes it.
  if (type === "z" || value === undefined) return formula ? `=${formula}` : "";
  // Some of them store 0 in place of the result.
  if (formula && value === 0) return `${text ?? 0} [=${formula}]`;
  if (type !== "n" || typeof value !== "number") return text ?? String(value);
  // SheetJS names no format for the first cell in one of East Asia's built-in dates.
  const format = z ?? (/^\d+\/\d+\/\d\d$/.test(text ?? "") ? "m/d/yy" : "General");
  const date = LOCAL_DATES[format];
  if (date) return SSF.format(date, value, { date1904 });
  const isPlain = ["General", "@"].includes(String(format));
  // Where the format is unknown, a date must still not come as a count of days.
  if (!text && SSF.is_date(format))
    return SSF.format(value % 1 ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd", value, { date1904 });
  // SheetJS would shorten a long number to 1.23457E+11. Excel keeps 15 digits of a fraction.
  return (!isPlain && text) || String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}
