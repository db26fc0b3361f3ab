// What is wrong with a request's input, for its reader. Zod's own messages are English, and are never shown.

import type * as z from "zod";
import { defineMessages, fromStored, joined, type Message, toStored } from "../../../base/messages.ts";
import { wordIssue } from "../../../config/yaml.ts";

const say = defineMessages("input", {
  badField: "The field {field} {problem}.",
  badRequest: "The request {problem}.",

  wrongKind:
    "must be {kind, select, string {text} int {a whole number} number {a number} boolean {true or false} array {a list} other {a JSON object}}",
});

/** As for the settings, except that their words for a wrong kind teach YAML, and a request is JSON. */
export const inRequest: typeof wordIssue = (issue) =>
  issue.code === "invalid_type" && issue.input !== undefined
    ? toStored(say.wrongKind({ kind: issue.expected }))
    : wordIssue(issue);

export function explain({ issues }: z.ZodError): Message {
  const sentences = issues.map(({ path, message }) => {
    const problem = fromStored(message);
    return path.length > 0 ? say.badField({ field: path.join("."), problem }) : say.badRequest({ problem });
  });
  return joined(sentences, " ");
}
