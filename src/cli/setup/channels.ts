import { log } from "@clack/prompts";
import { renderUnicodeCompact } from "uqr";
import type { Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { App } from "../../app/feature.ts";
import { textOf } from "../../base/errors.ts";
import { agrees, choose, enter, tell } from "../../console/dialog.ts";
import { say as common } from "../../console/messages.ts";
import { harmless, worded } from "../../console/output.ts";
import { passiveHost } from "../../gateway/channels.ts";
import { checkCredentials } from "../doctor/checks.ts";
import { say } from "../messages.ts";
import { titleOf } from "./pairing.ts";
import { credentialsOf, saveChannel } from "./save.ts";

export async function chooseChannels(app: App): Promise<void> {
  const { settings } = app;
  // They may come from this shell alone.
  for (const name of settings.channelsOn) saveChannel(settings, name, credentialsOf(settings, name));
  for (;;) {
    const on = settings.channelsOn;
    const apps = Object.fromEntries(
      Object.keys(manifests).map((name) => [
        name,
        on.includes(name) ? say.channelIsSetUp({ title: titleOf(name) }) : titleOf(name),
      ]),
    );
    const name = await (on.length > 0
      ? choose<string>(say.askAnotherChannel(), { none: say.goOn(), ...apps })
      : choose<string>(say.askChannel(), { ...apps, none: say.onlyTerminal() }));
    if (name === "none") return;
    await setUpChannel(app, name);
  }
}

/** Returns whether it saved credentials. They are saved at once, since they cannot be had again. */
async function scanForChannel(app: App, name: string): Promise<boolean> {
  const { settings } = app;
  const title = titleOf(name);
  const { scan, isScanOnly } = manifests[name] as Manifest;
  if (!scan) return false;
  const ways = { scan: say.byScanning({ title }), type: say.byTyping() };
  const isWanted = isScanOnly
    ? await agrees(say.askShowCode())
    : (await choose(say.askHowToConnect({ title }), ways)) === "scan";
  if (!isWanted) return false;
  function show(url: string): void {
    const code = renderUnicodeCompact(url);
    log.message(harmless(isScanOnly ? say.scanWith({ code, title }) : say.scanOrOpen({ code, url })));
  }
  const own = settings.config.channels[name];
  const scanning = { ...passiveHost(name, app), show, enter, choose };
  const scanned = await scan(own ?? {}, scanning, new AbortController().signal).catch(
    (error: unknown) => void log.error(harmless(textOf(error))),
  );
  if (!scanned) return false;
  const { credentials, owner } = scanned;
  settings.change(Object.entries(scanned.settings ?? {}).map(([key, value]) => [["channels", name, key], value]));
  if (owner && !own?.owners.includes(owner)) settings.append(["channels", name, "owners"], owner);
  saveChannel(settings, name, credentials);
  if (owner) log.success(harmless(say.paired({ name, owner })));
  return true;
}

async function setUpChannel(app: App, name: string): Promise<void> {
  const title = titleOf(name);
  const { setupSteps, credentials, isScanOnly } = manifests[name] as Manifest;
  const showSteps = () => log.info(setupSteps.map((step, at) => `${at + 1}. ${worded(step)}`).join("\n"));
  if (isScanOnly) showSteps();
  const isScanned = await scanForChannel(app, name);
  if (isScanOnly) return void (isScanned && tell(app.settings, await checkCredentials(app, name)));
  if (!isScanned) showSteps();
  const values = credentialsOf(app.settings, name);
  for (let next = isScanned ? "check" : "enter"; next !== "save"; ) {
    if (next === "skip") return;
    if (next === "enter")
      for (const { key, label, secret } of credentials)
        values[key] = await enter(label, { secret, current: values[key] });
    log.step(harmless(say.checkingChannel({ title })));
    next = tell(app.settings, await checkCredentials(app, name, values))
      ? "save"
      : await choose(common.whatNow(), {
          enter: common.typeAgain(),
          check: say.checkAgain(),
          save: common.saveAnyway(),
          skip: say.leaveChannel({ title }),
        });
  }
  saveChannel(app.settings, name, values);
}
