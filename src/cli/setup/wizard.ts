import { intro, outro } from "@clack/prompts";
import type { App, Cli } from "../../app/feature.ts";
import { choose, tell } from "../../console/dialog.ts";
import { speak, worded } from "../../console/output.ts";
import { checksOf } from "../doctor/checks.ts";
import { say } from "../messages.ts";
import { chooseChannels } from "./channels.ts";
import { chooseLanguage, chooseZone } from "./locale.ts";
import { chooseModel } from "./model.ts";
import { pairOwners } from "./pairing.ts";
import { offerService } from "./service.ts";
import { voiceOffer } from "./voice.ts";

/** Each step saves as it ends, and offers what is set already, so setup can be stopped and run again. */
export async function setUp(cli: Cli, app: App): Promise<void> {
  speak(app.settings.config.language);
  intro(worded(say.setupIntro({ root: cli.home.root })));
  await chooseLanguage(app);
  for (const each of app.extensions.all) await each.setUp?.(cli);
  await chooseZone(app);
  await chooseModel(app);
  for (const each of app.extensions.all) await each.afterModelSetup?.();
  await chooseChannels(app);
  await pairOwners(cli, app);
  await offerExtras(app);
  tell(app.settings, (await checksOf(app).sandbox?.()) ?? []);
  await cli.refreshGateway();
  await offerService(cli, app.settings);
  outro(worded(say.setupOutro()));
}

async function offerExtras({ extensions, settings }: App): Promise<void> {
  const accounts = [...extensions.all.flatMap(({ account }) => account ?? []), voiceOffer(settings)];
  for (;;) {
    const labels = accounts.map(({ title, isSetUp }, at) => [
      `#${at}`,
      isSetUp?.() ? say.channelIsSetUp({ title }) : title,
    ]);
    const chosen = await choose<string>(say.askExtra(), { none: say.goOn(), ...Object.fromEntries(labels) });
    if (chosen === "none") return;
    await accounts[Number(chosen.slice(1))]?.connect();
  }
}

export async function setUpModel(app: App): Promise<void> {
  speak(app.settings.config.language);
  intro(worded(say.modelIntro()));
  await chooseModel(app);
  outro(worded(say.modelOutro()));
}
