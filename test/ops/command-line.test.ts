import { Command } from "commander";
import { expect, test } from "vitest";
import { SHELL_COMMANDS } from "../../src/cli/program.ts";
import { launch, limpet } from "../support/limpet.ts";
import { writeHome } from "../support/settings.ts";

const program = new Command("limpet");
for (const [, load] of SHELL_COMMANDS) (await load()).register(program, {});
const names = program.commands.map((command) => command.name());
const listings = program.commands.flatMap((group) =>
  group.commands
    .filter((each) => /^(list|history)$/.test(each.name()) && !each.registeredArguments[0]?.required)
    .map((each) => `${group.name()} ${each.name()}`),
);

test("the program offers every command", async () => {
  const { stdout } = await limpet(writeHome(), ["--help"]);
  expect(names.filter((name) => !stdout.includes(`\n  ${name} `))).toEqual([]);
});

test.each(names)("%s has help with examples", (name) => {
  let help = "";
  const command = program.commands.find((each) => each.name() === name);
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toMatch(/\nExamples:\n {2}limpet /);
  for (const each of [command, ...command.commands]) expect(each.description(), each.name()).not.toBe("");
});

test.each([...listings, "logs", "usage"])("%s --json prints an array", async (words) => {
  const { status, stdout } = await limpet(writeHome(), [...words.split(" "), "--json"]);
  expect([status, JSON.parse(stdout)]).toEqual([0, expect.any(Array)]);
});

test.each([
  ["nonsense", 2],
  ["logs -n many", 2],
  ["restore", 2],
  ["--profile ../up status", 2],
  ["--profile absent status", 1],
  ["restore absent.tar.gz", 1],
  ["backup absent/home.tar.gz", 1],
  ["cron remove absent", 1],
  ["config get limits.stepz", 78],
  ["gateway", 78],
])("`%s` exits with %i, and a message with no stack trace", async (words, expected) => {
  const home = writeHome();
  const { status, stdout, stderr } = await limpet(home, words.split(" "), { cwd: home.root });
  expect([status, stdout]).toEqual([expected, ""]);
  expect(stderr).toMatch(/\w/);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a pipe gets no colour, with NO_COLOR or without, and may close early", async () => {
  const home = writeHome();
  for (const env of [{ NO_COLOR: "1" }, { TERM: "xterm-256color" }])
    expect((await limpet(home, ["status"], { env })).stdout).toMatch(/^Gateway:[\n\P{Cc}]*$/u);
  const cut = launch(home, ["config", "get"]);
  cut.child.stdout.destroy();
  expect([await cut.exited, cut.stderr]).toEqual([0, ""]);
});

test.each([
  ["timezone:\u00a0UTC\nlog_level: info\n", "no-break space"],
  ["```yaml\ntimezone: UTC\n```\n", "Markdown fence"],
])("settings pasted from a page are refused by cause: %j", async (source, cause) => {
  expect(await limpet(writeHome(source), ["config", "get"])).toMatchObject({
    status: 78,
    stderr: expect.stringContaining(cause),
  });
});
