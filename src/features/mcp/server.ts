import type { Logger } from "pino";
import { unlessAborted } from "../../base/abort.ts";
import { textOf, UserError } from "../../base/errors.ts";
import { type Message, masked } from "../../base/messages.ts";
import { backoffMs } from "../../base/retry.ts";
import type { Settings } from "../../config/settings.ts";
import type { Connection, Send } from "./connection.ts";
import { say } from "./messages.ts";
import type { McpServerSettings } from "./settings.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 5 * 60_000;
/** A connection that lasted this long was no part of a crash loop. */
const STEADY_MS = 60_000;

/** A configured server, shared by all sessions and reconnected for as long as it is configured. */
export class McpServer {
  readonly startedAtMs = Date.now();
  /** The latest connection that opened. Its tools stay on offer while the server is down. */
  known?: Connection;
  state: "starting" | "connected" | "down" = "starting";
  problem?: Message;
  private current?: Connection;
  private opening?: Promise<Connection>;
  private retry?: NodeJS.Timeout;
  private failures = 0;
  private closed = false;
  private readonly log: Logger;

  /** It waits for `predecessorGone`, since the process before this one may hold a port or a lock. */
  constructor(
    readonly name: string,
    readonly config: McpServerSettings,
    readonly settings: Settings,
    log: Logger,
    private predecessorGone?: Promise<unknown>,
  ) {
    this.log = log.child({ mcp: name });
  }

  /** The open connection, or one shared attempt at it. */
  connect(): Promise<Connection> {
    this.opening ??= this.open();
    return this.opening;
  }

  /** Repeats a request only if the server is known not to have read it. */
  async request<Result>(send: Send<Result>, signal: AbortSignal): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const connection = await unlessAborted(this.connect(), signal);
      try {
        return await connection.request(send, signal);
      } catch (error) {
        signal.throwIfAborted();
        if (attempt > 1 || !connection.wasForgotten(error)) throw this.failure(connection.explain(error));
        connection.onLost?.(say.forgot());
      }
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await Promise.all([this.current?.close(), this.predecessorGone]);
  }

  private async open(): Promise<Connection> {
    clearTimeout(this.retry);
    this.current = undefined;
    const [{ Connection }] = await Promise.all([import("./connection.ts"), this.predecessorGone]);
    if (this.closed) throw this.failure(say.stopped());
    let connection: Connection | undefined;
    try {
      connection = this.current = new Connection(this.name, this.config, this.settings, this.log);
      await connection.open();
    } catch (error) {
      const problem = connection?.explain(error) ?? textOf(error);
      this.lose(problem);
      throw this.failure(problem);
    }
    const openedAtMs = Date.now();
    connection.onLost = (problem) => {
      if (Date.now() - openedAtMs > STEADY_MS) this.failures = 0;
      this.lose(problem);
    };
    this.known = connection;
    this.state = "connected";
    this.problem = undefined;
    this.log.info(`MCP server ${this.name} is connected, with ${connection.tools.length} tools`);
    return connection;
  }

  private lose(problem: Message): void {
    if (this.closed) return;
    const shown = masked(problem, this.settings.secrets.mask);
    if (String(shown) !== String(this.problem)) this.log.warn(`MCP server ${this.name} is down: ${shown}`);
    this.state = "down";
    this.problem = shown;
    this.opening = undefined;
    this.predecessorGone = this.current?.close();
    const delayMs = backoffMs(this.failures++, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    this.retry = setTimeout(() => this.connect().catch(() => {}), delayMs).unref();
  }

  private failure(problem: Message): UserError {
    return new UserError(say.failed({ name: this.name, problem: masked(problem, this.settings.secrets.mask) }));
  }
}
