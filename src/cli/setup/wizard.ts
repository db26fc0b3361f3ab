import { intro, log, outro } from "@clack/prompts";
import type { App } from "../../app/app.ts";
import { UserError } from "../../base/errors.ts";
import { findHomes } from "../../migrate/migrate.ts";
import type { Cli } from "../cli.ts";
import { runImport } from "../commands/migrate.ts";
import { checkSandbox } from "../doctor/checks.ts";
import { harmless } from "../output.ts";
import { chooseChannels } from "./channels.ts";
import { agrees, tell } from "./dialog.ts";
import { chooseModel } from "./model.ts";
import { pairOwners } from "./pairing.ts";
import { offerService } from "./service.ts";

/** Each step saves as it ends, and offers what is set already, so setup can be stopped and run again. */
export async function setUp(cli: Cli, app: App): Promise<void> {
  intro(`Setting up Limpet in ${cli.home.root}`);
  await offerImports(cli, app);
  await chooseModel(app);
  await chooseChannels(app);
  await pairOwners(cli, app);
  tell(app.settings, await checkSandbox(app));
  await cli.refreshGateway();
  await offerService(cli, app.settings);
  outro("Set up. `limpet setup` changes any of this, and `limpet doctor` checks it.");
}

async function offerImports(cli: Cli, { settings, models }: App): Promise<void> {
  for (const { rival, title, folder } of findHomes()) {
    const isNew = models.problem() !== undefined;
    if (!(await agrees(`Import from ${title} at ${folder}? You see the plan first.`, isNew))) continue;
    await runImport(cli, rival).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      log.warn(harmless(error.message));
    });
    settings.reload();
  }
}

export async function setUpModel(app: App): Promise<void> {
  intro("Limpet needs a model");
  await chooseModel(app);
  outro("`limpet setup` adds chat apps.");
}
