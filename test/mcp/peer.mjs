// A stdio server that misbehaves on request. It notes its process id in the file $PIDS.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { PIDS, TOOLS = "die,hang,grow,shape", STUBBORN, SCHEMAS = "{}" } = process.env;
if (PIDS) appendFileSync(PIDS, `${process.pid}\n`);
if (STUBBORN) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 60_000);
}

const PAGE = 50;
const names = TOOLS.split(",");
const cancelled = [];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "peer", version: "1" },
  }),
  ping: () => ({}),
  "notifications/cancelled": ({ requestId }) => void cancelled.push(requestId),
  "tools/list": ({ cursor = "0" }) => ({
    tools: names
      .slice(+cursor, +cursor + PAGE)
      .map((name) => ({ name, inputSchema: { type: "object" }, ...JSON.parse(SCHEMAS)[name] })),
    nextCursor: +cursor + PAGE < names.length ? String(+cursor + PAGE) : undefined,
  }),
  "tools/call"({ name, arguments: input }) {
    if (name === "hang") return;
    if (name === "shape") return input;
    if (name === "cancelled") return text(cancelled.length);
    if (name === "die") {
      console.error("out of cheese");
      process.exit(3);
    }
    if (name === "grow") {
      names.push("cancelled");
      send({ method: "notifications/tools/list_changed" });
    }
    return text(name);
  },
};

console.log("A banner that is no JSON");
let opened = false;
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  // Some older servers take nothing before the handshake.
  if (!opened && method !== "initialize") process.exit(1);
  opened = true;
  const result = methods[method]?.(params ?? {});
  if (result) send({ id, result });
}
