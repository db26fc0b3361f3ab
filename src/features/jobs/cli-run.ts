// `limpet cron run`, with a gateway or without one.

import type { Channel } from "../../../channels/contract.ts";
import { manifests } from "../../../channels/table.ts";
import { askGateway } from "../../app/control.ts";
import type { App, Cli } from "../../app/feature.ts";
import { AlreadyRunning, type Serving, serve, untilSignalled } from "../../app/serve.ts";
import { withDeadline } from "../../base/abort.ts";
import { UserError } from "../../base/errors.ts";
import { joined } from "../../base/messages.ts";
import { print, warn } from "../../console/output.ts";
import { passiveHost } from "../../gateway/channels.ts";
import { Sender } from "../../outbox/sender.ts";
import { syncHeartbeat } from "./heartbeat.ts";
import { say } from "./messages.ts";
import { openJobs } from "./open.ts";
import type { PastRun } from "./runs.ts";

const DELIVER_WITHIN_MS = 20_000;
/** The job's own deadline bounds the wait. */
const NO_TIME_LIMIT = 0;
const NO_FAILURE: PastRun["status"][] = ["ok", "silent", "unchanged", "incomplete", "skipped"];

export async function runJob(cli: Cli, name: string): Promise<void> {
  const app = cli.openApp();
  const { jobs, scheduler } = app.use(openJobs);
  let serving: Serving | undefined;
  try {
    syncHeartbeat(jobs);
    const id = jobs.runNow(name);
    serving = await serve(app, { chatOnly: true }).catch((error: unknown) => {
      if (!(error instanceof AlreadyRunning)) throw error;
      return undefined;
    });
    if (serving) await Promise.race([scheduler.ended(id).then(() => deliver(app)), untilSignalled(app)]);
    else await askGateway(cli.home, "awaitJobRun", id, NO_TIME_LIMIT);
    show(jobs.runs.get(id), serving !== undefined);
  } finally {
    await (serving?.stop() ?? app.close());
  }
}

/** Sends what is due without listening, so that no chat message is taken by a process that is about to end. */
export async function deliver(app: App): Promise<void> {
  const { settings, store } = app;
  const opened = new Map<string, Promise<Channel> | undefined>();
  const get = async (name: string): Promise<Channel | undefined> => {
    if (!opened.has(name) && settings.channelsOn.includes(name))
      opened.set(name, manifests[name]?.open(settings.config.channels[name] ?? {}, passiveHost(name, app)));
    return opened.get(name);
  };
  const overdue = (): Error => new Error("The rest waits for a gateway.");
  await withDeadline(new AbortController().signal, DELIVER_WITHIN_MS, overdue, async (signal) => {
    const sender = new Sender(app.outbox, { get }, signal);
    // A message to a person moves to their direct chat, and so is due a second time.
    for (let round = 0; round < 2; round++) await Promise.all(store.outbox.dueChats().map((chat) => sender.wake(chat)));
  });
}

function show(run: PastRun | undefined, isAlone: boolean): void {
  if (!run?.endedMs) throw new UserError(say.notEnded());
  if (run.report) print(run.report);
  for (const { to, status, error } of run.deliveries)
    if (status === "failed") warn(say.notDelivered({ to, cause: error ?? "" }));
    else if (status === "waiting" && isAlone && !to.startsWith("terminal:"))
      warn(joined([say.awaitsGateway({ to }), error], " "));
  if (!NO_FAILURE.includes(run.status))
    throw new UserError(joined([say.runEnded({ name: run.job, status: run.status }), run.problem], " "));
  if (run.problem) warn(run.problem);
  if (!run.report) print(say.nothingToSend({ name: run.job }));
}
