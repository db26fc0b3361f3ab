import { log } from "@clack/prompts";
import type { Manifest } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import type { App } from "../../app/feature.ts";
import { choose, enter, tell } from "../../console/dialog.ts";
import { checkCredentials } from "../doctor/checks.ts";
import { credentialsOf, saveChannel } from "./save.ts";

export async function chooseChannels(app: App): Promise<void> {
  const { settings } = app;
  // They may come from this shell alone.
  for (const name of settings.channelsOn) saveChannel(settings, name, credentialsOf(settings, name));
  for (;;) {
    const on = settings.channelsOn;
    const apps = Object.fromEntries(
      Object.entries(manifests).map(([name, { title }]) => [name, on.includes(name) ? `${title} (set up)` : title]),
    );
    const name = await (on.length > 0
      ? choose<string>("Add or change a chat app?", { none: "No, go on", ...apps })
      : choose<string>("Where do you want to talk to Limpet?", { ...apps, none: "Only in this terminal for now" }));
    if (name === "none") return;
    await setUpChannel(app, name);
  }
}

async function setUpChannel(app: App, name: string): Promise<void> {
  const { title, setupSteps, credentials } = manifests[name] as Manifest;
  log.info(setupSteps.map((step, at) => `${at + 1}. ${step}`).join("\n"));
  const values = credentialsOf(app.settings, name);
  for (let next = "enter"; next !== "save"; ) {
    if (next === "skip") return;
    if (next === "enter")
      for (const { key, label, secret } of credentials)
        values[key] = await enter(label, { secret, current: values[key] });
    log.step(`Checking with ${title}…`);
    next = tell(app.settings, await checkCredentials(app, name, values))
      ? "save"
      : await choose("What now?", {
          enter: "Type it again",
          check: "Check again",
          save: "Save it as it is",
          skip: `Leave ${title} as it was`,
        });
  }
  saveChannel(app.settings, name, values);
}
