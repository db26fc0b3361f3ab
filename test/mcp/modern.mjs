// A server on the official SDK for revision 2026-07-28. Run with `serve` or `reject`, its stance on older clients, it uses stdio.
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ content: [{ type: "text", text: value }] });
const query = fromJsonSchema({
  type: "object",
  properties: { region: { type: "string", "x-mcp-header": "Region" } },
  required: ["region"],
});

export function chatServer({ era }, more = []) {
  const server = new McpServer({ name: "chats", version: "1" }, { instructions: "Find a chat before you post." });
  server.registerTool("find", { description: "Finds a chat.", inputSchema: query }, ({ region }) => ({
    ...text("Found 1 chat."),
    structuredContent: { id: 1, region },
  }));
  server.registerTool("era", { description: "Names the chat server's era." }, () => text(era));
  server.registerTool("hang", {}, () => new Promise(() => {}));
  server.registerTool("grow", {}, () => {
    server.registerTool("grown", {}, () => text("here"));
    return text("done");
  });
  for (const name of more) server.registerTool(name, {}, () => text(name));
  server.registerResource("rules", "chat://rules", {}, ({ href }) => ({ contents: [{ uri: href, text: "Be kind." }] }));
  return server;
}

if (process.argv[1] === import.meta.filename) serveStdio(chatServer, { legacy: process.argv[2] });
