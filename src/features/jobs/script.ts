// A job's script, which the hooks and the log see as a call of the terminal tool.

import { Reach } from "../../access/reach.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { sha256 } from "../../base/files.ts";
import { dayOf } from "../../base/time.ts";
import type { CallOutcome } from "../../store/entries.ts";
import type { Origin } from "../../store/origin.ts";
import { sourcesOf } from "../shell/output.ts";
import type { ExecResult } from "../shell/sandbox.ts";
import type { JobContext } from "./job.ts";
import { say } from "./messages.ts";

const TOOL = "terminal";
const CALL_ID = "script";

interface Order {
  job: string;
  origin: Origin;
  secrets: string[];
  /** What an owner wrote or approved, whose hosts are thereby named. */
  typed: string;
  signal: AbortSignal;
  timeoutMs: number;
}

/** The log gets the command and how it ended. Its output is in the run's report, or was not worth one. */
export async function runScript(
  app: JobContext,
  command: string,
  order: Order,
): Promise<ExecResult & { outside: boolean }> {
  const { store, extensions, sandbox, settings, clock } = app;
  const { job, origin, signal } = order;
  const asker = { person: origin.person, role: origin.role, channel: origin.channel, chat: origin.chat, job };
  const sessionId = sha256(`${job} ${origin.audience} ${dayOf(clock.now(), "UTC")}`).slice(0, 12);
  const event = { sessionId, ...asker, tool: TOOL, arguments: { command } };
  store.db.withoutSync(() => {
    if (!store.sessions.get(sessionId)) store.sessions.create("script", origin, sessionId, clock.now());
    const call = { id: CALL_ID, name: TOOL, arguments: JSON.stringify({ command: settings.secrets.mask(command) }) };
    store.sessions.append(sessionId, { type: "assistant", text: "", calls: [call], asker }, clock.now());
  });
  const startedMs = performance.now();
  const end = (outcome: CallOutcome, result: string): void => {
    const [failed, durationMs] = [outcome !== "ok", Math.round(performance.now() - startedMs)];
    void extensions.fireHook("after_tool_call", { ...event, outcome, result, failed, durationMs });
    const entry = { type: "result", callId: CALL_ID, name: TOOL, text: "", outcome } as const;
    store.db.withoutSync(() => store.sessions.append(sessionId, entry, clock.now()));
  };

  const blocked = await extensions.fireHook("before_tool_call", event);
  if (blocked !== undefined) {
    end("blocked", String(blocked));
    throw new UserError(say.scriptBlocked({ reason: blocked }));
  }
  // The session is shared by the day's runs, so it keeps only the record of hosts.
  const reach = Reach.apart(settings, origin, (host) => store.sessions.noteReached(sessionId, host));
  reach.noteTyped(order.typed);
  const result = await sandbox.exec(command, { ...order, reach, audience: origin.audience }).catch((error: unknown) => {
    end(signal.aborted ? "stopped" : "failed", messageOf(error));
    throw error;
  });
  end(result.exitCode === 0 ? "ok" : "failed", result.output);
  for (const source of sourcesOf(store.sessions, command, result.output)) reach.noteRead(source);
  return { ...result, outside: reach.hasReadOutside() };
}
