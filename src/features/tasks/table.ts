import type { Address } from "../../../channels/address.ts";
import type { Database } from "../../store/database.ts";
import type { Spend } from "../../store/usage.ts";
import type { Task } from "./task.ts";

type Row = Omit<Task, "origin" | "start" | "state"> & Record<"origin" | "start" | "state", string>;
type Draft = Omit<Task, "id" | "status" | "attempts" | "how" | "output" | "endedMs" | keyof Spend>;

const IN_CHAT = "origin ->> 'channel' = :channel AND origin ->> 'chat' = :chat";
const IN_THREAD = `${IN_CHAT} AND origin ->> 'thread' IS :thread`;

export class TaskTable {
  constructor(private readonly db: Database) {}

  add({ origin, start, state, ...draft }: Draft): number {
    return this.db.insert(
      `INSERT INTO background_tasks (kind, title, origin, start, state, parentId, maxTokens, maxUsd, startedMs, deadlineMs)
       VALUES (:kind, :title, :origin, :start, :state, :parentId, :maxTokens, :maxUsd, :startedMs, :deadlineMs)`,
      { ...draft, origin: JSON.stringify(origin), start: JSON.stringify(start), state: JSON.stringify(state) },
    );
  }

  get<State>(id: number | null | undefined): Task<State> | undefined {
    return this.select<State>("id = ?", id ?? null)[0];
  }

  /** Oldest first. */
  running(): Task[] {
    return this.select("status = 'running' ORDER BY id");
  }

  /** Those that are running, and then the latest of the rest. */
  latest(limit: number): Task[] {
    return [...this.running(), ...this.select("status != 'running' ORDER BY id DESC LIMIT ?", limit)];
  }

  childrenOf(id: number): Task[] {
    return this.select("parentId = ? ORDER BY id DESC", id);
  }

  /** The tasks of one chat or thread: those that are running before the rest, and each newest first. */
  latestAt<State>({ channel, chat, thread }: Address, limit: number, kind: string): Task<State>[] {
    const where = `${IN_THREAD} AND kind = :kind ORDER BY status != 'running', id DESC LIMIT :limit`;
    return this.select(where, { channel, chat, thread: thread ?? null, kind, limit });
  }

  /** The chain of the last task that was started in a chat or thread. */
  chainAt({ channel, chat, thread }: Address): number {
    const where = `${IN_THREAD} AND start ->> 'job' IS NULL ORDER BY id DESC LIMIT 1`;
    return this.select(where, { channel, chat, thread: thread ?? null })[0]?.start.chain ?? 0;
  }

  /** For a task that was started before its session was. */
  startIn(id: number, sessionId: string): void {
    this.db.run("UPDATE background_tasks SET start = json_set(start, '$.sessionId', ?) WHERE id = ?", sessionId, id);
  }

  /** Progress forgives the crashes before it. */
  save(id: number, state: unknown): void {
    const sql = "UPDATE background_tasks SET state = ?, attempts = min(attempts, 1) WHERE id = ?";
    this.db.withoutSync(() => this.db.run(sql, JSON.stringify(state), id));
  }

  /** To the task that it works for, too. */
  charge(id: number, { tokens, usd }: Spend): void {
    const sql = `UPDATE background_tasks SET tokens = tokens + :tokens, usd = usd + :usd, attempts = min(attempts, 1)
      WHERE id IN (:id, (SELECT parentId FROM background_tasks WHERE id = :id))`;
    this.db.withoutSync(() => this.db.run(sql, { id, tokens, usd }));
  }

  countAttempt(id: number, change: 1 | -1): void {
    this.db.run("UPDATE background_tasks SET attempts = attempts + ? WHERE id = ?", change, id);
  }

  end({ id, status, how, output }: Task): void {
    const sql = "UPDATE background_tasks SET status = ?, how = ?, output = ?, endedMs = ? WHERE id = ?";
    this.db.run(sql, status, how, output, Date.now(), id);
  }

  moveChat(channel: string, chat: string, to: string): void {
    const sql = `UPDATE background_tasks SET origin = json_set(origin, '$.chat', :to) WHERE ${IN_CHAT}`;
    this.db.run(sql, { channel, chat, to });
  }

  forgetSession(sessionId: string): void {
    this.db.run("DELETE FROM background_tasks WHERE endedMs IS NOT NULL AND start ->> 'sessionId' = ?", sessionId);
  }

  prune(beforeMs: number): void {
    this.db.run("DELETE FROM background_tasks WHERE endedMs < ?", beforeMs);
  }

  private select<State>(where: string, ...values: unknown[]): Task<State>[] {
    return this.db.all<Row>(`SELECT * FROM background_tasks WHERE ${where}`, ...values).map((row) => ({
      ...row,
      origin: JSON.parse(row.origin),
      start: JSON.parse(row.start),
      state: JSON.parse(row.state),
    }));
  }
}
