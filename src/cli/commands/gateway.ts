import type { Command } from "commander";
import { openApp } from "../app.ts";
import type { Cli } from "../cli.ts";
import { requireModel } from "../first-run.ts";
import { examples } from "../output.ts";
import { serve, untilSignalled } from "../serve.ts";

export function register(program: Command, cli: Cli): void {
  program
    .command("gateway")
    .description("run in the foreground, never prompting")
    .option("--quiet", "write the log only to its file, not to standard error too")
    .addHelpText("after", examples("gateway", "--profile work gateway"))
    .action((options: { quiet?: boolean }) => runGateway(cli, options));
}

interface GatewayOptions {
  quiet?: boolean;
  onRunning?(signalled: Promise<void>): void;
}

/** Runs until a signal ends it. */
export async function runGateway(cli: Cli, { quiet, onRunning }: GatewayOptions): Promise<void> {
  const app = openApp(cli.settings(), quiet ? "silent" : "info");
  const signalled = untilSignalled(app);
  await requireModel(app);
  const { stop } = await serve(app);
  const channels = app.settings.channelsOn.join(", ") || "no channel yet (`limpet setup` adds one)";
  app.log.info(`Limpet is running with ${app.models.nameOf({})} on ${channels}`);
  onRunning?.(signalled);
  await signalled;
  await stop();
}
