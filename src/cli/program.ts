import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import type { ShellCommands } from "../app/feature.ts";
import { packageRoot } from "../base/files.ts";
import { FEATURES } from "../features/index.ts";
import { CommandLine } from "./cli.ts";

export const SHELL_COMMANDS: ShellCommands[] = [
  [["gateway"], () => import("./commands/gateway.ts")],
  [["chat"], () => import("./commands/chat.ts")],
  [["setup"], () => import("./commands/setup.ts")],
  [["login", "logout"], () => import("./commands/login.ts")],
  [["doctor"], () => import("./commands/doctor.ts")],
  [["pair"], () => import("./commands/pair.ts")],
  [["status", "health"], () => import("./commands/status.ts")],
  [["logs"], () => import("./commands/logs.ts")],
  [["service"], () => import("./commands/service.ts")],
  [["backup", "restore"], () => import("./commands/backup.ts")],
  [["usage"], () => import("./commands/usage.ts")],
  ...FEATURES.flatMap(({ shellCommands = [] }) => shellCommands),
  [["journey", "undo", "redo"], () => import("./commands/journey.ts")],
  [["config"], () => import("./commands/config.ts")],
  [["profile"], () => import("./commands/profile.ts")],
  [["install"], () => import("./commands/install.ts")],
];

export async function runProgram(args: string[]): Promise<void> {
  const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")) as { version: string };
  const program = new Command("limpet")
    .description(
      "A personal assistant that lives in your chat apps. With no command, it runs with a chat in this terminal.",
    )
    .version(version)
    .option("-p, --profile <name>", "use another home, kept under profiles/")
    .showHelpAfterError("(--help shows the usage)")
    .exitOverride();
  const cli = new CommandLine(() => program.opts<{ profile?: string }>().profile);

  const [name = ""] = program.parseOptions(args.filter((arg) => arg !== "-V" && arg !== "--version")).operands;
  const asksForHelp = args.some((arg) => /^(-h|--help|-V|--version)$/.test(arg));
  if (!name && !asksForHelp && args.length <= (cli.profile ? 2 : 0))
    return (await import("./commands/chat.ts")).runWithChat(cli);
  const named = SHELL_COMMANDS.filter(([commands]) => commands.includes(name));
  for (const [, load] of named.length > 0 ? named : SHELL_COMMANDS) (await load()).register(program, cli);
  await program.parseAsync(args, { from: "user" });
}
