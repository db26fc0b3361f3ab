import type { Database } from "../../store/database.ts";
import { foldName, HEARTBEAT, type Job } from "./job.ts";

type Row = Pick<Job, "nextRunMs" | "paused"> & { body: string };

const toJob = ({ body, nextRunMs, paused }: Row): Job => ({ ...(JSON.parse(body) as Job), nextRunMs, paused });

const LISTED = `nextRunMs IS NOT NULL AND name != '${HEARTBEAT}'`;
/** A job with an open run keeps its slot until that run has ended, so it never overlaps itself. */
const WAITING = `paused IS NULL AND nextRunMs IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM job_runs INDEXED BY job_runs_open WHERE job = name AND endedMs IS NULL)`;

export class JobTable {
  constructor(private readonly db: Database) {}

  get(name: string): Job | undefined {
    const named = (stored?: string) => this.db.get<Row>("SELECT * FROM jobs WHERE name = ?", stored);
    // SQLite knows the case of ASCII letters only.
    const row = named(name) ?? (/[^ -~]/.test(name) ? named(this.spellingOf(name)) : undefined);
    return row && toJob(row);
  }

  put({ nextRunMs, paused, ...body }: Job): void {
    const { name, reminder } = body.spec;
    const sql = "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)";
    this.db.run(sql, name, nextRunMs, paused, reminder ? 1 : 0, JSON.stringify(body));
  }

  delete(name: string): void {
    this.db.run("DELETE FROM jobs WHERE name = ?", name);
  }

  /** Soonest first, then the paused ones. Without the heartbeat and the one-offs that have run. */
  list(limit = -1, offset = 0): Job[] {
    const sql = `SELECT * FROM jobs WHERE ${LISTED} ORDER BY paused IS NOT NULL, nextRunMs, name LIMIT ? OFFSET ?`;
    return this.db.all<Row>(sql, limit, offset).map(toJob);
  }

  /** Everyone's, or one person's. */
  count(person?: string): number {
    const sql = `SELECT count(*) AS n FROM jobs WHERE ${LISTED} AND (:person IS NULL OR body ->> '$.origin.person' = :person)`;
    return this.db.get<{ n: number }>(sql, { person })?.n ?? 0;
  }

  due(nowMs: number, limit: number): (Job & { nextRunMs: number })[] {
    const sql = `SELECT * FROM jobs WHERE ${WAITING} AND nextRunMs <= ? ORDER BY nextRunMs LIMIT ?`;
    return this.db.all<Row>(sql, nowMs, limit).map(toJob) as (Job & { nextRunMs: number })[];
  }

  plannedAfter(atMs: number, limit: number): Job[] {
    return this.db.all<Row>("SELECT * FROM jobs WHERE body ->> '$.plannedMs' > ? LIMIT ?", atMs, limit).map(toJob);
  }

  earliestSlotMs(): number | null {
    const sql = `SELECT nextRunMs FROM jobs WHERE ${WAITING} ORDER BY nextRunMs LIMIT 1`;
    return this.db.get<Row>(sql)?.nextRunMs ?? null;
  }

  /** Forgets the one-offs that ran before `beforeMs`, and the history of jobs that are gone. */
  prune(beforeMs: number): void {
    const isRecent = "SELECT 1 FROM job_runs WHERE job = name AND coalesce(endedMs >= ?, true)";
    this.db.run(`DELETE FROM jobs WHERE nextRunMs IS NULL AND NOT EXISTS (${isRecent})`, beforeMs);
    this.db.run("DELETE FROM job_runs WHERE endedMs < ? AND job NOT IN (SELECT name FROM jobs)", beforeMs);
  }

  private spellingOf(given: string): string | undefined {
    const folded = foldName(given);
    return this.db.all<{ name: string }>("SELECT name FROM jobs").find(({ name }) => foldName(name) === folded)?.name;
  }
}
