import { asCalled } from "../../agent/calls.ts";
import type { Asker, CallOutcome, Logged } from "../../store/entries.ts";
import type { Session } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";
import type { ToolCall } from "../../store/transcript.ts";

export interface Attempt extends Asker {
  time: Date;
  sessionId: string;
  tool: string;
  arguments: unknown;
  outcome: CallOutcome | "running";
}

type Row = { id: number; sessionId: string };

const PAGE = 500;
const WITH_ATTEMPTS = `SELECT id, sessionId FROM log WHERE id > ? AND atMs >= ? AND atMs < ? AND (type = 'attached'
  OR type = 'assistant' AND (partId IS NOT NULL OR json_array_length(body, '$.calls') > 0)) ORDER BY id LIMIT ${PAGE}`;

/** Every attempt that the log holds from `sinceMs` to before `untilMs`, in the order in which they were made. */
export function* attemptsIn(store: Store, sinceMs: number, untilMs: number): Generator<Attempt> {
  const pageAfter = (id = 0): Row[] => store.db.all(WITH_ATTEMPTS, id, sinceMs, untilMs);
  for (let page = pageAfter(); page.length > 0; page = pageAfter(page.at(-1)?.id))
    for (const row of page) yield* attemptsAt(store, row);
}

function attemptsAt(store: Store, { id, sessionId }: Row): Attempt[] {
  const session = store.sessions.get(sessionId);
  const nextStep =
    "SELECT id FROM log WHERE sessionId = ? AND id > ? AND type IN ('user', 'assistant') ORDER BY id LIMIT 1";
  const nextId = store.db.get<Row>(nextStep, sessionId, id)?.id;
  const [entry, ...after] = store.sessions.entries(sessionId, id, nextId);
  if (!session || (entry?.type !== "assistant" && entry?.type !== "attached")) return [];
  // Entries of format 5 and before name nobody, so they count as the session's first speaker's.
  const { person, role, channel, chat, job }: Asker = entry.asker ?? session.origin;
  const common = { time: new Date(entry.atMs), sessionId, person, role, channel, chat, job };
  if (entry.type === "attached")
    return [{ ...common, tool: entry.tool, arguments: { files: [entry.path] }, outcome: entry.outcome }];
  const isOpen = nextId === undefined && isUnderWay(store, session, job);
  return entry.calls.map((call) => ({
    ...common,
    ...asCalled(call),
    outcome: outcomeOf(call, after) ?? (isOpen ? "running" : "stopped"),
  }));
}

function isUnderWay({ db }: Store, { id, kind, endedMs }: Session, job: string | undefined): boolean {
  if (kind === "chat") return !!db.get("SELECT 1 FROM inbox WHERE content IS NOT NULL AND sessionId = ?", id);
  if (job) return endedMs === null && !!db.get("SELECT 1 FROM job_runs WHERE endedMs IS NULL AND job = ?", job);
  return endedMs === null;
}

function outcomeOf({ id }: ToolCall, entries: Logged[]): CallOutcome | undefined {
  const result = entries.find((entry) => entry.type === "result" && entry.callId === id);
  return result?.type === "result" ? (result.outcome ?? (result.failed ? "failed" : "ok")) : undefined;
}
