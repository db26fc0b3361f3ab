// Makes docs/cli.md from the commands' own help. `npm run docs` writes it, and test/docs/cli.test.ts keeps it current.

const INTRODUCTION = `# Command reference

<!-- Made from the program by \`npm run docs\`. Do not edit. -->

\`\`\`sh
limpet                  # runs Limpet, with a chat in this terminal
limpet cron --help      # any command's help
limpet -p work status   # -p or --profile chooses another home
\`\`\`

A command exits with 0 when done, 1 on failure, 2 for wrong usage and 78 for wrong settings.
Commands that you type in a chat, such as \`/new\`, are in [Chats](chat.md#sessions).`;

const escaped = (text) => text.replace(/[<*]/g, "\\$&");
const sentence = (text) => `${escaped(text).replace(/^./, (letter) => letter.toUpperCase())}.`;
const commandsIn = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter(({ parent }) => parent);
const familyOf = (command) => [command, ...commandsIn(command).flatMap(familyOf)];

/** A command's options and described arguments, each with the line that explains it. */
function termsOf(command) {
  const help = command.createHelp();
  const line = (term, meaning) => `- \`${term}\`: ${escaped(meaning).replace(/(?<=\(choices: [^)]*)"/g, "")}`;
  return [
    ...command.registeredArguments
      .filter((each) => help.argumentDescription(each))
      .map((each) => ({ line: line(each.name(), help.argumentDescription(each)) })),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((each) => ({
        flag: each.flags.replace(/^-\w, /, ""),
        line: line(each.flags, help.optionDescription(each)),
      })),
  ];
}

const optionLinesOf = (command) => termsOf(command).flatMap(({ flag, line }) => (flag ? line : []));

/** The lines that are in at least `least` of the lists. */
const sharedBy = (least, lists) =>
  [...new Set(lists.flat())].filter((line) => lists.filter((list) => list.includes(line)).length >= least);

/** What follows a command's name. An option that is explained elsewhere is only named here. */
function usageOf(command, shared) {
  const written = (each) => `${each.name()}${each.variadic ? "..." : ""}`;
  return [
    ...command.registeredArguments.map((each) => (each.required ? `<${written(each)}>` : `[${written(each)}]`)),
    ...termsOf(command).flatMap(({ flag, line }) => (shared.includes(line) ? `[${flag}]` : [])),
  ];
}

/** Commander gives what `addHelpText` added only as part of the whole help. */
function examplesOf(command) {
  const help = [];
  command.configureOutput({ writeOut: (text) => help.push(text) }).outputHelp();
  return help.join("").split("\nExamples:\n")[1]?.trim().split(/\n */) ?? [];
}

/** One that has only commands and flags says no more than the list below it. */
function showsValue(example, family) {
  const names = ["limpet", ...family.map((each) => each.name())];
  return example.split(" ").some((word) => !names.includes(word) && !word.startsWith("-"));
}

function itemsOf(command, shared) {
  const own = termsOf(command).flatMap(({ line }) => (shared.includes(line) ? [] : line));
  const inner = commandsIn(command).flatMap((each) => {
    const usage = [each.name(), ...usageOf(each, shared)].join(" ");
    const mark = each.name() === command._defaultCommandName ? " (the default)" : "";
    return [
      `- \`${usage}\`${mark}: ${sentence(each.description())}`,
      ...itemsOf(each, shared).map((line) => `  ${line}`),
    ];
  });
  return [...own, ...inner];
}

function sectionOf(command, common) {
  const family = familyOf(command);
  const repeated = sharedBy(2, family.map(optionLinesOf)).filter((line) => !common.includes(line));
  const shared = [...common, ...repeated];
  const usage = usageOf(command, shared);
  const examples = family.flatMap(examplesOf).filter((example) => showsValue(example, family));
  return [
    `## limpet ${command.name()}`,
    `${usage.length > 0 ? `\`${command.name()} ${usage.join(" ")}\`: ` : ""}${sentence(command.description())}`,
    examples.length > 0 && `\`\`\`sh\n${examples.join("\n")}\n\`\`\``,
    itemsOf(command, shared).join("\n"),
    repeated.length > 0 && `Several of these take:\n\n${repeated.join("\n")}`,
  ].filter(Boolean);
}

export function cliReference(program) {
  const commands = commandsIn(program);
  const common = sharedBy(
    3,
    commands.map((command) => familyOf(command).flatMap(optionLinesOf)),
  );
  return `${[
    INTRODUCTION,
    commands.map((each) => `[${each.name()}](#limpet-${each.name()})`).join(" · "),
    `Many commands take these options, which are shown in brackets below:\n\n${common.join("\n")}`,
    ...commands.flatMap((command) => sectionOf(command, common)),
  ].join("\n\n")}\n`;
}
