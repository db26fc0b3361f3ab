import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { styleText } from "node:util";
import { log } from "@clack/prompts";
import { manifests } from "../../../channels/table.ts";
import { CODE_LIFE_MS } from "../../access/pairing.ts";
import { askGateway } from "../../app/control.ts";
import type { App, Cli } from "../../app/feature.ts";
import { AlreadyRunning, type Serving, serve } from "../../app/serve.ts";
import type { Status } from "../../app/status.ts";
import { pause } from "../../base/abort.ts";
import { asDuration } from "../../base/messages.ts";
import { Settings } from "../../config/settings.ts";
import { agrees } from "../../console/dialog.ts";
import { harmless, worded } from "../../console/output.ts";
import { say } from "../messages.ts";

const LOOK_EVERY_MS = 200;
const WELCOME_WITHIN_MS = 5000;

export const titleOf = (name: string): string =>
  worded(say.titled({ id: name, title: manifests[name]?.title ?? name }));

export async function offerPairing(cli: Cli, app: App): Promise<void> {
  const titles = app.settings.ownerless.map(titleOf).join(", ");
  if (await agrees(say.askPair({ titles }))) await pairOwners(cli, app);
}

/** Waits for a code on each channel that has no owner. The running gateway hears it, or else one that runs meanwhile. */
export async function pairOwners(cli: Cli, app: App): Promise<void> {
  // All at once, since a gateway starts without owners only while a code is open.
  const waiting = app.settings.ownerless.map((name) => ({ name, code: app.pairing.invite("owner").code }));
  if (waiting.length === 0) return;
  const serving = await listen(cli);
  try {
    for (const { name, code } of waiting) await awaitOwner(app, name, code);
  } finally {
    await serving?.stop();
  }
}

async function listen(cli: Cli): Promise<Serving | undefined> {
  const app = cli.openApp(new Settings(cli.home, cli.rules));
  try {
    // It stops within moments, which would cut off a job that had begun.
    return await serve(app, { chatOnly: true, opensChannels: true });
  } catch (error) {
    await app.close();
    if (!(error instanceof AlreadyRunning)) throw error;
    await cli.refreshGateway();
    return undefined;
  }
}

async function awaitOwner(app: App, name: string, code: string): Promise<void> {
  log.info(worded(say.sendCode({ code: styleText("bold", code), title: titleOf(name) })));
  const skipped = new AbortController();
  const keys = createInterface({ input: process.stdin, terminal: true }).once("close", () => skipped.abort());
  const problem = await watch(app, name, code, skipped.signal).finally(() => keys.close());

  const [owner] = app.settings.config.channels[name]?.owners ?? [];
  if (!owner) {
    const later = say.codeStillWorks({ time: asDuration(CODE_LIFE_MS) });
    return log.warn(harmless(say.notPaired({ problem: problem ?? later })));
  }
  log.success(harmless(say.paired({ name, owner })));
  const untilMs = Date.now() + WELCOME_WITHIN_MS;
  const isUnsent = (): boolean => app.store.outbox.dueChats().some(({ channel }) => channel === name);
  while (isUnsent() && Date.now() < untilMs) await sleep(LOOK_EVERY_MS);
}

/** Resolves when the channel has an owner or `signal` aborts, or to why the code cannot arrive. */
async function watch({ settings, pairing }: App, name: string, code: string, signal: AbortSignal) {
  for (; !signal.aborted; await pause(LOOK_EVERY_MS, signal)) {
    const isOpen = pairing.open().some((invitation) => invitation.code === code);
    settings.reload();
    if (!settings.ownerless.includes(name)) break;
    if (!isOpen) return say.codeExpired();
    const status = await askGateway<Status>(settings.home, "status");
    const channel = status?.channels.find((each) => each.name === name);
    if (!channel) return say.servesNoChannels();
    if (channel.state === "failed") return channel.problem;
  }
  return undefined;
}
