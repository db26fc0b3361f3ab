import { join } from "node:path";
import { pause } from "../base/abort.ts";
import { messageOf, UserError } from "../base/errors.ts";
import { closed, listenForDashboard } from "../dashboard/listen.ts";
import { cronCommand } from "../features/jobs/chat.ts";
import { Learning } from "../features/learning/learning.ts";
import { memoryCommand } from "../features/memory/chat.ts";
import { skillCommands, skillShortcuts } from "../features/skills/chat.ts";
import { claimBot } from "../gateway/bots.ts";
import { Gateway } from "../gateway/gateway.ts";
import { tryLock } from "../store/lock.ts";
import type { App } from "./app.ts";
import { type ControlServer, listenForControl } from "./control-server.ts";
import { followFiles } from "./follow.ts";
import { keepFootprintSmall } from "./footprint.ts";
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

/** Sets the app running. With `chatOnly` it serves the terminal, and leaves channels and jobs to a real gateway. */
export async function serve(app: App, { chatOnly = false } = {}): Promise<Serving> {
  const { settings, log, scheduler } = app;
  const unlock = tryLock(join(settings.home.root, "gateway.lock"));
  if (!unlock)
    throw new AlreadyRunning(
      `Limpet is already running on ${settings.home.root}. \`limpet chat\` joins it, and \`limpet status\` shows it.`,
    );
  if (!chatOnly) {
    requireOwners(app);
    // Tried here too, so that a bot in use stops the start instead of only its channel.
    for (const name of settings.channelsOn) claimBot(settings, name)();
  }

  keepFootprintSmall();
  const gateway = new Gateway({
    ...app,
    fireHook: app.hooks.fire,
    commands: [
      memoryCommand(app.memory, app.store.journey),
      cronCommand(app.jobs, app.jobRequests),
      ...skillCommands(app.skills),
    ],
    shortcuts: skillShortcuts(app.skills),
    recall: (said, run) => app.recall.notes(run.sessionId, said, run.signal),
  });
  const { signal } = gateway;
  const reloadSettings = followFiles(app, signal);
  const refresh = (): void => {
    reloadSettings();
    if (!chatOnly) gateway.channels.follow();
    gateway.channels.publishMenu();
    gateway.resume();
    scheduler.poke();
  };
  settings.onChange(() => setImmediate(refresh));
  const dashboard = chatOnly
    ? closed("Only a terminal's chat is running, which serves no dashboard. End it, and run `limpet gateway`.")
    : await listenForDashboard({ ...app, gateway });
  const control = await listenForControl(settings.home, gateway, {
    refresh,
    dashboard,
    status: () => statusOf(app, gateway),
    awaitJobRun: (id: number) => scheduler.ended(id),
  });

  refresh();
  app.mcp.start();
  scheduler.start({ onRequestOnly: chatOnly });
  keepMemoryCurrent(app, signal);
  const learning = learnFromChats(app, gateway);
  if (!chatOnly) void learning.run();
  if (!chatOnly) tidyDaily(app, signal);
  app.sandbox.check(signal, { triesRemote: false }).then(
    (findings) => {
      // A probe that the shutdown cut short says nothing.
      if (signal.aborted) return;
      for (const { ok, text, fix = "" } of findings) if (!ok) log.warn(`${text}. ${fix}`);
    },
    (error: unknown) => signal.aborted || log.warn(messageOf(error)),
  );

  async function stop(): Promise<void> {
    const timeUp = pause(GRACE_MS, new AbortController().signal);
    control.close();
    await Promise.race([Promise.allSettled([scheduler.stop(), gateway.stop()]).then(app.close), timeUp]);
    unlock?.();
  }
  return { gateway, control, stop };
}

function keepMemoryCurrent({ events, memory, search, takeIn, log }: App, signal: AbortSignal): void {
  const report = (err: unknown): unknown => signal.aborted || log.error({ err }, "Could not index the history");
  search.indexer
    .catchUp(signal)
    .then(() => memory.noticeEdits())
    .catch(report);
  events.on("turnEnded", ({ outcome: { sessionId, end, text }, said }) => {
    if (end === "answered") takeIn({ sessionId, said, answer: text }, signal).catch(report);
  });
}

function learnFromChats(app: App, { signal, sender }: Gateway): Learning {
  const skillsInJobs = (): string[] => app.jobs.table.list().flatMap(({ spec }) => spec.skills);
  const learning = new Learning({ ...app, notifyOwner: app.outbox.notifyOwner, skillsInJobs, signal });
  app.events.on("turnEnded", (turn) => learning.turnEnded(turn, () => sender.wake(turn.origin)));
  app.events.on("sessionEnded", (sessionId) => learning.sessionEnded(sessionId));
  return learning;
}

/** A bot with no owner answers nobody, which would look like a fault. */
function requireOwners({ settings, pairing }: App): void {
  const [ownerless] = settings.ownerless;
  if (!ownerless || pairing.open().some(({ role }) => role === "owner")) return;
  const message = `is empty, so the ${ownerless} bot would answer nobody. Run \`limpet pair\`, start Limpet again and send the code to the bot. Or add your id: limpet config set channels.${ownerless}.owners "[YOUR_ID]"`;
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
