import { EventEmitter } from "node:events";
import { idProblems } from "../access/ids.ts";
import { Pairing } from "../access/pairing.ts";
import { People } from "../access/people.ts";
import { Agent } from "../agent/agent.ts";
import { Extensions } from "../agent/extensions.ts";
import type { Rules } from "../config/load.ts";
import { type LogEcho, openLog } from "../config/log.ts";
import { coreSettings } from "../config/schema/index.ts";
import { mapping } from "../config/schema/values.ts";
import type { Settings } from "../config/settings.ts";
import { modelProblems } from "../models/check.ts";
import { Models } from "../models/models.ts";
import { Outbox } from "../outbox/outbox.ts";
import { openStore } from "../store/store.ts";
import type { App, Feature, OpenFeature } from "./feature.ts";

export function rulesOf(features: Feature[]): Rules {
  const shape = Object.assign({}, coreSettings, ...features.map(({ settings }) => settings));
  // `Config` is put together from the same shapes, by each feature's declaration.
  return {
    schema: mapping(shape) as unknown as Rules["schema"],
    checks: [modelProblems, idProblems],
    cautions: features.flatMap(({ cautions }) => cautions ?? []),
  };
}

/** Builds the core and opens the features. It starts nothing: a command uses it as it is, and `serve` sets it running. */
export function openApp(settings: Settings, features: Feature[], echo?: LogEcho): App {
  const log = openLog(settings, echo);
  const store = openStore(settings.home);
  const people = new People(settings, store.state);
  const outbox = new Outbox(settings, store, people, log);
  const extensions = new Extensions<OpenFeature>();
  const services = { settings, log, store, people, outbox, extensions, models: new Models(settings, log, store.state) };
  const opened = new Map<Feature["open"], OpenFeature>();
  const app: App = {
    ...services,
    agent: new Agent(services),
    pairing: new Pairing(settings, store.state),
    events: new EventEmitter(),
    use<Opened extends OpenFeature>(open: (app: App) => Opened): Opened {
      if (!features.some((feature) => feature.open === open)) throw new Error(`No feature has ${open.name}.`);
      if (!opened.has(open)) opened.set(open, open(app));
      return opened.get(open) as Opened;
    },
    async close() {
      await Promise.allSettled(extensions.all.map((each) => each.close?.()));
      store.db.close();
    },
  };
  extensions.all.push(...features.flatMap(({ open }) => (open ? app.use(open) : [])));
  return app;
}
