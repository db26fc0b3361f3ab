// What the two readers do alike.

import { parse as parseEnv } from "dotenv";
import type { Message, Text } from "../../base/messages.ts";
import { quote } from "../../base/text.ts";
import { mapStrings } from "../../config/yaml.ts";
import { entriesFor } from "../shell/shell.ts";
import { type Fields, fieldsOf, textOf } from "./loose.ts";
import { say } from "./messages.ts";
import type { Source } from "./source.ts";

export const hostZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Anthropic's subscription tokens are kept where keys are, but are logins. */
export const isLogin = (key: string): boolean => key.startsWith("sk-ant-oat");

export const readEnv = (source: Source): Record<string, string> =>
  Object.fromEntries(Object.entries(parseEnv(source.text(".env") ?? "")).filter(([, value]) => value));

/** `reference` captures a variable's name. A text that needs one that is not set counts as absent. */
export function expand(source: Source, data: Fields, reference: RegExp, variables: Record<string, string>): Fields {
  // Ours is not the environment that the rival ran in, so the home's own value comes first.
  const lookUp = (name = ""): string => variables[name] || process.env[name] || "";
  const expanded = mapStrings(data, [], (text, path) => {
    const unset = [...text.matchAll(reference)].find(([, name]) => !lookUp(name))?.[1];
    if (unset) return source.leave(say.setting({ key: path.join(".") }), say.needsVariable({ name: unset }));
    return text.replace(reference, (_, name: string) => lookUp(name));
  });
  return fieldsOf(expanded);
}

export const textsByName = (value: unknown, read = (item: unknown) => textOf(item) ?? String(item)) =>
  Object.fromEntries(Object.entries(fieldsOf(value)).map(([name, item]) => [name, read(item)]));

/** An entry of `terminal.allow` for these words, with or without further arguments, if one can say just that. */
export function allowEntry(words: string, takesMore: boolean): string | undefined {
  const [exact, ...others] = /[*?[]/.test(words) ? [] : (entriesFor(words) ?? []);
  return exact && others.length === 0 ? (takesMore ? words : exact) : undefined;
}

/** A level of thinking as Limpet writes it. None for those that leave it to the model. */
export const effortOf = (level: unknown): string | undefined =>
  /^(off|false|disabled)$/i.test(String(level))
    ? "none"
    : /^(none|minimal|low|medium|x?high|max)$/.exec(String(level).toLowerCase())?.[0];

export const someOf = (names: string[], most: number): Text =>
  names.length > most
    ? say.andMore({ names: names.slice(0, most).join(", "), count: names.length - most })
    : names.join(", ");

export function leaveOtherSettings(source: Source, config: Fields, read: string[], prefix = ""): void {
  const others = Object.keys(config).flatMap((key) => (read.includes(key) ? [] : prefix + key));
  if (others.length > 0) source.leave(say.settings({ keys: someOf(others, 40) }), say.otherSettings());
}

/** For a shell, and only where it needs it. */
export const quoted = (word: string): string => (/^[\w./=:@-]+$/.test(word) ? word : quote(word));

export const unknownKind = (what: "schedule" | "task", kind: string | undefined): Message =>
  kind ? say.unknownKind({ what, kind }) : say.noKind({ what });

/** Both rivals run on either day field even if one is a step of `*`, where crontab and Limpet ask for both. */
export function onEitherDay(expression: string): string {
  const fields = expression.split(/\s+/);
  const [day = "*", month, weekday = "*"] = fields.slice(-3);
  if (fields.length < 5 || [day, weekday].some((field) => /^[*?]$/.test(field))) return expression;
  return [...fields.slice(0, -3), day.replace(/^\*/, "1-31"), month, weekday.replace(/^\*/, "0-6")].join(" ");
}

/** An interval that keeps its next run. */
export function everyOf(everyMs: number, nextMs?: number, anchorMs?: number): { schedule: string; anchorMs?: number } {
  const units = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000 });
  const [unit, size] = units.find(([, ms]) => everyMs % ms === 0) ?? ["s", 1000];
  return { schedule: `every ${everyMs / size}${unit}`, anchorMs: nextMs ? nextMs - everyMs : anchorMs };
}
