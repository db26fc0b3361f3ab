import { randomBytes } from "node:crypto";
import type { Database } from "./database.ts";
import type { Entry, Logged } from "./entries.ts";
import { pack, unpack } from "./log-parts.ts";
import type { Audience, Origin } from "./origin.ts";

export interface Session {
  id: string;
  /** The kind of run that it is for, or `import`, or `script` for a day of one job's script. */
  kind: string;
  /** Of its first message. */
  origin: Origin;
  audience: Audience;
  title: string | null;
  summary: string | null;
  rating: number | null;
  /** It holds text that no owner wrote. */
  outside: boolean;
  liveFrom: number;
  startedMs: number;
  updatedMs: number;
  endedMs: number | null;
}

/**
 * Where text that no owner wrote came from: `outside` if it has no name of its own.
 * `members` are the guests of the session's own chat, and the memory that they
 * can write. A `command` alone does not count as outside text, but may have printed something private.
 */
export type Source = "web" | "mail" | "calendar" | "outside" | "members" | "command" | `mcp:${string}`;

/** How much of its limits a session's latest turn has used. */
export interface TurnUse {
  steps: number;
  ms: number;
}

type Fact = "read" | "host" | "address" | "approved" | "job";

export type SessionRow = Omit<Session, "origin" | "outside"> & { origin: string; outside: number };

export const toSession = (row: SessionRow): Session => ({
  ...row,
  origin: JSON.parse(row.origin) as Origin,
  outside: row.outside === 1,
});

/** Sessions and their logs. */
export class Sessions {
  constructor(private readonly db: Database) {}

  create(kind: string, origin: Origin, id = randomBytes(6).toString("hex"), atMs = Date.now()): string {
    this.db.run(
      "INSERT INTO sessions (id, kind, origin, audience, startedMs, updatedMs) VALUES (?, ?, ?, ?, ?, ?)",
      ...[id, kind, JSON.stringify(origin), origin.audience, atMs, atMs],
    );
    return id;
  }

  get(id: string | null): Session | undefined {
    const row = this.db.get<SessionRow>("SELECT * FROM sessions WHERE id = ?", id);
    return row && toSession(row);
  }

  /** The direct chats that began on any of these accounts, latest first; or the one with `id` among them. */
  directChatsOf(accounts: string[], audience: Audience, id: string | undefined, limit: number): Session[] {
    const sql = `SELECT * FROM sessions WHERE kind = 'chat' AND audience = ? AND id = coalesce(?, id) AND origin ->> 'direct'
      AND lower((origin ->> 'channel') || ':' || (origin ->> 'sender')) IN (SELECT lower(value) FROM json_each(?))
      ORDER BY updatedMs DESC LIMIT ?`;
    return this.db.all<SessionRow>(sql, audience, id, JSON.stringify(accounts), limit).map(toSession);
  }

  setParent(id: string, parentId: string | undefined): void {
    this.db.run("UPDATE sessions SET parentId = ? WHERE id = ?", parentId, id);
  }

  /** The session that started a subagent's. */
  parentOf(id: string): string | undefined {
    return (
      this.db.get<{ parentId: string | null }>("SELECT parentId FROM sessions WHERE id = ?", id)?.parentId ?? undefined
    );
  }

  reopen(id: string): void {
    this.db.run("UPDATE sessions SET endedMs = NULL, updatedMs = ? WHERE id = ?", Date.now(), id);
  }

  touch(id: string): void {
    this.db.withoutSync(() => this.db.run("UPDATE sessions SET updatedMs = ? WHERE id = ?", Date.now(), id));
  }

  /** Those whose run was at work since then and has not ended, with whom it worked for. */
  leftRunning(sinceMs: number): { id: string; origin: Origin; job?: string }[] {
    const sql = `SELECT id, (SELECT value FROM session_facts WHERE sessionId = s.id AND kind = 'job') AS job,
        iif(kind = 'chat', (SELECT content ->> 'origin' FROM inbox INDEXED BY inbox_open
          WHERE content IS NOT NULL AND sessionId = s.id), origin) AS origin
      FROM sessions s WHERE updatedMs >= ? AND endedMs IS NULL`;
    return this.db
      .all<{ id: string; origin: string | null; job: string | null }>(sql, sinceMs)
      .flatMap(({ id, origin, job }) =>
        origin ? { id, origin: JSON.parse(origin) as Origin, job: job ?? undefined } : [],
      );
  }

  noteRead(id: string, source: Source): void {
    this.db.withoutSync(() => {
      this.addFacts(id, "read", [source]);
      if (source !== "command") this.db.run("UPDATE sessions SET outside = 1 WHERE id = ? AND NOT outside", id);
    });
  }

