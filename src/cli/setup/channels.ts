import { log } from "@clack/prompts";
import { renderUnicodeCompact } from "uqr";
import type { Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { App } from "../../app/feature.ts";
import { choose, enter, tell } from "../../console/dialog.ts";
import { harmless } from "../../console/output.ts";
import { checkCredentials } from "../doctor/checks.ts";
import { say } from "../messages.ts";
import { credentialsOf, saveChannel } from "./save.ts";

export async function chooseChannels(app: App): Promise<void> {
  const { settings } = app;
  // They may come from this shell alone.
  for (const name of settings.channelsOn) saveChannel(settings, name, credentialsOf(settings, name));
  for (;;) {
    const on = settings.channelsOn;
    const apps = Object.fromEntries(
      Object.entries(manifests).map(([name, { title }]) => [
        name,
        on.includes(name) ? say.channelIsSetUp({ title }) : title,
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
async function scanForChannel({ settings }: App, name: string): Promise<boolean> {
  const { title, scan } = manifests[name] as Manifest;
  if (!scan) return false;
  const ways = { scan: say.byScanning({ title }), type: say.byTyping() };
  if ((await choose(say.askHowToConnect({ title }), ways)) === "type") return false;
  const show = (url: string) => log.message(harmless(say.scanOrOpen({ code: renderUnicodeCompact(url), url })));
  const scanned = await scan(settings.config.channels[name] ?? {}, show, new AbortController().signal).catch(
    ({ message }: Error) => void log.error(harmless(message)),
  );
  if (!scanned) return false;
  saveChannel(settings, name, scanned.credentials);
  settings.change(Object.entries(scanned.settings ?? {}).map(([key, value]) => [["channels", name, key], value]));
  return true;
}

async function setUpChannel(app: App, name: string): Promise<void> {
  const { title, setupSteps, credentials } = manifests[name] as Manifest;
  const isScanned = await scanForChannel(app, name);
  if (!isScanned) log.info(setupSteps.map((step, at) => `${at + 1}. ${step}`).join("\n"));
  const values = credentialsOf(app.settings, name);
  for (let next = isScanned ? "check" : "enter"; next !== "save"; ) {
    if (next === "skip") return;
    if (next === "enter")
      for (const { key, label, secret } of credentials)
        values[key] = await enter(label, { secret, current: values[key] });
    log.step(harmless(say.checkingChannel({ title })));
    next = tell(app.settings, await checkCredentials(app, name, values))
      ? "save"
      : await choose(say.whatNow(), {
          enter: say.typeAgain(),
          check: say.checkAgain(),
          save: say.saveAnyway(),
          skip: say.leaveChannel({ title }),
        });
  }
  saveChannel(app.settings, name, values);
}
