// Readers of the options and arguments that several commands take.

import { Option } from "commander";
import { parseAudience } from "../access/audiences.ts";
import { UsageError } from "../base/errors.ts";
import { say } from "./messages.ts";

/** For a count or an id. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new UsageError(say.notWholeNumber({ text }));
  return Number(text);
}

export function positiveNumber(text: string): number {
  const number = wholeNumber(text);
  if (number === 0) throw new UsageError(say.tooFew({ text }));
  return number;
}

export const isWebAddress = (text: string): boolean => /^https?:\/\//.test(text) && URL.canParse(text);

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const audienceOption = (): Option =>
  new Option("--audience <name>", String(say.audienceOption())).argParser(parseAudience).default("private");
