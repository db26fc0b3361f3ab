import { resolve } from "node:path";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool as RemoteTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { Logger } from "pino";
import { withOwnSignal } from "../../base/abort.ts";
import { toTimerMs } from "../../base/duration.ts";
import { messageOf, rootCause } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { ChildTransport } from "./child.ts";
import { CLIENT, httpTransport, storedLogin } from "./http.ts";
import type { McpServerSettings } from "./settings.ts";

/** The least time that a server has to start or to answer a ping. `npx` may have to install it first. */
const PATIENCE_MS = 30_000;
const MOST_TOOL_PAGES = 100;

/** One connection to a server, from its handshake until it is lost or closed. */
export class Connection {
  readonly client = new Client(CLIENT);
  tools: RemoteTool[] = [];
  onLost?: (problem: string) => void;
  private readonly transport: Transport;
  private readonly patient: RequestOptions;
  private probing = false;

  constructor(
    private readonly name: string,
    private readonly config: McpServerSettings,
    settings: Settings,
    private readonly log: Logger,
  ) {
    const { command, args, env, cwd = "." } = config;
    this.transport = command
      ? new ChildTransport({ command, args, env, cwd: resolve(settings.home.root, cwd) }, log)
      : httpTransport(config, storedLogin(settings, name, config));
    this.patient = { timeout: Math.max(toTimerMs(config.timeout), PATIENCE_MS) };
  }

  async open(): Promise<void> {
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listTools());
    // The SSE transport has no deadline for its first event.
    const deadline = new Promise<never>((_, reject) => {
      setTimeout(reject, this.patient.timeout, new Error("it did not answer the handshake")).unref();
    });
    await Promise.race([this.client.connect(this.transport, this.patient).then(() => this.listTools()), deadline]);
    this.client.onclose = () => this.onLost?.(this.explain("the connection closed"));
    this.client.onerror = (error) => {
      this.log.debug(messageOf(error));
      void this.probe();
    };
  }

  async listTools(): Promise<void> {
    if (!this.client.getServerCapabilities()?.tools) return;
    const tools: RemoteTool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MOST_TOOL_PAGES); pages++) {
      // Not `client.listTools`, which compiles every output schema and fails on one that it cannot read.
      const request = { method: "tools/list", params: { cursor } };
      const page = await this.client.request(request, ListToolsResultSchema, this.patient);
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    this.tools = tools.filter((tool) => tool.execution?.taskSupport !== "required");
  }

  async request<Result>(send: Send<Result>, signal: AbortSignal): Promise<Result> {
    const timeout = toTimerMs(this.config.timeout);
    try {
      // The SDK never lets go of a signal, and would later cancel requests that are long done.
      return await withOwnSignal(signal, (own) => send(this.client, { signal: own, timeout }));
    } catch (error) {
      if (isTimeout(error)) void this.probe();
      throw error;
    }
  }

  /** Whether the server turned a request away unread, having forgotten the session. The standard says 404; many say 400. */
  wasForgotten(error: unknown): boolean {
    return error instanceof StreamableHTTPError && [400, 404].includes(error.code ?? 0) && !!this.transport.sessionId;
  }

  /** The cause of a failure, with its remedy where there is one. */
  explain(error: unknown): string {
    if (this.transport instanceof ChildTransport && this.transport.ending) return this.transport.ending;
    if (isTimeout(error)) return `no answer within ${this.config.timeout}. It may still have acted`;
    const status = error instanceof UnauthorizedError || error instanceof OAuthError ? 401 : Number(Object(error).code);
    if (status === 401) return `it refused access (401). Check its headers, or run: limpet mcp login ${this.name}`;
    const cause = messageOf(rootCause(error)).slice(0, 1000);
    return error instanceof StreamableHTTPError && status > 0 ? `status ${status}. ${cause}` : cause;
  }

  close(): Promise<void> {
    this.onLost = undefined;
    return this.transport.close();
  }

  /** After a sign of trouble, finds out whether the server is still there. Even an error in reply shows that it is. */
  private async probe(): Promise<void> {
    if (this.probing) return;
    this.probing = true;
    await this.client.ping(this.patient).catch((error) => {
      if (isTimeout(error)) this.onLost?.("it stopped answering");
      else if (!(error instanceof McpError)) this.onLost?.(this.explain(error));
    });
    this.probing = false;
  }
}

export type Send<Result> = (client: Client, options: RequestOptions) => Promise<Result>;

const isTimeout = (error: unknown): boolean => error instanceof McpError && error.code === ErrorCode.RequestTimeout;
