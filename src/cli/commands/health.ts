import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { examples, print } from "../../console/output.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("health")
    .description("exit with 0 if the gateway answers, and with 1 if not; it needs no port")
    .addHelpText("after", examples("health", "health || limpet service restart"))
    .action(async () => {
      if (!(await askGateway(cli.home, "status"))) throw new UserError("Limpet is not running.");
      print("ok");
    });
}
