import { resolve } from "node:path";
import {
  type Client,
  ProtocolError,
  type RequestOptions,
  type Transport,
  UnsupportedProtocolVersionError,
} from "@modelcontextprotocol/client";
import type { Logger } from "pino";
import { pause, unlessAborted, withDeadline, withOwnSignal } from "../../base/abort.ts";
import { toTimerMs } from "../../base/duration.ts";
import { ExplainedError, messageOf, rootCause } from "../../base/errors.ts";
import { type Message, toMessage } from "../../base/messages.ts";
import { backoffMs } from "../../base/retry.ts";
import { keepStart } from "../../base/text.ts";
import type { Settings } from "../../config/settings.ts";
import { ChildTransport } from "./child.ts";
import { httpTransport, storedLogin } from "./http.ts";
import { say } from "./messages.ts";
import { isTimeout, negotiate, newClient, type Opening, statusOf } from "./negotiate.ts";
import { type RemoteTool, toolPage } from "./schemas.ts";
import type { McpServerSettings } from "./settings.ts";

/** The least time that a server has to start or to answer a ping. `npx` may have to install it first. */
const LEAST_TIMEOUT_MS = 30_000;
const LONGEST_RESUBSCRIBE_MS = 60_000;
const MOST_TOOL_PAGES = 100;

/** One connection to a server, from its opening until it is lost or closed. */
export class Connection {
  client = newClient("handshake");
  tools: RemoteTool[] = [];
  onLost?: (problem: Message) => void;
  private transport?: Transport;
  /** The options of all requests but the model's own. */
  private readonly upkeep: { timeout: number };
  private readonly closing = new AbortController();
  private probing = false;

  constructor(
    private readonly name: string,
    private readonly config: McpServerSettings,
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    this.upkeep = { timeout: Math.max(toTimerMs(config.timeout), LEAST_TIMEOUT_MS) };
  }

  async open(): Promise<void> {
    const overdue = () => new ExplainedError(say.openingOverdue());
    // The SSE transport has no deadline for its first event, and takes no signal.
    await withDeadline(this.closing.signal, this.upkeep.timeout, overdue, async (signal) => {
      await negotiate(this.config, (opening) => unlessAborted(this.connect(opening, signal), signal));
      await unlessAborted(this.listTools(), signal);
    });
    this.client.onclose = () => this.onLost?.(this.explain(new ExplainedError(say.closed())));
    this.client.onerror = (error) => {
      this.log.debug(messageOf(error));
      void this.probe();
    };
    if (this.isModern && this.client.getServerCapabilities()?.tools?.listChanged) void this.subscribe();
  }

  async request<Result>(send: Send<Result>, signal: AbortSignal): Promise<Result> {
    const timeout = toTimerMs(this.config.timeout);
    try {
      return await withOwnSignal(signal, (own) => send(this.client, { signal: own, timeout }));
    } catch (error) {
      if (isTimeout(error)) void this.probe();
      throw error;
    }
  }

  /** Whether the server turned a request away unread, having forgotten the session. The standard says 404; many say 400. */
  wasForgotten(error: unknown): boolean {
    return [400, 404].includes(statusOf(error) ?? 0) && !!this.transport?.sessionId;
  }

  /** The cause of a failure, with its remedy where there is one. */
  explain(error: unknown): Message {
    if (error instanceof UnsupportedProtocolVersionError)
      return say.otherRevision({ revisions: error.supported.join(", ") });
    // A program that refuses to open is ended for it, and its refusal says more than its end.
    const ending = this.transport instanceof ChildTransport && this.transport.ending;
    if (ending && !(error instanceof ProtocolError)) return ending;
    if (isTimeout(error)) return say.overdue({ timeout: this.config.timeout });
    const status = statusOf(error);
    if (status === 401) return say.refused({ name: this.name });
    const root = rootCause(error);
    if (root instanceof ExplainedError) return root.text;
    const cause = keepStart(messageOf(root), 1000);
    if (status) return say.badStatus({ status, cause });
    return root instanceof Error && "syscall" in root ? say.unreachable({ cause }) : toMessage(cause);
  }

  async close(): Promise<void> {
    this.onLost = undefined;
    this.closing.abort(new ExplainedError(say.stopped()));
    await this.transport?.close();
  }

  /** Whether it speaks revision 2026-07-28 or later. */
  private get isModern(): boolean {
    return this.client.getProtocolEra() === "modern";
  }

  private async connect(opening: Opening, signal: AbortSignal): Promise<void> {
    await this.transport?.close();
    signal.throwIfAborted();
    const { name, config, settings, upkeep } = this;
    const { command, args, env, cwd = "." } = config;
    this.transport = command
      ? new ChildTransport({ command, args, env, cwd: resolve(settings.home.root, cwd) }, this.log)
      : httpTransport(config, opening, storedLogin(settings, name, config));
    // An address that ignores the discovery must leave time for the handshake.
    this.client = newClient(opening, command ? upkeep.timeout : LEAST_TIMEOUT_MS / 2);
    this.client.setNotificationHandler("notifications/tools/list_changed", () => this.listTools());
    await this.client.connect(this.transport, upkeep);
  }

  private async listTools(): Promise<void> {
    if (!this.client.getServerCapabilities()?.tools) return;
    const tools: RemoteTool[] = [];
    let cursor: string | null | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MOST_TOOL_PAGES); pages++) {
      // Not `client.listTools`, which refuses the whole list for one odd tool.
      const page = await this.client.request({ method: "tools/list", params: { cursor } }, toolPage, this.upkeep);
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    this.tools = tools.filter((tool) => tool.execution?.taskSupport !== "required");
  }

  /** A modern server announces changes only on a stream that is asked for, and the SDK does not reopen one that ends. */
  private async subscribe(): Promise<void> {
    const { signal } = this.closing;
    for (let ends = 0; !signal.aborted; ends++) {
      try {
        const subscription = await this.client.listen({ toolsListChanged: true }, this.upkeep);
        // The list may have changed while nobody listened.
        await this.listTools().catch((error) => this.log.debug(messageOf(error)));
        await subscription.closed;
      } catch (error) {
        this.log.debug(messageOf(error));
      }
      await pause(backoffMs(ends, 1000, LONGEST_RESUBSCRIBE_MS), signal);
    }
  }

  /** After a sign of trouble, finds out whether the server is still there. Even an error in reply shows that it is. */
  private async probe(): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    await (this.isModern ? this.client.discover(this.upkeep) : this.client.ping(this.upkeep)).catch((error) => {
      if (isTimeout(error)) this.onLost?.(say.silent());
      else if (!(error instanceof ProtocolError)) this.onLost?.(this.explain(error));
    });
    this.probing = false;
  }
}

export type Send<Result> = (client: Client, options: RequestOptions) => Promise<Result>;
