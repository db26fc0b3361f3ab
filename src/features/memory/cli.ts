import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { audienceOption, wholeNumber } from "../../console/options.ts";
import { examples, print, printJson, printList } from "../../console/output.ts";
import type { Audience } from "../../store/origin.ts";
import type { Memory, Request, Saved } from "./memory.ts";
import { say } from "./messages.ts";
import { openMemory } from "./open.ts";
import { itemOf } from "./page.ts";

interface Options {
  audience: Audience;
  user?: boolean;
  pin?: boolean;
  heading?: string;
  archived?: boolean;
  json?: boolean;
  limit: number;
  before?: number;
}

export function register(program: Command, cli: Cli): void {
  const group = program
    .command("memory")
    .description("show and change what Limpet remembers")
    .addHelpText(
      "after",
      examples("memory", 'memory add "Name is Ann" --user --pin', 'memory remove "old address"', "memory archive"),
    );
  const editing = (usage: string, description: string): Command =>
    group
      .command(usage)
      .description(description)
      .addOption(audienceOption())
      .option("--user", "in USER.md")
      .option("--heading <title>", "under this heading");
  const edit = (
    { audience, user, pin, heading, archived }: Options,
    work: (memory: Memory, request: Request) => Saved,
  ): Promise<void> =>
    cli.withFeature(openMemory, ({ memory }) =>
      print(
        work(memory, { audience, target: user ? "user" : "memory", pin, heading, archived, reason: say.fromShell() })
          .report,
      ),
    );

  group
    .command("show", { isDefault: true })
    .description("show the entries of MEMORY.md and USER.md")
    .addOption(audienceOption())
    .option("--json", "print JSON")
    .action(({ audience, json }: Options) =>
      cli.withFeature(openMemory, ({ memory }) => {
        const files = memory.view(audience);
        const unreadable = files.find(({ problem }) => problem)?.problem;
        if (json && unreadable) throw new UserError(unreadable);
        if (json)
          return printJson(
            files.flatMap(({ target, entries }) =>
              entries.map(({ heading, text, pinned }) => ({ target, heading: heading || undefined, text, pinned })),
            ),
          );
        for (const { path, chars, limitChars, entries } of files.filter(({ problem }) => !problem)) {
          print(say.headingInShell({ file: path, chars, most: limitChars, isOver: chars > limitChars }));
          for (const [index, { heading, text, pinned }] of entries.entries()) {
            if (heading !== (entries[index - 1]?.heading ?? "")) print(`# ${heading}`);
            print(pinned ? say.pinnedEntry({ entry: itemOf(text) }) : itemOf(text));
          }
        }
        if (unreadable) throw new UserError(unreadable);
      }),
    );
  editing("add <text>", "add an entry")
    .option("--pin", "never move it to the archive")
    .action((text: string, options: Options) => edit(options, (memory, request) => memory.add(request, text)));
  editing("replace <old> <text>", "replace the entry that contains some text")
    .option("--pin", "never move it to the archive")
    .option("--no-pin", "take its pin away")
    .action((old: string, text: string, options: Options) =>
      edit(options, (memory, request) => memory.replace(request, old, text)),
    );
  editing("remove <old>", "remove the entry that contains some text")
    .option("--archived", "from the archive, whatever the file holds")
    .action((old: string, options: Options) => edit(options, (memory, request) => memory.remove(request, old)));
  editing("restore <old>", "bring back the archived entry that contains some text").action(
    (old: string, options: Options) => edit(options, (memory, request) => memory.restore(request, old)),
  );
  group
    .command("archive")
    .description("list archived entries and documents, newest first")
    .addOption(audienceOption())
    .option("--limit <count>", "how many", wholeNumber, 50)
    .option("--before <id>", "only older ones than this", wholeNumber)
    .option("--json", "print JSON")
    .action((options: Options) =>
      cli.withFeature(openMemory, ({ memory, settings }) => {
        const rows = memory.passages
          .archived(options.audience, options.before, options.limit)
          .map(({ id, atMs, source, text }) => ({ id, time: new Date(atMs), source, text }));
        printList(rows, options, say.emptyArchive(), {
          id: (row) => row.id,
          time: (row) => formatTime(row.time.getTime(), settings.config.timezone),
          source: (row) => row.source,
          text: (row) => shorten(row.text, 100),
        });
      }),
    );
  group
    .command("audiences")
    .description("list the guests and groups that have a memory of their own")
    .option("--json", "print JSON")
    .action((options: Options) =>
      cli.withFeature(openMemory, ({ memory }) => {
        const rows = memory.files.audiences().map((name) => ({ name, path: memory.files.of(name, "memory").path }));
        printList(rows, options, "", { name: (row) => row.name, path: (row) => row.path });
      }),
    );
}
