// A password that the owner gave for a login is in the session's log. Learning passes it to no model and keeps none.

import { asCalled } from "../../agent/calls.ts";
import { oneLine } from "../../base/text.ts";
import { Secrets } from "../../config/secrets.ts";
import type { Database } from "../../store/database.ts";
import type { ToolCall } from "../../store/transcript.ts";

export type Mask = (text: string) => string;

const BROWSER_CALLS = `SELECT call.value AS call, (SELECT result.body ->> 'text' FROM log result
    WHERE result.sessionId = log.sessionId AND result.id > log.id AND result.type = 'result'
      AND result.body ->> 'callId' = call.value ->> 'id' ORDER BY result.id LIMIT 1) AS page
  FROM log, json_each(log.body, '$.calls') AS call
  WHERE log.sessionId IN (SELECT id FROM sessions WHERE id = :sessionId OR parentId = :sessionId)
    AND log.type = 'assistant' AND instr(call.value, 'browser')`;

/** The browser shows what a field holds, unless it is a password. So what was typed and not shown is taken for one. */
export function passwordMask(db: Database, sessionId: string): Mask {
  const passwords = new Secrets();
  for (const { call, page } of db.all<{ call: string; page: string | null }>(BROWSER_CALLS, { sessionId })) {
    const typed = typedBy(JSON.parse(call) as ToolCall);
    if (!page?.includes(oneLine(typed))) passwords.add("typed", typed, true);
  }
  return passwords.known.length > 0 ? (text) => passwords.mask(unescaped(text)) : (text) => text;
}

/** Some models write `é` or `&` in a call by its number. */
const unescaped = (text: string): string =>
  text.replace(/\\u([\da-f]{4})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))).toWellFormed();

function typedBy(call: ToolCall): string {
  const { tool, arguments: args } = asCalled(call);
  const { action, text = "" } = Object(args);
  return tool === "browser" && action === "type" ? String(text).trim() : "";
}
