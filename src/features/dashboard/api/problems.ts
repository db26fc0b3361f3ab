// What is wrong with a request's input, for its reader. Zod's own messages are English, and are never shown.

import type * as z from "zod";
import { defineMessages, fromStored, joined, type Message, toStored } from "../../../base/messages.ts";

const say = defineMessages("input", {
  badField: "The field {field} {problem}.",
  badRequest: "The request {problem}.",

  missing: "is missing",
  empty: "is empty",
  wrongKind:
    "must be {kind, select, string {text} int {a whole number} number {a number} boolean {true or false} array {a list} other {a JSON object}}",
  tooSmall: "{kind, select, string {needs at least {least} characters} other {must be {least} or more}}",
  tooBig: "{kind, select, string {may have up to {most} characters} other {must be {most} or less}}",
  notOneOf: "must be one of: {values}",
  unknownKeys: "has no field {keys}",
  invalid: "is not valid",
});

function problemOf(issue: z.core.$ZodRawIssue): Message {
  if (issue.input === undefined) return say.missing();
  switch (issue.code) {
    case "invalid_type":
      return say.wrongKind({ kind: issue.expected });
    case "too_small":
      return issue.input === "" ? say.empty() : say.tooSmall({ kind: issue.origin, least: Number(issue.minimum) });
    case "too_big":
      return say.tooBig({ kind: issue.origin, most: Number(issue.maximum) });
    case "invalid_value":
      return say.notOneOf({ values: issue.values.join(", ") });
    case "unrecognized_keys":
      return say.unknownKeys({ keys: issue.keys.join(", ") });
    default:
      return say.invalid();
  }
}

/** For a parse's `error`. A schema's own message comes first. */
export const wordIssue = (issue: z.core.$ZodRawIssue): string => toStored(problemOf(issue));

export function explain({ issues }: z.ZodError): Message {
  const sentences = issues.map(({ path, message }) => {
    const problem = fromStored(message);
    return path.length > 0 ? say.badField({ field: path.join("."), problem }) : say.badRequest({ problem });
  });
  return joined(sentences, " ");
}
