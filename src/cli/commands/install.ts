import { Argument, type Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { EXTRAS, type Extra, installExtra } from "../../config/extras.ts";
import { completeHome } from "../../config/home.ts";
import { examples, print } from "../../console/output.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("install")
    .description("add to the home a package that is too large for the default install")
    .addArgument(new Argument("<extra>", "what needs it").choices(Object.keys(EXTRAS)))
    .addHelpText("after", examples("install modal"))
    .action(async (extra: Extra) => {
      completeHome(cli.home);
      await installExtra(cli.home, extra);
      print(`Installed ${EXTRAS[extra].name} ${EXTRAS[extra].version}.`);
    });
}
