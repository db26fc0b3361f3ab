import type { Command } from "commander";
import { pino } from "pino";
import type { Cli } from "../../app/feature.ts";
import { examples, printList } from "../../console/output.ts";
import { Hooks } from "./hooks.ts";
import { say } from "./messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("hooks")
    .description("show the hooks and their points")
    .addHelpText("after", examples("hooks", "hooks list --json"))
    .command("list", { isDefault: true })
    .description("load each hook, with exit status 1 if one has a problem")
    .option("--json", "print JSON")
    .action(async (options: { json?: boolean }) => {
      const settings = cli.settings();
      const hooks = new Hooks(settings, pino({ enabled: false }));
      const rows = await hooks.status().finally(() => hooks.close());
      printList(rows, options, say.none({ folder: settings.home.hooks }), {
        name: (row) => row.name,
        points: (row) => row.points.join(", "),
        problem: (row) => row.problem,
      });
      if (rows.some(({ problem }) => problem)) process.exitCode = 1;
    });
}
