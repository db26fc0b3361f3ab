// What the two readers do alike.
import { parse as parseEnv } from "dotenv";
import { mapStrings } from "../config/load.ts";
import { entriesFor } from "../sandbox/shell.ts";
import { type Fields, fieldsOf, some, textOf } from "./loose.ts";
import type { Source } from "./source.ts";

export const LOGIN = "A login cannot be shared, and Limpet uses API keys.";
export const SANDBOXED = "Its command would now run in Limpet's sandbox. Try it with `limpet cron run`.";
export const FEWER_TOOLS = "It could use only some tools, and here it may use all that a job may.";
export const hostZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Anthropic's subscription tokens are kept where keys are, but are logins. */
export const isLogin = (key: string): boolean => key.startsWith("sk-ant-oat");

export const readEnv = (source: Source): Record<string, string> =>
  Object.fromEntries(Object.entries(parseEnv(source.text(".env") ?? "")).filter(([, value]) => value));

/** `reference` captures a variable's name. A text that needs one that is not set counts as absent. */
export function expand(data: unknown, reference: RegExp, lookUp: (name: string) => string | undefined): unknown {
  return mapStrings(data, [], (text) => {
    const isSet = [...text.matchAll(reference)].every(([, name = ""]) => lookUp(name));
    return isSet ? text.replace(reference, (_, name: string) => lookUp(name) ?? "") : undefined;
  });
}

export const textsByName = (value: unknown, read = (item: unknown) => textOf(item) ?? String(item)) =>
  Object.fromEntries(Object.entries(fieldsOf(value)).map(([name, item]) => [name, read(item)]));

/** An entry of `terminal.allow` for these words, with or without further arguments, if one can say just that. */
export function allowEntry(words: string, takesMore: boolean): string | undefined {
  const [exact, ...others] = /[*?[]/.test(words) ? [] : (entriesFor(words) ?? []);
  return exact && others.length === 0 ? (takesMore ? words : exact) : undefined;
}

export function leaveOtherSettings(source: Source, config: Fields, read: string[]): void {
  const others = Object.keys(config).filter((key) => !read.includes(key));
  if (others.length > 0) source.leave(`Settings ${some(others, 40)}`, "Limpet has no use for them, or has its own.");
}

export const quoted = (word: string): string =>
  /^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** An interval that keeps its next run. */
export function everyOf(everyMs: number, nextMs?: number, anchorMs?: number): { schedule: string; anchorMs?: number } {
  const units = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000 });
  const [unit, size] = units.find(([, ms]) => everyMs % ms === 0) ?? ["s", 1000];
  return { schedule: `every ${everyMs / size}${unit}`, anchorMs: nextMs ? nextMs - everyMs : anchorMs };
}
