import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { packageRoot, readText } from "../../src/base/files.ts";
import { McpServers } from "../../src/features/mcp/servers.ts";
import { mcpTools } from "../../src/features/mcp/tools.ts";
import { sendJson } from "../support/http.ts";
import { makeRun } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

export const EVERYTHING = join(packageRoot, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const PEER = join(import.meta.dirname, "peer.mjs");

export const peer = (env = {}) => ({ command: process.execPath, args: [PEER], env });

/** A server that ignores SIGTERM and the end of its input, behind a shell that passes nothing on. */
export function stubbornPeer() {
  const PIDS = join(scratch(), "pids");
  const started = () => readText(PIDS)?.trim().split("\n") ?? [];
  const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);
  const config = { command: "sh", args: ["-c", '"$0" "$1"; true', process.execPath, PEER], env: { PIDS, STUBBORN: 1 } };
  return { config, started, alive: () => started().filter(isAlive) };
}

export function startServers(settings) {
  const servers = new McpServers(settings, pino({ enabled: false }));
  onTestFinished(() => servers.close());
  servers.start();
  const find = (name) => mcpTools(servers).find((tool) => tool.name === name);
  return {
    servers,
    find,
    names: () => mcpTools(servers).map(({ name }) => name),
    call: (name, input = {}, run = makeRun()) => find(name).run(input, run),
    connected: () => Promise.allSettled(servers.all.map((server) => server.connect())),
  };
}

/** Stateless, with JSON replies and no notifications, behind a bearer token if one is given. */
export function answerLikeHomeAssistant({ request, response, body }, token) {
  if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = JSON.parse(body);
  if (id === undefined) return response.writeHead(202).end();
  const serverInfo = { name: "home-assistant", version: "1" };
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": {
      tools: [{ name: "HassTurnOn", description: "Turns on a device", inputSchema: { type: "object" } }],
    },
    "tools/call": { content: [{ type: "text", text: `${params?.arguments?.name} is on` }] },
  };
  sendJson(response, { jsonrpc: "2.0", id, result: results[method] ?? {} });
}
