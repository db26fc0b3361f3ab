import type { Command } from "commander";
import type { Cli } from "../../app/feature.ts";
import { examples, print, printJson, warn } from "../../console/output.ts";
import { requireModel } from "../first-run.ts";
import { say } from "../messages.ts";
import { Service } from "../service/service.ts";

const ACTIONS = {
  uninstall: ["stop the service and remove it; the home stays", say.serviceRemoved()],
  start: ["start it, and wait until Limpet answers", say.limpetRunning()],
  stop: ["stop it until the next start, boot or login", say.serviceStopped()],
  restart: ["stop it and start it, as after an upgrade", say.limpetRunning()],
} as const;

export function register(program: Command, cli: Cli): void {
  const service = program
    .command("service")
    .description("keep Limpet running in the background, under systemd or launchd")
    .addHelpText("after", examples("service install", "service status", "--profile work service restart"));

  service
    .command("install")
    .description("install or update the service, and start it")
    .action(async () => {
      const app = cli.openApp();
      await requireModel(app).finally(app.close);
      const chosen = new Service(cli.profile);
      for (const warning of await chosen.install(app.settings)) warn(warning);
      print(say.serviceInstalled({ file: chosen.manager.file, command: chosen.command }));
    });

  for (const [action, [description, done]] of Object.entries(ACTIONS))
    service
      .command(action)
      .description(description)
      .action(async () => {
        await new Service(cli.profile)[action as keyof typeof ACTIONS]();
        print(done);
      });

  service
    .command("status", { isDefault: true })
    .description("say whether the service is installed and running")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const chosen = new Service(cli.profile);
      const { file, outputCommand } = chosen.manager;
      const state = await chosen.state();
      if (json) printJson({ state, file });
      else if (state === "not installed") print(say.noService({ command: chosen.command }));
      else if (state === "failed") print(say.serviceFailed({ outputCommand }));
      else print(say.serviceState({ state, file }));
    });
}
