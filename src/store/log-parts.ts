// What entries repeat from session to session is stored once: the prefix, and a job's prompt or script.

import { sha256 } from "../base/files.ts";
import { keepStart } from "../base/text.ts";
import type { Database } from "./database.ts";
import type { Entry } from "./entries.ts";

/** Enough to list and find a run by. */
const OPENING_CHARS = 100;

/** Fields that replace the entry's own, and the `rest` of its text. */
type Part = Record<string, unknown> & { rest?: string };

function split(entry: Entry, sessionKind: string | undefined): [own: object, common?: Part] {
  const { type: _, ...body } = entry;
  if (entry.type === "prefix") return [{}, body];
  if (entry.type === "assistant" && sessionKind === "script") return [{ text: "" }, body];
  // Saved texts are found by the paths in their session's own rows.
  if (entry.type !== "user" || sessionKind !== "job" || entry.text.includes(".saved/")) return [body];
  const [time = ""] = entry.text.split("\n", 1);
  const own = { ...body, text: time, said: keepStart(entry.said, OPENING_CHARS) };
  return [own, { said: entry.said, rest: entry.text.slice(time.length) }];
}

/** The columns of an entry's row. Its common part is stored, unless it is there already. */
export function pack(db: Database, entry: Entry, sessionKind?: string): { body: string; partId?: number } {
  const [own, common] = split(entry, sessionKind);
  if (!common) return { body: JSON.stringify(own) };
  const part = JSON.stringify(common);
  const digest = sha256(part);
  const partId =
    db.get<{ id: number }>("SELECT id FROM log_parts WHERE digest = ?", digest)?.id ??
    db.insert("INSERT INTO log_parts (digest, body) VALUES (?, ?)", digest, part);
  return { body: JSON.stringify(own), partId };
}

/** One turn after another reads the same prefix. */
let latest = { json: "{}", part: {} as Part };

export function unpack(body: string, part: string | null): object {
  const own = JSON.parse(body) as { text?: string };
  if (part === null) return own;
  if (part !== latest.json) latest = { json: part, part: JSON.parse(part) as Part };
  const { rest, ...common } = latest.part;
  return { ...own, ...common, ...(rest && { text: own.text + rest }) };
}