  sources(id: string): Source[] {
    const sql = "SELECT value FROM session_facts WHERE sessionId = ? AND kind = 'read'";
    return this.db.all<{ value: Source }>(sql, id).map(({ value }) => value);
  }

  /** For when one session's text goes into another. */
  passSources(from: string, to: string): void {
    for (const source of this.sources(from)) this.noteRead(to, source);
  }

  /** A session that has been deleted takes none. */
  addFacts(id: string, kind: Fact, values: string[]): void {
    const sql =
      "INSERT OR IGNORE INTO session_facts SELECT s.id, ?, value FROM sessions s, json_each(?) WHERE s.id = ?";
    if (values.length > 0) this.db.withoutSync(() => this.db.run(sql, kind, JSON.stringify(values), id));
  }

  hasFact(id: string, kind: Fact, value: string): boolean {
    return !!this.db.get("SELECT 1 FROM session_facts WHERE sessionId = ? AND kind = ? AND value = ?", id, kind, value);
  }

  noteReached(id: string, host: string, taskId?: number): void {
    const sql = "INSERT INTO reached_hosts SELECT id, ?, ?, ? FROM sessions WHERE id = ?";
    this.db.withoutSync(() => this.db.run(sql, taskId, host, Date.now(), id));
  }

  /** Each host that these tasks have reached, latest first. */
  reachedFor(taskIds: number[]): { host: string; atMs: number }[] {
    const sql = `SELECT host, max(atMs) AS atMs FROM reached_hosts
      WHERE taskId IN (SELECT value FROM json_each(?)) GROUP BY host ORDER BY 2 DESC`;
    return this.db.all(sql, JSON.stringify(taskIds));
  }

  turnUse(id: string): TurnUse | undefined {
    return this.db.get("SELECT steps, ms FROM turn_use WHERE sessionId = ?", id);
  }

  setTurnUse(id: string, { steps, ms }: TurnUse): void {
    const sql = "INSERT OR REPLACE INTO turn_use SELECT id, ?, ? FROM sessions WHERE id = ?";
    this.db.withoutSync(() => this.db.run(sql, steps, ms, id));
  }

  end(id: string, atMs = Date.now()): void {
    this.db.run("UPDATE sessions SET endedMs = ? WHERE id = ?", atMs, id);
  }

  append<Kind extends Entry>(sessionId: string, entry: Kind, atMs = Date.now()): Logged<Kind> {
    return this.db.transaction(() => {
      const liveFrom = entry.type === "compaction" ? entry.keepFrom : null;
      const session = this.db.get<{ kind: string }>(
        "UPDATE sessions SET updatedMs = ?, liveFrom = coalesce(?, liveFrom) WHERE id = ? RETURNING kind",
        ...[atMs, liveFrom, sessionId],
      );
      const { body, partId } = pack(this.db, entry, session?.kind);
      const sql = "INSERT INTO log (sessionId, type, body, partId, atMs) VALUES (?, ?, ?, ?, ?)";
      return { ...entry, id: this.db.insert(sql, sessionId, entry.type, body, partId, atMs), atMs };
    });
  }

  hasTurns(sessionId: string): boolean {
    return !!this.db.get("SELECT 1 FROM log WHERE sessionId = ? AND type = 'user' LIMIT 1", sessionId);
  }

  /** The entries with ids from `from` to `upTo`, oldest first. */
  entries(sessionId: string, from = 0, upTo = Number.MAX_SAFE_INTEGER, limit = -1): Logged[] {
    return this.db
      .all<{ id: number; type: string; body: string; part: string | null; atMs: number }>(
        `SELECT id, type, body, (SELECT body FROM log_parts WHERE id = partId) AS part, atMs FROM log
         WHERE sessionId = ? AND id BETWEEN ? AND ? ORDER BY id LIMIT ?`,
        ...[sessionId, from, upTo, limit],
      )
      .map(({ id, type, body, part, atMs }) => Object.assign(unpack(body, part), { id, type, atMs }) as Logged);
  }

  /** Where the live part of the log began when entry `id` was written. */
  liveFromAt(sessionId: string, id: number): number {
    const sql = `SELECT body ->> 'keepFrom' AS keepFrom FROM log
      WHERE sessionId = ? AND id <= ? AND type = 'compaction' ORDER BY id DESC LIMIT 1`;
    return this.db.get<{ keepFrom: number }>(sql, sessionId, id)?.keepFrom ?? 0;
  }
}
