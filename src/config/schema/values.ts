import * as z from "zod";
import { DURATION } from "../../base/duration.ts";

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
export const text = z.union([z.string(), z.number()], "must be text or a number").transform(String);

/** A lone value stands for a list of one. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).default([]);

// Quoted values and `${NAME}` references arrive as text.
const numeric = (value: unknown): unknown => (typeof value === "string" && /^[\d.]+$/.test(value) ? +value : value);
const WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export const count = z.preprocess(numeric, z.int("must be a whole number, such as 60").min(1, "must be 1 or more"));
export const countFromZero = z.preprocess(numeric, z.int("must be a whole number").min(0, "must be 0 or more"));
export const amount = z.preprocess(numeric, z.number("must be a number, such as 2.5").min(0, "must be 0 or more"));
export const port = countFromZero.refine((value) => value <= 65_535, "must be a port from 0 to 65535");
export const flag = z.preprocess(
  (value) => (typeof value === "string" ? (WORDS[value.toLowerCase()] ?? value) : value),
  z.boolean("must be true or false"),
);

const DURATION_HINT = "must be a duration with its unit, such as 90s, 30m, 6h or 7d";
/** Kept as written; `toMs` reads it. */
export const duration = z.string(DURATION_HINT).regex(DURATION, DURATION_HINT);

export const url = z.url({
  protocol: /^(http|ws)s?$/,
  error: "must be a full address, such as https://example.com/v1",
});

export const HOST = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;
export const hostName = z.string().regex(HOST, "must be a host, such as example.com or ha.local:8123");

export const address = z.string().regex(/^[a-z]+:.+$/, "must be an address, such as telegram:1001 or slack:C0123");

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

export const timeZone = z
  .string()
  .refine(isTimeZone, "must be a time zone, such as Europe/Berlin or UTC, and not an abbreviation such as BST or EST");
