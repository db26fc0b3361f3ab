import { createInterface } from "node:readline";
import { UserError } from "../base/errors.ts";
import type { Text } from "../base/messages.ts";
import { say } from "./messages.ts";
import { worded } from "./output.ts";

/** Asks in the terminal, or else reads a line of input. No input is a no. */
export async function saysYes(message: Text): Promise<boolean> {
  if (process.stdin.isTTY) {
    const prompts = await import("@clack/prompts");
    const words = { message: worded(message), active: worded(say.yes()), inactive: worded(say.no()) };
    return (await prompts.confirm({ ...words, initialValue: false, output: process.stderr })) === true;
  }
  console.error(`${message} [y/N]`);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}

/** Throws unless the person says yes in a terminal, or has said so by `--yes`. */
export async function confirm(message: Text, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new UserError(say.noTerminal({ question: message }));
  if (!(await saysYes(message))) throw new UserError(say.nothingChanged());
}
