// Another program's data, in which any part may be missing or of another type.
import { valueAt } from "../../config/yaml.ts";

export type Fields = Record<string, unknown>;

/** `path` is keys joined by dots. */
export const at = (data: unknown, path: string): unknown => valueAt(data, path.split(".")) ?? undefined;

export const fieldsOf = (value: unknown): Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};

export const entriesAt = (data: unknown, path: string): [string, unknown][] => Object.entries(fieldsOf(at(data, path)));

export const textOf = (value: unknown): string | undefined =>
  ["string", "number", "bigint"].includes(typeof value) ? String(value).trim() || undefined : undefined;

/** The first of the paths that holds any. */
export const textAt = (data: unknown, ...paths: string[]): string | undefined =>
  paths.map((path) => textOf(at(data, path))).find(Boolean);

export const numberAt = (data: unknown, ...paths: string[]): number | undefined =>
  Number(textAt(data, ...paths)) || undefined;

/** All that the paths hold. A lone value is a list of one. */
export const listAt = (data: unknown, ...paths: string[]): unknown[] => paths.flatMap((path) => at(data, path) ?? []);

export const textsAt = (data: unknown, ...paths: string[]): string[] =>
  listAt(data, ...paths).flatMap((item) => textOf(item) ?? []);

/** Undefined for a line or a column that was cut short. */
export function jsonOf(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}

/** A message's words, from text or from a list of blocks. */
export const wordsIn = (content: unknown): string =>
  Array.isArray(content) ? content.flatMap((block) => textAt(block, "text") ?? []).join("\n") : (textOf(content) ?? "");
