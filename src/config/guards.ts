// A guard is a setting that limits who may speak, what may be done or what may be spent. A typo must not lift one.
import { isDeepStrictEqual } from "node:util";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { coreOf } from "./keys.ts";

const marked = new WeakSet<z.core.$ZodType>();

/** Marks a key's schema, or a section's for each key in it. */
export function guard<Schema extends z.ZodType>(schema: Schema): Schema {
  const own = schema.clone();
  marked.add(own);
  return own;
}

/** Stands in a path for every name of a record and every item of a list. */
const ANY = "*";

export function guardsOf(schema: z.core.$ZodType, path: string[] = [], isInGuard = false): string[][] {
  const [core, isGuard] = [coreOf(schema), isInGuard || marked.has(schema)];
  if (core instanceof z.ZodObject)
    return Object.entries(core.shape).flatMap(([key, inner]) => guardsOf(inner, [...path, key], isGuard));
  if (isGuard) return [path];
  if (core instanceof z.ZodRecord) return guardsOf(core.valueType, [...path, ANY]);
  return core instanceof z.ZodArray ? guardsOf(core.element, [...path, ANY]) : [];
}

const bare = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

/** One slip, or two in a longer word. Swapping two letters counts as one. */
function isNear(typed: string, key: string): boolean {
  const [a, b] = [bare(typed), bare(key)];
  const isSwap = [...a].sort().join() === [...b].sort().join();
  return distance(a, b) <= (b.length > 5 || isSwap ? 2 : 1);
}

/** The guard, or the section with guards, that an unknown key under `parent` is a misspelt or misplaced form of. */
export function guardMeant(guards: string[][], parent: readonly PropertyKey[], key: string): string | undefined {
  const agrees = (name: string, depth: number): boolean =>
    depth >= parent.length || name === ANY || name === String(parent[depth]);
  const misspelt = guards
    .filter((path) => path.every(agrees))
    .map((path) => path[parent.length])
    .find((name) => name && name !== ANY && isNear(key, name));
  if (misspelt) return [...parent, misspelt].join(".");
  // Indented too far or not far enough, or written with dots.
  const last = bare(key.split(".").at(-1) ?? "");
  return guards
    .flatMap((path) => path.map((_, depth) => path.slice(0, depth + 1)))
    .find((path) => path.slice(0, -1).every(agrees) && bare(path.at(-1) ?? "") === last)
    ?.join(".");
}

export interface GuardChange {
  key: string;
  before: unknown;
  after: unknown;
}

export function changedGuards(schema: z.core.$ZodType, before: unknown, after: unknown): GuardChange[] {
  const compare = (was: unknown, is: unknown, [next, ...rest]: string[], path: string[]): GuardChange[] => {
    if (isDeepStrictEqual(was, is)) return [];
    if (next === undefined) return [{ key: path.join("."), before: was, after: is }];
    const [from, to] = [Object(was), Object(is)];
    const keys = next === ANY ? Object.keys({ ...from, ...to }) : [next];
    return keys.flatMap((key) => compare(from[key], to[key], rest, [...path, key]));
  };
  return guardsOf(schema).flatMap((path) => compare(before, after, path, []));
}
