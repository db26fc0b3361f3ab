import { once } from "node:events";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { offeredSpecs, toolSearchTool } from "../../src/agent/catalog.ts";
import { mcpTools } from "../../src/features/mcp/tools.ts";
import { makeRun, makeSettings } from "../support/settings.ts";
import { chatServer } from "./modern.mjs";
import { startServers } from "./rig.ts";

const program = (legacy) => ({ command: process.execPath, args: [join(import.meta.dirname, "modern.mjs"), legacy] });

async function address(legacy, more = []) {
  const handler = createMcpHandler((context) => chatServer(context, more), { legacy });
  const server = serve({ fetch: handler.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, handler, server };
}

async function connect({ handler, server, ...chats }) {
  const rig = startServers(makeSettings({ mcp_servers: { chats } }));
  await rig.servers.all[0].connect();
  return rig;
}

test.each([
  ["a program of the current revision alone", () => program("reject"), "modern"],
  ["a program of both generations", () => program("serve"), "legacy"],
  ["an address of the current revision alone", () => address("reject"), "modern"],
  ["an address of both generations", () => address("stateless"), "modern"],
])("%s: tools, structured results and resources", async (_, start, era) => {
  const { call } = await connect(await start());
  expect((await call("mcp_chats_era")).text).toBe(era);
  expect((await call("mcp_chats_find", { region: "潮" })).text).toBe('Found 1 chat.\n{"id":1,"region":"潮"}');
  expect((await call("mcp_chats_list_resources")).text).toBe("chat://rules | rules");
  expect((await call("mcp_chats_read_resource", { uri: "chat://rules" })).text).toBe("Be kind.");
});

test("a program's new tool is taken up", async () => {
  const { call, names } = await connect(program("reject"));
  await call("mcp_chats_grow");
  await expect.poll(names).toContain("mcp_chats_grown");
});

test("an address's new tools are taken up, also after its stream of changes was cut", async () => {
  const more = [];
  const far = await address("reject", more);
  const { names } = await connect(far);
  for (const name of ["first", "second", "third"]) {
    if (name === "second") far.server.closeAllConnections();
    more.push(name);
    far.handler.notify.toolsChanged();
    await expect.poll(names).toContain(`mcp_chats_${name}`);
  }
});

test("a call that times out leaves the connection open, though the revision has no ping", async () => {
  const { call, servers } = await connect({ ...(await address("reject")), timeout: "50ms" });
  const before = await servers.all[0].connect();
  expect((await call("mcp_chats_hang")).text).toContain("no answer within 50ms");
  await expect.poll(async () => (await call("mcp_chats_era")).text).toBe("modern");
  expect(await servers.all[0].connect()).toBe(before);
});

test("a server's instructions reach the model once, with tools that are found or offered", async () => {
  const { url } = await address("reject");
  const mcp_servers = { chats: { url }, offered: { url, always_offered: true } };
  const { servers, connected } = startServers(makeSettings({ mcp_servers }));
  await connected();
  const tools = mcpTools(servers);
  const found = await toolSearchTool(async () => tools).run({ query: "chat" }, makeRun());
  expect(found.match(/About .*? post\./g)).toEqual(["About mcp_chats_* tools: Find a chat before you post."]);
  expect(JSON.stringify(offeredSpecs(tools)).match(/About .*? post\./g)).toEqual([
    "About mcp_offered_* tools: Find a chat before you post.",
  ]);
});
