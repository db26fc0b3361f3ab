import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import { unlessAborted } from "../../base/abort.ts";
import type { Message } from "../../base/messages.ts";
import type { Settings } from "../../config/settings.ts";
import { McpServer } from "./server.ts";

/** How long after a server's start it is waited for. Past that, a silent one delays nothing. */
const HEAD_START_MS = 5000;

export interface McpStatus {
  name: string;
  state: McpServer["state"];
  tools: number;
  problem?: Message;
}

/** The servers that the settings name, kept in step with them. */
export class McpServers {
  private servers = new Map<string, McpServer>();
  private leaving: Promise<unknown> = Promise.resolve();
  private running = false;

  constructor(
    private readonly settings: Settings,
    private readonly log: Logger,
  ) {
    settings.onChange(() => this.follow());
  }

  get all(): McpServer[] {
    return [...this.servers.values()];
  }

  /** Returns at once. Servers connect side by side in the background. */
  start(): void {
    this.running = true;
    this.follow();
  }

  /** Waits for the servers that have only just been started, or those of them that `matters` picks. */
  async ready(signal: AbortSignal, matters: (server: McpServer) => boolean = () => true): Promise<void> {
    const waits = this.all
      .filter((server) => server.state === "starting" && matters(server))
      .map((server) => {
        const leftMs = Math.max(0, server.startedAtMs + HEAD_START_MS - Date.now());
        return Promise.race([server.connect().catch(() => {}), sleep(leftMs, undefined, { ref: false })]);
      });
    await unlessAborted(Promise.all(waits), signal);
  }

  status(): McpStatus[] {
    return this.all.map(({ name, state, known, problem }) => ({
      name,
      state,
      tools: known?.tools.length ?? 0,
      problem,
    }));
  }

  async close(): Promise<void> {
    this.running = false;
    this.follow();
    await this.leaving;
  }

  private follow(): void {
    const configured = this.running ? Object.entries(this.settings.config.mcp_servers) : [];
    const wanted = new Map(configured.filter(([, config]) => config.enabled));
    // An "always" changes `approval` just before a call, which a restart would break.
    const stale = this.all.filter(
      ({ name, config }) => !isDeepStrictEqual(config, { ...wanted.get(name), approval: config.approval }),
    );
    for (const { name } of stale) this.servers.delete(name);
    this.leaving = Promise.all([this.leaving, ...stale.map((server) => server.close())]);
    for (const [name, config] of wanted) {
      const server = this.servers.get(name) ?? new McpServer(name, config, this.settings, this.log, this.leaving);
      this.servers.set(name, server);
      // The server logs its own failure, and tries again.
      server.connect().catch(() => {});
    }
  }
}
