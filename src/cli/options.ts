import { UsageError } from "../config/errors.ts";

/** Reads an option or argument that is a count or an id. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new UsageError(`"${text}" is not a whole number, such as 20.`);
  return Number(text);
}
