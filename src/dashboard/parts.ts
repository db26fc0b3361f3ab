import type { Gateway } from "../gateway/gateway.ts";
import type { GatewayParts } from "../gateway/parts.ts";
import type { McpServers } from "../mcp/servers.ts";
import type { Remembering } from "../memory/index.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Skills } from "../skills/skills.ts";

/** What the dashboard is a window on. */
export interface DashboardParts
  extends Pick<GatewayParts, "settings" | "store" | "log" | "agent" | "models" | "outbox">,
    Pick<Remembering, "memory" | "search" | "history"> {
  gateway: Gateway;
  jobs: Jobs;
  skills: Skills;
  mcp: McpServers;
}
