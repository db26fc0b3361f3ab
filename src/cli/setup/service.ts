import type { Finding } from "../../../channels/contract.ts";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { agrees, tell } from "../../console/dialog.ts";
import { Service } from "../service/service.ts";

export async function installService(cli: Cli, settings: Settings): Promise<Finding> {
  try {
    const service = new Service(cli.profile);
    const warnings = await service.install(settings);
    return { ok: true, text: `Installed ${service.manager.file}.`, fix: warnings.join("\n") || undefined };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ok: false, text: error.message, fix: "Mend that, then run `limpet service install`." };
  }
}

export async function offerService(cli: Cli, settings: Settings): Promise<void> {
  if (await askGateway(cli.home, "status")) return;
  const question = "Keep Limpet running in the background, as a service?";
  if (await agrees(question, settings.channelsOn.length > 0)) tell(settings, [await installService(cli, settings)]);
}
