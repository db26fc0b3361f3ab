import { join } from "node:path";
import { isOwner } from "../access/policy.ts";
import { pause } from "../base/abort.ts";
import { UserError } from "../base/errors.ts";
import { tryLock } from "../base/lock.ts";
import { claimBot } from "../gateway/bots.ts";
import { chatCommands } from "../gateway/commands/index.ts";
import { Gateway } from "../gateway/gateway.ts";
import { RESTORED } from "../store/state.ts";
import { type ControlServer, listenForControl } from "./control-server.ts";
import { accountForCrash } from "./crash.ts";
import type { App } from "./feature.ts";
import { followFiles, keepHomeWhole } from "./follow.ts";
import { keepFootprintSmall } from "./footprint.ts";
import { say } from "./messages.ts";
import { statusOf } from "./status.ts";
import { tidyDaily } from "./tidy.ts";

/** SIGTERM must end the process within 2 s, whatever hangs. */
const GRACE_MS = 1500;

export interface Serving {
  gateway: Gateway;
  control: ControlServer;
  /** Closes the app too. */
  stop(): Promise<void>;
}

export class AlreadyRunning extends UserError {}

/**
 * Sets the app running. With `chatOnly` it serves the terminal, and leaves jobs and upkeep to a real gateway. It leaves
 * the channels too, unless it `opensChannels`.
 */
export async function serve(
  app: App,
  { chatOnly = false, opensChannels = !chatOnly }: { chatOnly?: boolean; opensChannels?: boolean } = {},
): Promise<Serving> {
  const { settings } = app;
  const unlock = tryLock(join(settings.home.root, "gateway.lock"));
  if (!unlock) throw new AlreadyRunning(say.alreadyRunning({ home: settings.home.root }));
  if (opensChannels) {
    requireOwners(app);
    // Tried here too, so that a bot in use stops the start instead of only its channel.
    for (const name of settings.channelsOn) claimBot(settings, name)();
  }

  keepFootprintSmall();
  const gateway = new Gateway(app, chatCommands, chatOnly);
  const features = app.extensions.all;
  const { signal } = gateway;
  accountForCrash(app, signal);
  keepHomeWhole(app, signal);
  const reloadSettings = followFiles(app, signal);
  const refresh = (): void => {
    reloadSettings();
    if (opensChannels) gateway.channels.follow();
    gateway.channels.publishMenu();
    gateway.resume();
    for (const each of features) each.refresh?.();
  };
  settings.onChange(() => setImmediate(refresh));
  const control = await listenForControl(settings.home, gateway, {
    ...Object.assign({}, ...features.map(({ controls }) => controls)),
    refresh,
    health: () => gateway.health.check(),
    status: () => statusOf(app, gateway),
  });

  refresh();
  await Promise.all(features.map((each) => each.start?.(gateway)));
  app.store.state.set(RESTORED, undefined);
  if (!chatOnly) gateway.health.watch();
  if (!chatOnly) tidyDaily(app, signal);

  async function stop(): Promise<void> {
    const timeUp = pause(GRACE_MS, new AbortController().signal);
    control.close();
    await Promise.race([
      Promise.allSettled([...features.map((each) => each.stop?.()), gateway.stop()]).then(app.close),
      timeUp,
    ]);
    unlock?.();
  }
  return { gateway, control, stop };
}

/** A bot with no owner answers nobody, which would look like a fault. */
function requireOwners({ settings, pairing }: App): void {
  const [ownerless] = settings.ownerless;
  if (!ownerless || pairing.open().some(isOwner)) return;
  const message = say.noOwners({ channel: ownerless });
  throw settings.mistake({ path: ["channels", ownerless, "owners"], message });
}

/** Resolves at SIGTERM, SIGINT or SIGHUP. Until then, an error that nothing handles is logged. */
export function untilSignalled({ log }: App): Promise<void> {
  process.on("unhandledRejection", (err) => log.error({ err }, "Unhandled failure"));
  process.on("uncaughtExceptionMonitor", (err) => log.fatal({ err }, "Crashed"));
  return new Promise((resolve) => {
    for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => resolve());
  });
}
