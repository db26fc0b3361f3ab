import * as z from "zod";
import { parseAudience } from "../../../access/audiences.ts";
import { UserError } from "../../../base/errors.ts";
import { explain, inRequest } from "./problems.ts";

export const PAGE_ROWS = 40;

export type Procedure = (input: never, signal: AbortSignal) => unknown;

/** Something that the page may ask for, as `POST /api/NAME` with its input as JSON. `signal` aborts if it hangs up. */
export function procedure<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape>>, signal: AbortSignal) => Result,
) {
  const schema = z.strictObject(shape);
  return (input: z.input<typeof schema>, signal: AbortSignal): Result => {
    const { data, error } = schema.safeParse(input, { error: inRequest });
    if (error) throw new UserError(explain(error));
    return run(data as z.output<z.ZodObject<Shape>>, signal);
  };
}

/** `next` is the cursor that asks for the page after these rows, unless they are the last. */
export function pageOf<Row, Cursor>(items: Row[], cursorOf: (last: Row) => Cursor): { items: Row[]; next?: Cursor } {
  const last = items[PAGE_ROWS - 1];
  return { items, next: last && cursorOf(last) };
}

/** The same where the cursor is a position in a list. */
export function pageAt<Row>(all: Row[], cursor: number): { items: Row[]; next?: number } {
  return pageOf(all.slice(cursor, cursor + PAGE_ROWS), () => cursor + PAGE_ROWS);
}

export const id = z.int().min(0);
export const audience = z.string().default("private").transform(parseAudience);
