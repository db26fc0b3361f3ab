import { asProse, type Message, type Text } from "./messages.ts";

/** A failure that is put in words for a person. Its `message` is the English of its `text`. */
export class ExplainedError extends Error {
  readonly text: Message;

  constructor(text: Text, options?: ErrorOptions) {
    super(String(text), options);
    this.text = asProse(text);
  }
}

/** A failure that a person can fix: shown as its message alone, never with a stack trace. */
export class UserError extends ExplainedError {
  readonly exitStatus: number = 1;
}

export class UsageError extends UserError {
  override readonly exitStatus = 2;
}

export class ConfigError extends UserError {
  override readonly exitStatus = 78;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** What to tell a person of a failure. */
export const textOf = (error: unknown): Message =>
  error instanceof ExplainedError ? error.text : asProse(messageOf(error));

/** A fault in a program, which only a stack trace explains. `fetch` throws these classes too, but gives them a cause. */
export const isBug = (error: unknown): boolean =>
  [TypeError, RangeError, ReferenceError].some((kind) => error instanceof kind && !error.cause);

/** The `code` of a system or SQLite error. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && "code" in error ? String(error.code) : undefined;

/** The innermost error. `fetch` itself says only "fetch failed". */
export function rootCause(error: unknown): unknown {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner instanceof Error ? rootCause(inner) : error;
}
