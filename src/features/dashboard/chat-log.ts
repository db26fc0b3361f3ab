// What the dashboard's chat takes from the sessions' logs: what the owner said, the tools called, and what was undone.

import type { Address } from "../../../channels/address.ts";
import { detailOf } from "../../agent/calls.ts";
import type { Database } from "../../store/database.ts";
import type { CallOutcome } from "../../store/entries.ts";
import type { ToolCall } from "../../store/transcript.ts";

export type LoggedItem = { id: string; atMs: number } & (
  | { kind: "said"; text: string; isWaiting?: boolean }
  /** It has no outcome while it runs, or if its turn ended first. */
  | { kind: "call"; text: string; outcome: CallOutcome | null }
);

export type Stretch = Address & { fromMs: number; untilMs: number };

/** A session may have begun elsewhere, so only its entries since its first message from here count. */
const OWN_ENTRIES = `
  (SELECT sessionId, min(receivedMs) AS sinceMs FROM inbox WHERE channel = :channel AND chat = :chat GROUP BY 1) own
  CROSS JOIN sessions ON sessions.id = own.sessionId AND updatedMs >= :fromMs
  CROSS JOIN log ON log.sessionId = sessions.id AND atMs >= max(:fromMs, sinceMs)`;

export const saidIn = (db: Database, stretch: Stretch): LoggedItem[] =>
  db.all(
    `SELECT 'log ' || log.id AS id, atMs, 'said' AS kind, body ->> 'said' AS text FROM ${OWN_ENTRIES}
     WHERE type = 'user' AND atMs < :untilMs AND text != '' ORDER BY log.id`,
    { ...stretch },
  );

export const callsIn = (db: Database, stretch: Stretch): LoggedItem[] =>
  db
    .all<{ id: string; atMs: number; call: string; outcome: CallOutcome | null }>(
      `SELECT 'call ' || log.id || ' ' || calls.key AS id, atMs, calls.value AS call, (
         SELECT coalesce(body ->> 'outcome', iif(body ->> 'failed', 'failed', 'ok')) FROM log later
         WHERE later.sessionId = log.sessionId AND later.id > log.id AND later.type = 'result'
           AND later.body ->> 'callId' = calls.value ->> 'id' ORDER BY later.id LIMIT 1
       ) AS outcome
       FROM ${OWN_ENTRIES} AND log.type = 'assistant' AND atMs < :untilMs CROSS JOIN json_each(log.body, '$.calls') calls
       ORDER BY log.id, calls.key`,
      { ...stretch },
    )
    .map(({ call, ...row }) => ({ ...row, kind: "call", text: lineOf(JSON.parse(call)) }));

function lineOf({ name, arguments: written }: ToolCall): string {
  const given = JSON.parse(written);
  const call = name === "tool_call" ? given : { name, arguments: given };
  // An action alone, such as `process start`, does not say what runs.
  const { action, ...rest } = Object(call.arguments);
  return [call.name, detailOf({ action }), detailOf(rest)].filter(Boolean).join(" ");
}

/** The stretches that were taken back: by `/undo` from a message on, and by `/retry` from just after one. */
export const undoneIn = (db: Database, stretch: Stretch): Pick<Stretch, "fromMs" | "untilMs">[] =>
  db.all(
    `SELECT atMs AS untilMs, (
       SELECT asked.atMs + (asked.id < log.body ->> 'from') FROM log asked
       WHERE asked.sessionId = log.sessionId AND asked.type = 'user' AND asked.id <= log.body ->> 'from'
       ORDER BY asked.id DESC LIMIT 1
     ) AS fromMs FROM ${OWN_ENTRIES} WHERE type = 'rewind'`,
    { ...stretch },
  );
