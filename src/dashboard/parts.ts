import type { Jobs } from "../features/jobs/jobs.ts";
import type { McpServers } from "../features/mcp/servers.ts";
import type { Remembering } from "../features/memory/index.ts";
import type { Skills } from "../features/skills/skills.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { GatewayParts } from "../gateway/parts.ts";

/** What the dashboard is a window on. */
export interface DashboardParts
  extends Pick<GatewayParts, "settings" | "store" | "log" | "agent" | "models" | "outbox">,
    Pick<Remembering, "memory" | "search" | "history"> {
  gateway: Gateway;
  jobs: Jobs;
  skills: Skills;
  mcp: McpServers;
}
