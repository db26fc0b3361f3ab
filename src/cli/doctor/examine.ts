import type { Finding } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import { askGateway } from "../../app/control.ts";
import type { App, Cli } from "../../app/feature.ts";
import type { Status } from "../../app/status.ts";
import { ConfigError } from "../../base/errors.ts";
import { completeHome } from "../../config/home.ts";
import { Settings } from "../../config/settings.ts";
import { allOk, attempt, maskFindings } from "../../console/findings.ts";
import type { Trouble } from "../../gateway/core.ts";
import { say } from "../messages.ts";
import { checkChannel, checkModel, checkOtherModels, checksOf, watchRoutes } from "./checks.ts";
import { checkDatabase, checkSecrets } from "./home.ts";
import { checkRoom } from "./room.ts";

type Report = (area: string, findings: Finding[]) => void;

/** Reports on each part of a home, in a fixed order. */
export async function examine(cli: Cli, live: boolean, report: Report): Promise<void> {
  const { home } = cli;
  completeHome(home);
  const settings = loadSettings(cli, report);
  report("secrets", checkSecrets(home, settings));
  const database = checkDatabase(home);
  report("database", [
    database.ok ? database : { ...database, fix: say.fixDatabase({ fix: database.fix ?? "", again: say.thenAgain() }) },
  ]);
  if (database.ok) report("room", checkRoom(home));
  if (!settings || !database.ok) return;

  const masked: Report = (area, findings) => report(area, maskFindings(findings, settings.secrets));
  const app = cli.openApp(settings);
  await examineApp(cli, app, live, masked).finally(app.close);
}

function loadSettings({ home, rules }: Cli, report: Report): Settings | undefined {
  try {
    const settings = new Settings(home, rules);
    report("settings", [
      { ok: true, text: say.settingsLoad({ file: home.config }), fix: settings.warnings.join("\n") || undefined },
    ]);
    return settings;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    report("settings", [{ ok: false, text: error.text, fix: say.fixSettings({ again: say.thenAgain() }) }]);
    return undefined;
  }
}

async function examineApp(cli: Cli, app: App, live: boolean, report: Report): Promise<void> {
  let gateway: Status | undefined;
  const gatewayFindings = await attempt(say.restartIt(), async () => {
    gateway = await askGateway<Status>(app.settings.home, "status");
    if (gateway?.chatOnly) return [{ ok: true, text: say.terminalOnly(), fix: say.needsGateway() }];
    if (!gateway) return [{ ok: true, text: say.notRunning(), fix: say.howToRun() }];
    const troubles = (await askGateway<Trouble[]>(app.settings.home, "health")) ?? [];
    return [
      { ok: true, text: say.runningAs({ pid: gateway.pid ?? "" }) },
      ...troubles.map(({ text }) => ({ ok: false, text, fix: say.fixAndRestart() })),
    ];
  });
  report("gateway", gatewayFindings);

  const routesTaken = watchRoutes();
  const model = checkModel(app);
  const underWay: [string, Promise<Finding[]>][] = [
    ["model", model],
    ["model", checkOtherModels(app)],
    ...Object.keys(manifests).map((name): [string, Promise<Finding[]>] => [name, checkChannel(app, name, gateway)]),
    ...Object.entries(checksOf(app)).map(([area, check]): [string, Promise<Finding[]>] => [area, check()]),
  ];
  for (const [area, findings] of underWay) report(area, await findings);
  if (app.settings.channelsOn.length === 0)
    report("channels", [{ ok: true, text: say.noChatApp(), fix: say.setupAddsOne() }]);
  report("proxy", routesTaken());

  if (!live) return;
  if (!allOk(await model)) return report("live", [{ ok: false, text: say.noTaskTried(), fix: say.modelFirst() }]);
  for await (const finding of (await import("./live.ts")).tryModel(cli, app)) report("live", [finding]);
}
