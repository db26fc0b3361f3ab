// Follows @daytonaio/api-client 0.220 and the toolbox daemon. Commands run on this machine, in a scratch home for each machine.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { sendJson, serve } from "../support/http.ts";

export const DAYTONA_KEY = "dtn_made_up_key";

export async function fakeDaytona(home) {
  const machines = [];
  const server = await serve(async ({ request, response, body, url }) => {
    const refuse = (status, message) => sendJson(response, { statusCode: status, message }, status);
    if (request.headers.authorization !== `Bearer ${DAYTONA_KEY}`) return refuse(401, "Invalid credentials");
    const json = request.headers["content-type"] === "application/json" ? JSON.parse(body) : undefined;
    const [, id, action] = /^\/(?:api\/sandbox|toolbox)\/?([^/]*)\/?(.*)$/.exec(url.pathname);
    const machine = machines.find((known) => known.id === id || known.name === id);

    if (request.method === "POST" && !id) {
      if (machines.some(({ name }) => name === json.name)) return refuse(409, "Sandbox already exists");
      machines.push({
        ...json,
        id: `id-${machines.length}`,
        state: "creating",
        toolboxProxyUrl: `${server.url}/toolbox`,
      });
      return sendJson(response, machines.at(-1));
    }
    if (!machine) return refuse(404, "Sandbox not found");
    if (request.method === "GET") {
      sendJson(response, machine);
      if (["creating", "starting"].includes(machine.state)) machine.state = "started";
      return;
    }
    if (action === "start" && machine.state !== "stopped") return refuse(409, "Sandbox state change in progress");
    if (action === "start") return sendJson(response, Object.assign(machine, { state: "starting" }));
    if (action === "network-settings") return sendJson(response, Object.assign(machine, json));
    if (machine.state !== "started") return refuse(400, "Sandbox is not started");
    if (action === "files/upload-v2") {
      const form = await new Response(body, {
        headers: { "content-type": request.headers["content-type"] },
      }).formData();
      writeFileSync(url.searchParams.get("path"), Buffer.from(await form.get("file").arrayBuffer()));
      return response.end();
    }
    if (action !== "process/execute") return refuse(404, "No such route");
    // The daemon splits at spaces outside quotes, and uses no shell.
    const [program, ...args] = json.command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
    const own = join(home, machine.name);
    mkdirSync(own, { recursive: true });
    const child = spawn(program, args, { cwd: own, env: { PATH: process.env.PATH, HOME: own }, detached: true });
    const [out, errors, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    sendJson(response, { exitCode, result: out + errors });
  });
  return { ...server, machines };
}
