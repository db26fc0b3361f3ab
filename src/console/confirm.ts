import { createInterface } from "node:readline";
import { UserError } from "../base/errors.ts";

/** Asks in the terminal, or else reads a line of input. No input is a no. */
export async function saysYes(message: string): Promise<boolean> {
  if (process.stdin.isTTY) {
    const prompts = await import("@clack/prompts");
    return (await prompts.confirm({ message, initialValue: false, output: process.stderr })) === true;
  }
  console.error(`${message} [y/N]`);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}

/** Throws unless the person says yes in a terminal, or has said so by `--yes`. */
export async function confirm(message: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new UserError(`${message} There is no terminal to ask in: add --yes to agree.`);
  if (!(await saysYes(message))) throw new UserError("Nothing was changed.");
}
