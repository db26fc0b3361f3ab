import { Command } from "commander";
import { expect, test } from "vitest";
import { cliReference } from "../../scripts/cli-reference.mjs";
import { SHELL_COMMANDS } from "../../src/cli/program.ts";

const program = new Command("limpet");
for (const [, load] of SHELL_COMMANDS) (await load()).register(program, {});
const page = cliReference(program);

test("the command reference is current; `npm run docs` makes it anew", async () => {
  await expect(page).toMatchFileSnapshot("../../docs/cli.md");
});

test("each command's entry names all its options, and the page explains them", () => {
  for (const command of program.commands) {
    const section = page.split("\n## ").find((each) => each.startsWith(`limpet ${command.name()}\n`));
    const prose = section.replace(/```.*?```/gs, "");
    const entryOf = (inner) => prose.split("\n- `").find((each) => each.match(/^[\w-]+/)?.[0] === inner.name());
    for (const [each, entry] of [[command, prose], ...command.commands.map((inner) => [inner, entryOf(inner)])]) {
      expect(entry).toContain(each.description().slice(1));
      for (const { long, flags, description } of each.options.filter(({ hidden }) => !hidden)) {
        expect(entry).toContain(long);
        expect(page).toContain(`\`${flags}\`: ${description}`);
      }
    }
  }
});
