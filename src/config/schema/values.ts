// Zod takes only strings for its messages, so each is in the form of `toStored`.

import * as z from "zod";
import { DURATION } from "../../base/duration.ts";
import { toStored } from "../../base/messages.ts";
import { say } from "../messages.ts";

// Most schemas are used once, so compiling them costs more than it saves.
z.config({ jitless: true });

/** A mapping with fixed keys. The message for others lists the known ones, from which the loader picks the nearest. */
export const mapping = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined),
  });

/** A mapping that may be left out, since each of its keys may. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const schema = mapping(shape);
  return schema.prefault({} as z.input<typeof schema>);
};

/** YAML reads `1001` as a number, though an id, a token or an argument is text. */
export const text = z.union([z.string(), z.number()], toStored(say.mustBeTextOrNumber())).transform(String);

/** A lone value stands for a list of one. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).default([]);

// Quoted values and `${NAME}` references arrive as text.
const numeric = (value: unknown): unknown => (typeof value === "string" && /^[\d.]+$/.test(value) ? +value : value);
const WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

const FROM_ZERO = toStored(say.mustBeAtLeast({ least: 0 }));

export const count = z.preprocess(
  numeric,
  z.int(toStored(say.mustBeCount())).min(1, toStored(say.mustBeAtLeast({ least: 1 }))),
);
export const countFromZero = z.preprocess(numeric, z.int(toStored(say.mustBeWhole())).min(0, FROM_ZERO));
export const amount = z.preprocess(numeric, z.number(toStored(say.mustBeNumber())).min(0, FROM_ZERO));
export const port = countFromZero.refine((value) => value <= 65_535, toStored(say.mustBePort()));
export const flag = z.preprocess(
  (value) => (typeof value === "string" ? (WORDS[value.toLowerCase()] ?? value) : value),
  z.boolean(toStored(say.mustBeFlag())),
);

const DURATION_HINT = toStored(say.mustBeDuration());
/** Kept as written; `toMs` reads it. */
export const duration = z.string(DURATION_HINT).regex(DURATION, DURATION_HINT);

export const url = z.url({
  protocol: /^(http|ws)s?$/,
  error: toStored(say.mustBeUrl()),
});

export const HOST = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;
export const hostName = z.string().regex(HOST, toStored(say.mustBeHost()));

export const address = z.string().regex(/^[a-z]+:.+$/, toStored(say.mustBeAddress()));

/** Node takes BST for Bangladesh, and EST for a zone with no summer time. Europe's own abbreviations do keep it. */
const ABBREVIATION = /^(?!GMT|UCT|[CEMW]ET)[a-z]{2}t$/i;

export function isTimeZone(name: string): boolean {
  if (ABBREVIATION.test(name)) return false;
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZone = z.string().refine(isTimeZone, toStored(say.mustBeZone()));
