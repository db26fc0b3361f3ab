import { fromStored, type Message, type Text, toStored } from "../../base/messages.ts";
import type { Store } from "../../store/store.ts";

const RUNS_KEPT = 100;
export const LATE_AFTER_MS = 60_000;

/** docs/jobs.md says what each means. */
export type RunStatus =
  | "queued"
  | "running"
  | "ok"
  | "silent"
  | "unchanged"
  | "incomplete"
  | "refused"
  | "failed"
  | "capped"
  | "skipped"
  | "interrupted"
  | "cancelled";

export interface JobRun {
  id: number;
  job: string;
  /** A `retry` takes over from a run that was cut off before it did anything. */
  cause: "slot" | "manual" | "trigger" | "retry";
  slotMs: number | null;
  claimedMs: number;
  payload: string | null;
  status: RunStatus;
  late: number;
  acted: number;
  startedMs: number | null;
  endedMs: number | null;
  report: string | null;
  problem: string | null;
  sessionId: string | null;
  posts: string;
}

/** A report in the outbox, or why it could not be put there, from `toStored`. */
export type Posted = { to: string; outboxId: number } | { to: string; error: string };

export interface Delivery {
  to: string;
  /** `unknown` once the outbox has forgotten the message. */
  status: "sent" | "waiting" | "failed" | "unknown";
  error: Message | null;
}

export interface Ending {
  status: RunStatus;
  report?: string;
  problem?: Text;
  sessionId?: string;
  posts?: Posted[];
}

export type PastRun = Omit<JobRun, "posts" | "problem"> & { problem: Message | null; deliveries: Delivery[] };

/** The queue of runs, and their history. */
export class Runs {
  constructor(private readonly store: Store) {}

  add(run: Pick<JobRun, "job" | "cause" | "claimedMs"> & Partial<Pick<JobRun, "slotMs" | "payload">>): number {
    const sql =
      "INSERT INTO job_runs (job, cause, slotMs, claimedMs, payload, status) VALUES (?, ?, ?, ?, ?, 'queued')";
    return this.store.db.insert(sql, run.job, run.cause, run.slotMs, run.claimedMs, run.payload);
  }

  get(id: number): PastRun | undefined {
    const run = this.store.db.get<JobRun>("SELECT * FROM job_runs WHERE id = ?", id);
    return run && this.withDeliveries(run);
  }

  /** Those of one job that have not ended. */
  open(job: string): JobRun[] {
    return this.store.db.all("SELECT * FROM job_runs INDEXED BY job_runs_open WHERE job = ? AND endedMs IS NULL", job);
  }

  running(): JobRun[] {
    const sql = "SELECT * FROM job_runs INDEXED BY job_runs_open WHERE endedMs IS NULL AND status = 'running'";
    return this.store.db.all(sql);
  }

  /** Queued runs that are first in line for their job, oldest first: those of plain reminders (`isLight`), or the others. */
  startable(isLight: boolean, onRequestOnly: boolean, limit: number): JobRun[] {
    return this.store.db.all(
      `SELECT * FROM job_runs WHERE status = 'queued' AND (SELECT light FROM jobs WHERE name = job) = ?
       AND id IN (SELECT min(id) FROM job_runs INDEXED BY job_runs_open WHERE endedMs IS NULL
                  GROUP BY job HAVING max(cause IN ('manual', 'trigger')) >= ?)
       ORDER BY id LIMIT ?`,
      ...[Number(isLight), Number(onRequestOnly), limit],
    );
  }

  start(run: JobRun, startedMs: number, isLate: boolean): JobRun {
    const started = { ...run, status: "running" as const, startedMs, late: isLate ? 1 : 0 };
    this.store.db.run(
      "UPDATE job_runs SET status = :status, startedMs = :startedMs, late = :late WHERE id = :id",
      started,
    );
    return started;
  }

  markActed(id: number): void {
    this.store.db.run("UPDATE job_runs SET acted = 1 WHERE id = ? AND NOT acted", id);
  }

  /** `mask` takes secrets out of what is stored. */
  end({ id, job }: Pick<JobRun, "id" | "job">, ending: Ending, endedMs: number, mask = (text: string) => text): void {
    const { status, sessionId, posts = [] } = ending;
    const [report, problem] = [ending.report && mask(ending.report), ending.problem && toStored(ending.problem, mask)];
    this.store.db.run(
      `UPDATE job_runs SET status = ?, report = ?, problem = ?, sessionId = ?, posts = ?, endedMs = ?, payload = NULL
       WHERE id = ?`,
      ...[status, report, problem, sessionId, JSON.stringify(posts), endedMs, id],
    );
    this.store.db.run(
      `DELETE FROM job_runs WHERE endedMs IS NOT NULL
       AND id IN (SELECT id FROM job_runs WHERE job = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      ...[job, RUNS_KEPT],
    );
  }

  /** Newest first. `beforeId` is the last id of the page before. */
  history({ job, beforeId = Number.MAX_SAFE_INTEGER, limit = 20 }: HistoryPage = {}): PastRun[] {
    const own = "AND job = :job AND id > coalesce((SELECT body ->> '$.afterRunId' FROM jobs WHERE name = :job), 0)";
    const sql = `SELECT * FROM job_runs WHERE id < :beforeId ${job ? own : ""} ORDER BY id DESC LIMIT :limit`;
    return this.store.db.all<JobRun>(sql, { job, beforeId, limit }).map((run) => this.withDeliveries(run));
  }

  hasClaimed(job: string, slotMs: number): boolean {
    return !!this.store.db.get("SELECT 1 FROM job_runs WHERE job = ? AND slotMs = ?", job, slotMs);
  }

  wasOnTime(job: string, slotMs: number): boolean {
    const sql = "SELECT 1 FROM job_runs WHERE job = ? AND slotMs IS NOT NULL AND claimedMs BETWEEN ? AND ?";
    return !!this.store.db.get(sql, job, slotMs, slotMs + LATE_AFTER_MS);
  }

  private withDeliveries({ posts, problem, ...run }: JobRun): PastRun {
    const deliveries = (JSON.parse(posts) as Posted[]).map((posted) => this.deliveryOf(posted));
    return { ...run, problem: problem ? fromStored(problem) : null, deliveries };
  }

  private deliveryOf(posted: Posted): Delivery {
    const { to } = posted;
    if ("error" in posted) return { to, error: fromStored(posted.error), status: "failed" };
    const row = this.store.outbox.get(posted.outboxId);
    if (!row) return { to, status: "unknown", error: null };
    const status = row.failed ? "failed" : row.shownVersion < row.version ? "waiting" : "sent";
    return { to, status, error: row.error ? fromStored(row.error) : null };
  }
}

export interface HistoryPage {
  job?: string;
  beforeId?: number;
  limit?: number;
}
