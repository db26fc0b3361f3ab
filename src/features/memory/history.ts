// Past sessions as a person sees them: listed, read, exported and deleted.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import type { Text } from "../../base/messages.ts";
import { keepStart } from "../../base/text.ts";
import { dayOf, formatTime } from "../../base/time.ts";
import type { Settings } from "../../config/settings.ts";
import { removeFromHistory } from "../../console/history.ts";
import type { Logged } from "../../store/entries.ts";
import type { Audience } from "../../store/origin.ts";
import { type Session, type SessionRow, toSession } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";
import { say } from "./messages.ts";
import { DAILY_SUMMARY } from "./passages.ts";

export interface SessionFilter {
  /** By default: chat, job and import. */
  kinds?: string[];
  audience?: Audience;
  /** The last session of the page before. */
  before?: Pick<Session, "updatedMs" | "id">;
  offset?: number;
  limit?: number;
}

export interface ListedSession extends Session {
  /** The start of its first message, for want of a title. */
  opening: string | null;
}

const IMAGES = "log, json_each(log.body, '$.images') AS image";
const WITH_CHILDREN = "SELECT id FROM sessions WHERE id = :id OR parentId = :id";

export class History {
  constructor(
    private readonly store: Store,
    private readonly settings: Settings,
  ) {}

  /** The most recently used first. */
  list({
    kinds = ["chat", "job", "import"],
    audience,
    before,
    offset = 0,
    limit = 50,
  }: SessionFilter = {}): ListedSession[] {
    const sql = `SELECT *, (SELECT body ->> 'said' FROM log
        WHERE sessionId = sessions.id AND type = 'user' ORDER BY id LIMIT 1) AS opening
      FROM sessions WHERE kind IN (SELECT value FROM json_each(?)) AND audience = coalesce(?, audience)
        AND (updatedMs, id) < (?, ?)
      ORDER BY updatedMs DESC, id DESC LIMIT ? OFFSET ?`;
    const { updatedMs, id } = before ?? { updatedMs: Number.MAX_SAFE_INTEGER, id: "" };
    return this.store.db
      .all<SessionRow & { opening: string | null }>(sql, JSON.stringify(kinds), audience, updatedMs, id, limit, offset)
      .map((row) => ({
        ...toSession(row),
        opening: row.opening && keepStart(this.settings.secrets.mask(row.opening), 80),
      }));
  }

  /** By its id, or by a start of it that no other has. */
  require(id: string): Session {
    const sql = "SELECT * FROM sessions WHERE id >= :id AND id < :id || char(1114111) ORDER BY id LIMIT 2";
    const [first, second] = id ? this.store.db.all<SessionRow>(sql, { id }) : [];
    if (!first) throw new UserError(say.noSuchSession({ id }));
    if (second && first.id !== id) throw new UserError(say.severalSessions({ id }));
    return toSession(first);
  }

  /** The whole log, read a page at a time. */
  *entries(sessionId: string): Generator<Logged> {
    for (let from = 0; ; ) {
      const page = this.store.sessions.entries(sessionId, from, undefined, 200);
      yield* page;
      const last = page.at(-1);
      if (!last) return;
      from = last.id + 1;
    }
  }

  /** It and the sessions that worked for it. Throws if they cannot be deleted now. */
  deletable(id: string): Session[] {
    const { db, sessions } = this.store;
    if (db.get("SELECT 1 FROM inbox INDEXED BY inbox_open WHERE content IS NOT NULL AND sessionId = ?", id))
      throw new UserError(say.sessionBusy({ id }));
    return db.all<{ id: string }>(WITH_CHILDREN, { id }).flatMap((row) => sessions.get(row.id) ?? []);
  }

  /** With its log, what is indexed and archived of it, its messages in the outbox and the terminal, and the images that only it has. */
  delete(id: string): void {
    const { db } = this.store;
    const orphans = db.transaction(() => {
      const sessions = this.deletable(id);
      const said = db.all<{ said: string }>(
        "SELECT body ->> 'said' AS said FROM log WHERE sessionId = ? AND type = 'user'",
        id,
      );
      removeFromHistory(
        this.settings,
        said.map((row) => row.said),
      );
      this.forgetDays(this.require(id));
      const files = sessions.flatMap((session) => this.erase(session.id));
      if (files.length === 0) return [];
      const sql = `SELECT DISTINCT image.value ->> 'file' AS file FROM ${IMAGES} WHERE instr(log.body, '"images":')`;
      const shared = new Set(db.all<{ file: string }>(sql).map(({ file }) => file));
      return files.filter((file) => !shared.has(file));
    });
    for (const file of orphans) rmSync(join(this.settings.home.media, file), { force: true });
  }

  /** A day's summary cannot be taken apart, so it goes whole. The other sessions of that day can still be searched. */
  private forgetDays({ kind, audience, startedMs, updatedMs }: Session): void {
    if (kind !== "chat") return;
    const [first, last] = [startedMs, updatedMs].map((atMs) => dayOf(atMs, this.settings.config.timezone));
    this.store.db.run(
      `DELETE FROM passages WHERE logId IS NULL AND audience = ? AND kind = 'document' AND source = ?
        AND substr(text, 1, 10) BETWEEN ? AND ?`,
      ...[audience, DAILY_SUMMARY, first, last],
    );
  }

  /** Returns the images that it referred to. */
  private erase(id: string): string[] {
    const { db } = this.store;
    const images = db.all<{ file: string }>(
      `SELECT image.value ->> 'file' AS file FROM ${IMAGES} WHERE sessionId = ?`,
      id,
    );
    db.run("DELETE FROM approvals WHERE outboxId IN (SELECT id FROM outbox WHERE sessionId = ?)", id);
    db.run("DELETE FROM outbox WHERE sessionId = ?", id);
    db.run("DELETE FROM sessions WHERE id = ?", id);
    return images.map(({ file }) => file);
  }
}

/** A log entry as Markdown, or nothing for one that is only bookkeeping. */
export function formatEntry(entry: Logged, timeZone: string): string | undefined {
  const heading = (who: Text = say.speaker({ type: entry.type })): string =>
    `**${who}** (${formatTime(entry.atMs, timeZone)})`;
  if (entry.type === "user")
    return [heading(entry.speaker), ...(entry.files ?? []).map((name) => `📎 ${name}`), entry.said].join("\n");
  if (entry.type === "unanswered") return `${heading("Limpet")}\n${entry.notice}`;
  if (entry.type === "result")
    return `${heading(say.resultOf({ tool: entry.name }))}\n${entry.text.replace(/^/gm, "> ")}`;
  if (entry.type === "compaction") return `${heading()}\n${entry.summary}`;
  if (entry.type === "rewind") return heading();
  if (entry.type !== "assistant") return undefined;
  const calls = entry.calls.map((call) => `- ${call.name} ${call.arguments}`);
  return [heading(), entry.text, ...calls].filter(Boolean).join("\n");
}
