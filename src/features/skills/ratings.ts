import { EventEmitter } from "node:events";
import type { Database } from "../../store/database.ts";
import type { Origin } from "../../store/origin.ts";

/** What a skill counts as until somebody rates it. */
const MIDDLING = 3;

export interface Usage {
  /** The sessions that loaded it. */
  uses: number;
  /** The mean over those and the one that taught it, leaving out guests'. */
  rating: number | null;
  lastUsedMs: number | null;
}

export const UNUSED: Usage = { uses: 0, rating: null, lastUsedMs: null };

/** Each skill with each session that loaded or taught it. `usedMs` is null if it only taught it. */
const SESSIONS = `(SELECT name, sessionId, max(atMs) AS usedMs FROM (
    SELECT name, sessionId, atMs FROM skill_uses
    UNION ALL SELECT name, sessionId, NULL FROM learned_skills JOIN changes ON id = sinceId
  ) GROUP BY name, sessionId)`;

/** The better rated first, and of equals the more used. */
export const byMerit = (a = UNUSED, b = UNUSED): number =>
  (b.rating ?? MIDDLING) - (a.rating ?? MIDDLING) || b.uses - a.uses;

/** How much a match with this skill counts in a search: a point more doubles it. */
export const weightOf = ({ rating } = UNUSED): number => 2 ** ((rating ?? MIDDLING) - MIDDLING);

/** How skills were used, and what owners thought of those sessions. */
export class Ratings extends EventEmitter<{ rated: [sessionId: string, score: number, origin: Origin] }> {
  constructor(private readonly db: Database) {
    super();
  }

  noteUse(name: string, sessionId: string): void {
    this.db.withoutSync(() =>
      this.db.run("INSERT OR REPLACE INTO skill_uses VALUES (?, ?, ?)", name, sessionId, Date.now()),
    );
  }

  rate(sessionId: string, score: number, origin: Origin): void {
    this.db.run("UPDATE sessions SET rating = ? WHERE id = ?", score, sessionId);
    this.emit("rated", sessionId, score, origin);
  }

  /** Those that a session loaded, the latest first, and then those that it taught. */
  skillsOf(sessionId: string): string[] {
    const sql = `SELECT name FROM ${SESSIONS} WHERE sessionId = ? ORDER BY usedMs DESC`;
    return this.db.all<{ name: string }>(sql, sessionId).map(({ name }) => name);
  }

  byName(): Map<string, Usage> {
    const rows = this.db.all<Usage & { name: string }>(
      `SELECT name, count(usedMs) AS uses, avg(rating) AS rating, max(usedMs) AS lastUsedMs
       FROM ${SESSIONS} LEFT JOIN sessions ON id = sessionId AND origin ->> 'role' = 'owner' GROUP BY name`,
    );
    return new Map(rows.map(({ name, ...usage }) => [name, usage]));
  }
}

/** For the model, after a skill's name. */
export const ratedNote = ({ rating } = UNUSED): string => (rating === null ? "" : ` (rated ${+rating.toFixed(1)}/5)`);
