import { UserError } from "../config/errors.ts";

/** Throws unless the person says yes, or has said so by `--yes`. */
export async function confirm(message: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new UserError(`${message} There is no terminal to ask in: add --yes to agree.`);
  const prompts = await import("@clack/prompts");
  if ((await prompts.confirm({ message, initialValue: false })) !== true) throw new UserError("Nothing was changed.");
}
