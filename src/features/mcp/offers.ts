import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Send } from "./connection.ts";
import type { RemoteTool } from "./schemas.ts";
import type { McpServer } from "./server.ts";

/** Something that a server lets the model do. */
export interface Offer extends RemoteTool {
  call(input: Record<string, unknown>): Send<CallToolResult>;
}

const RESOURCE_OFFERS: Offer[] = [
  {
    name: "list_resources",
    description: "List the resources (files, records) that this server can give.",
    inputSchema: { type: "object", properties: { cursor: { type: "string" } } },
    annotations: { readOnlyHint: true },
    call: (input) => async (client, options) => {
      const page = await client.request({ method: "resources/list", params: input }, options);
      // A server with no templates need not know the method.
      const templates = await client.listResourceTemplates({}, options).catch(() => undefined);
      const notes = (templates?.resourceTemplates ?? []).map(({ uriTemplate, name }) => `${uriTemplate} | ${name}`);
      if (page.nextCursor) notes.push(`There are more, at cursor ${page.nextCursor}`);
      return {
        content: [
          ...page.resources.map((resource) => ({ ...resource, type: "resource_link" as const })),
          ...notes.map((text) => ({ type: "text" as const, text })),
        ],
      };
    },
  },
  {
    name: "read_resource",
    description: "Read one of this server's resources.",
    inputSchema: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
    annotations: { readOnlyHint: true },
    call: (input) => async (client, options) => {
      const { contents } = await client.readResource({ uri: String(input.uri) }, options);
      return { content: contents.map((resource) => ({ type: "resource", resource })) };
    },
  },
];

/** The server's tools, and two for its resources if it has any, less those that the settings filter out. */
export function offersOf({ known, config }: McpServer): Offer[] {
  const own = (known?.tools ?? []).map(
    (tool): Offer => ({
      ...tool,
      call: (input) => (client, options) => {
        // The schema says which arguments a modern server wants repeated as headers.
        const toolDefinition = { name: tool.name, inputSchema: { ...tool.inputSchema, type: "object" as const } };
        return client.callTool({ name: tool.name, arguments: input }, { ...options, toolDefinition });
      },
    }),
  );
  const resources = known?.client.getServerCapabilities()?.resources ? RESOURCE_OFFERS : [];
  const [included, excluded] = [anyOf(config.tools.include), anyOf(config.tools.exclude)];
  return [...own, ...resources.filter(({ name }) => !own.some((offer) => offer.name === name))].filter(
    ({ name }) => included.test(name) && !excluded.test(name),
  );
}

/** In a pattern, `*` stands for any text. */
function anyOf(patterns: string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
  return new RegExp(`^(${sources.join("|")})$`, "s");
}
