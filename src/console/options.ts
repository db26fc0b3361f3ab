// Readers of the options and arguments that several commands take.
import { Option } from "commander";
import { parseAudience } from "../access/audiences.ts";
import { UsageError } from "../base/errors.ts";

/** For a count or an id. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new UsageError(`"${text}" is not a whole number, such as 20.`);
  return Number(text);
}

export function positiveNumber(text: string): number {
  const number = wholeNumber(text);
  if (number === 0) throw new UsageError(`"${text}" is too few. Give 1 or more.`);
  return number;
}

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const audienceOption = (): Option =>
  new Option("--audience <name>", "whose: private, or one that `limpet memory audiences` lists")
    .argParser(parseAudience)
    .default("private");
