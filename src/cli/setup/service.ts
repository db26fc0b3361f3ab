import type { Finding } from "../../../channels/contract.ts";
import { askGateway } from "../../app/control.ts";
import type { Cli } from "../../app/feature.ts";
import { UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { agrees, tell } from "../../console/dialog.ts";
import { say } from "../messages.ts";
import { Service } from "../service/service.ts";

export async function installService(cli: Cli, settings: Settings): Promise<Finding> {
  try {
    const service = new Service(cli.profile);
    const warnings = await service.install(settings);
    return {
      ok: true,
      text: say.serviceFileInstalled({ file: service.manager.file }),
      fix: warnings.length > 0 ? joined(warnings) : undefined,
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ok: false, text: error.text, fix: say.fixAndInstall() };
  }
}

export async function offerService(cli: Cli, settings: Settings): Promise<void> {
  if (await askGateway(cli.home, "status")) return;
  if (await agrees(say.askService(), settings.channelsOn.length > 0))
    tell(settings, [await installService(cli, settings)]);
}
