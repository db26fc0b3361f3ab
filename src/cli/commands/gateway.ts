import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { serve, untilSignalled } from "../../app/serve.ts";
import type { Status } from "../../app/status.ts";
import { tryLock } from "../../base/lock.ts";
import { asDuration } from "../../base/messages.ts";
import type { Home } from "../../config/home.ts";
import { examples } from "../../console/output.ts";
import { requireModel } from "../first-run.ts";
import { say } from "../messages.ts";

const WAIT_FOR_HOME_MS = 60_000;
const LOOK_EVERY_MS = 200;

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
  const settings = cli.settings();
  await awaitFreeHome(settings.home);
  const app = cli.openApp(settings, quiet ? undefined : { from: "info" });
  const signalled = untilSignalled(app);
  await requireModel(app);
  const { stop } = await serve(app);
  const channels = app.settings.channelsOn.join(", ") || "no channel yet (`limpet setup` adds one)";
  app.log.info(`Limpet is running with ${app.models.nameOf({})} on ${channels}`);
  onRunning?.(signalled);
  await signalled;
  await stop();
}

/** A `limpet chat -q`, a restore or a gateway that is stopping holds the home only for a while. */
async function awaitFreeHome(home: Home): Promise<void> {
  const untilMs = Date.now() + WAIT_FOR_HOME_MS;
  for (let tries = 0; Date.now() < untilMs; tries++) {
    const unlock = tryLock(join(home.root, "gateway.lock"));
    if (unlock) return unlock();
    const status = await askGateway<Status>(home, "status");
    if (status && !status.chatOnly) return;
    if (tries === 0) console.error(String(say.waitingForHome({ time: asDuration(WAIT_FOR_HOME_MS) })));
    await sleep(LOOK_EVERY_MS);
  }
}
