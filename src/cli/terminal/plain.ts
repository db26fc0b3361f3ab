// The chat for scripts and pipes. Only answers go to standard output.

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { UserError } from "../../base/errors.ts";
import { unescaped } from "../../base/text.ts";
import { harmless, print } from "../../console/output.ts";
import { say } from "../messages.ts";
import { saveReceived } from "./files.ts";
import type { Link } from "./link.ts";

/** A model's Markdown is printed as it is. Elsewhere the escapes are Limpet's own. */
const textOf = ({ kind, markdown }: { kind: string; markdown: string }): string =>
  kind === "reply" ? markdown : unescaped(markdown);

/** Prints the answer. A notice in its place is thrown. */
export async function askOnce(link: Link, text: string): Promise<void> {
  const id = randomUUID();
  let answer = "";
  link.say({ id, text, headless: true });
  // Leaving a `for await` would close the link to further questions.
  for (let next = await link.events.next(); !next.done; next = await link.events.next()) {
    const event = next.value;
    if (event.type === "message" && event.replyTo === id) answer = textOf(event);
    else if (event.type === "message" && !event.replyTo) console.error(harmless(textOf(event)));
    else if (event.type === "file") console.error(harmless(saveReceived(link.settings.home, event)));
    else if (event.type === "done" && event.id === id) {
      if (event.end !== "answered") throw new UserError(harmless(answer));
      return print(answer);
    }
  }
  throw new UserError(say.stoppedBeforeAnswer());
}

/** Hands each line of standard input that is not blank to `ask`, until the input ends or `until` resolves. */
export async function eachLine(ask: (line: string) => Promise<void>, until: Promise<unknown>): Promise<void> {
  const lines = createInterface({ input: process.stdin });
  void until.then(() => lines.close());
  for await (const line of lines) if (line.trim()) await ask(line);
}
