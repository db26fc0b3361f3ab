import { stripVTControlCharacters } from "node:util";
import stringWidth from "fast-string-width";
import { languageFor } from "../base/languages.ts";
import { type Reader, type Text, toPlain } from "../base/messages.ts";
import { say } from "./messages.ts";

/** Whoever is at this terminal. */
export const reader: Reader = { language: "en" };

/** From now on this terminal is spoken to in `chosen`, or else in the language of its locale. */
export function speak(chosen: string | undefined): void {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  reader.language = chosen ?? languageFor(LC_ALL || LC_MESSAGES || LANG) ?? "en";
}

/** In this terminal's language. */
export const worded = (text: Text): string => toPlain(text, reader);

/** Text from chats and models must not be able to drive the terminal. */
export const harmless = (text: Text): string =>
  stripVTControlCharacters(worded(text)).replace(/(?![\n\t])\p{Cc}/gu, "");

export const print = (text: Text): void => void process.stdout.write(`${harmless(text)}\n`);
export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
export const warn = (text: Text): void => void process.stderr.write(`${harmless(say.warning({ text }))}\n`);

/** For `addHelpText("after", ...)`. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  limpet ${line}`).join("\n")}`;

export type Columns<Row> = Record<string, (row: Row) => Text | number | null | undefined>;

export function printTable<Row>(rows: Row[], columns: Columns<Row>): void {
  const cells = rows.map((row) =>
    Object.values(columns).map((cell) => harmless(String(cell(row) ?? "")).replace(/\s+/g, " ")),
  );
  const lines = [Object.keys(columns), ...cells];
  const widths = Object.keys(columns).map((_, at) =>
    lines.reduce((most, line) => Math.max(most, stringWidth(line[at] ?? "")), 0),
  );
  for (const line of lines)
    print(
      line
        .map((cell, at) => cell + " ".repeat((widths[at] ?? 0) - stringWidth(cell)))
        .join("  ")
        .trimEnd(),
    );
}

/** A listing: an array with `--json`, else a table, or what to do next if it is empty. */
export function printList<Row>(
  rows: Row[],
  { json }: { json?: boolean },
  whenEmpty: Text,
  columns: Columns<Row>,
): void {
  if (json) printJson(rows);
  else if (rows.length === 0) print(whenEmpty);
  else printTable(rows, columns);
}
