import { Argument, type Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { EXTRAS, type Extra, installExtra } from "../../config/extras.ts";
import { followProxy } from "../../config/proxy.ts";
import { examples, print } from "../../console/output.ts";
import { say } from "../messages.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("install")
    .description("add to the home a package that is too large for the default install")
    .addArgument(new Argument("<extra>", "what needs it").choices(Object.keys(EXTRAS)))
    .addHelpText("after", examples("install modal"))
    .action(async (extra: Extra) => {
      followProxy(cli.settings());
      await installExtra(cli.home, extra);
      const { name, version, node } = EXTRAS[extra];
      print(say.extraInstalled({ name, version }));
      if (Number.parseInt(process.versions.node, 10) < node)
        print(say.extraNeedsNode({ node, version: process.version }));
    });
}
