import { Command } from "commander";
import { expect, test } from "vitest";
import { cliReference } from "../../scripts/cli-reference.mjs";
import { SHELL_COMMANDS } from "../../src/cli/program.ts";

test("the command reference is current; `npm run docs` makes it anew", async () => {
  const program = new Command("limpet");
  for (const [, load] of SHELL_COMMANDS) (await load()).register(program, {});
  await expect(cliReference(program)).toMatchFileSnapshot("../../docs/cli.md");
});
