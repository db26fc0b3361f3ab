// A crash leaves no record of the requests that it cut off, so the next start reads them from the logs.
import { Conversation } from "../agent/conversation.ts";
import { isStorageFailure } from "../store/database.ts";
import type { App } from "./feature.ts";

/** When the gateway started. A clean stop removes it, since each request that it aborts counts itself. */
const RUNNING_SINCE = "gateway.runningSince";

/** Counts what the last gateway was asking if it crashed, and marks this one as running until `shutdown`. */
export function accountForCrash(app: App, shutdown: AbortSignal): void {
  const { db, state } = app.store;
  const turnOver = (mark: string | undefined, crashedSince?: string): void => {
    try {
      db.withoutSync(() => state.set(RUNNING_SINCE, mark));
      if (crashedSince) countCutOff(app, Number(crashedSince));
    } catch (error) {
      if (!isStorageFailure(error)) throw error;
      app.log.warn({ err: error }, "Could not keep count of requests that a crash cuts off");
    }
  };
  turnOver(String(Date.now()), state.get(RUNNING_SINCE));
  shutdown.addEventListener("abort", () => turnOver(undefined));
}

function countCutOff({ store, models, agent }: App, sinceMs: number): void {
  for (const { id, origin, job } of store.sessions.leftRunning(sinceMs)) {
    const conversation = new Conversation(store.sessions, id);
    if (!conversation.prefix || !conversation.awaitsReply()) continue;
    const { model } = conversation.prefix;
    agent.budget.record({ origin, job }, model, models.estimateUnanswered(model, conversation.tokens()));
  }
}
