import { intro, outro } from "@clack/prompts";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import { checkSandbox } from "../doctor/checks.ts";
import { chooseChannels } from "./channels.ts";
import { tell } from "./dialog.ts";
import { chooseModel } from "./model.ts";
import { pairOwners } from "./pairing.ts";
import { offerService } from "./service.ts";

/** Each step saves as it ends, and offers what is set already, so setup can be stopped and run again. */
export async function setUp(cli: Cli, app: App): Promise<void> {
  intro(`Setting up Limpet in ${cli.home.root}`);
  await chooseModel(app);
  await chooseChannels(app);
  await pairOwners(cli, app);
  tell(app.settings, await checkSandbox(app));
  await cli.refreshGateway();
  await offerService(cli, app.settings);
  outro("Set up. `limpet setup` changes any of this, and `limpet doctor` checks it.");
}

export async function setUpModel(app: App): Promise<void> {
  intro("Limpet needs a model");
  await chooseModel(app);
  outro("`limpet setup` adds chat apps.");
}
