import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { UsageError, UserError } from "../../config/errors.ts";
import type { Cli } from "../cli.ts";
import { examples, harmless, print } from "../output.ts";
import { type Link, openLink } from "../terminal-link.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("chat")
    .description("talk in the terminal, joining the gateway if one is running")
    .option("-q, --query <text>", "print one answer and exit")
    .addHelpText("after", examples("chat", 'chat -q "What is in my working folder?"'))
    .action(async ({ query }: { query?: string }) => {
      if (query?.trim() === "") throw new UsageError("-q needs some text.");
      const link = await openLink(cli, { chatOnly: true });
      await (query === undefined ? talk(link) : askOnce(link, query)).finally(link.close);
    });
}

/** `limpet` with no command. */
export async function runWithChat(cli: Cli): Promise<void> {
  const link = await openLink(cli, { chatOnly: false });
  await talk(link).finally(link.close);
}

/** Only the answer goes to standard output. A notice in its place goes to standard error, with exit status 1. */
async function askOnce(link: Link, text: string): Promise<void> {
  const id = randomUUID();
  let answer = "";
  link.say({ id, text, headless: true });
  const events = link.events[Symbol.asyncIterator]();
  for (let next = await events.next(); !next.done; next = await events.next()) {
    const event = next.value;
    if (event.type === "message" && event.replyTo === id) answer = event.markdown;
    else if (event.type === "message" && !event.replyTo) console.error(harmless(event.markdown));
    else if (event.type === "done" && event.id === id) {
      if (event.end !== "answered") throw new UserError(harmless(answer));
      return print(answer);
    }
  }
  throw new UserError("Limpet stopped before it answered. It takes the question up again when it next runs.");
}

async function talk(link: Link): Promise<void> {
  const events = link.events[Symbol.asyncIterator]();
  for await (const text of createInterface({ input: process.stdin }))
    if (text.trim()) await askOnce({ ...link, events: { [Symbol.asyncIterator]: () => events } }, text);
}
