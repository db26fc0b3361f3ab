// Makes docs/cli.md from the commands' own help. `npm run docs` writes it, and test/docs/cli.test.ts keeps it current.

const INTRODUCTION = `# Command reference

<!-- Made from the program by \`npm run docs\`. Do not edit. -->

\`\`\`sh
limpet                  # runs Limpet, with a chat in this terminal
limpet cron --help      # any command's help, as on this page
limpet -p work status   # -p or --profile chooses another home
\`\`\`

A command exits with 0 when done, 1 on failure, 2 for wrong usage and 78 for wrong settings.
Commands that you type in a chat, such as \`/new\`, are in [Chats](chat.md#sessions).`;

const escaped = (text) => text.replace(/[|<*]/g, "\\$&");
const table = (header, rows) =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const pathOf = (command) => (command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());
const commandsIn = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter(({ parent }) => parent);

/** Commander gives what `addHelpText` added only as part of the whole help. */
function examplesOf(command) {
  const help = [];
  command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
  return help.join("").split("\nExamples:\n")[1]?.replace(/^ +/gm, "").trim();
}

function sectionsOf(command, level) {
  const help = command.createHelp();
  const usage = [
    pathOf(command),
    ...command.registeredArguments.map((each) => (each.required ? `<${each.name()}>` : `[${each.name()}]`)),
  ];
  const rows = [
    ...command.registeredArguments.map((each) => [each.name(), help.argumentDescription(each)]),
    ...command.options.filter(({ hidden }) => !hidden).map((each) => [each.flags, help.optionDescription(each)]),
  ].filter(([, meaning]) => meaning);
  const description = command.description().replace(/^./, (letter) => letter.toUpperCase());
  const examples = examplesOf(command);
  return [
    `${"#".repeat(level)} ${pathOf(command)}`,
    `\`${usage.join(" ")}\`: ${escaped(description)}.`,
    examples && `\`\`\`sh\n${examples}\n\`\`\``,
    rows.length > 0 &&
      table(
        ["Argument", "Meaning"],
        rows.map(([term, meaning]) => [`\`${term.replaceAll("|", "\\|")}\``, escaped(meaning)]),
      ),
    ...commandsIn(command).flatMap((inner) => sectionsOf(inner, level + 1)),
  ].filter(Boolean);
}

export function cliReference(program) {
  const commands = commandsIn(program);
  const index = commands.map((each) => [`[${each.name()}](#limpet-${each.name()})`, escaped(each.description())]);
  const sections = commands.flatMap((command) => sectionsOf(command, 2));
  return `${[INTRODUCTION, table(["Command", "Use it to"], index), ...sections].join("\n\n")}\n`;
}
