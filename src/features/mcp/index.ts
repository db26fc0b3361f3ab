import type { Finding } from "../../../channels/contract.ts";
import { askGateway } from "../../app/control.ts";
import type { App, Feature, OpenFeature } from "../../app/feature.ts";
import { attempt } from "../../console/findings.ts";
import { say } from "./messages.ts";
import { McpServer } from "./server.ts";
import { McpServers, type McpStatus } from "./servers.ts";
import { mcpSettings } from "./settings.ts";
import { mcpTools, mcpToolsReady } from "./tools.ts";

export const mcp: Feature = {
  settings: mcpSettings,
  shellCommands: [[["mcp"], () => import("./cli.ts")]],
  open: openMcp,
};

export function openMcp(app: App): OpenFeature & { servers: McpServers } {
  const servers = new McpServers(app.settings, app.log);
  return {
    servers,
    get tools() {
      return mcpTools(servers);
    },
    toolsReady: (wanted, signal) => mcpToolsReady(servers, wanted, signal),
    start: () => servers.start(),
    close: () => servers.close(),
    controls: { mcpStatus: () => servers.status() },
    status: () => ({
      json: { mcp: servers.status() },
      lines: servers.all.map(({ name, state, problem }) => [`MCP ${name}`, problem ? `${state}. ${problem}` : state]),
    }),
    checks: { mcp: () => checkServers(app) },
  };
}

async function checkServers({ settings, log }: App): Promise<Finding[]> {
  const inGateway = await askGateway<McpStatus[]>(settings.home, "mcpStatus").catch(() => undefined);
  const enabled = Object.entries(settings.config.mcp_servers).filter(([, config]) => config.enabled);
  const checks = enabled.map(async ([name, config]) => {
    const answers = (tools: number): Finding[] => [{ ok: true, text: say.answers({ name, tools }) }];
    // A second copy of a server could find its port or its lock taken.
    const running = inGateway?.find((server) => server.name === name);
    if (running?.state === "connected") return answers(running.tools);
    const server = new McpServer(name, config, settings, log);
    const fix = say.checkServer({ name });
    return attempt(fix, async () => answers((await server.connect()).tools.length)).finally(() => server.close());
  });
  return (await Promise.all(checks)).flat();
}
