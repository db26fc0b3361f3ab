import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { loginFile, saveLogin } from "../../src/config/logins.ts";
import { logIn } from "../../src/features/mcp/login.ts";
import { sendJson, serve } from "../support/http.ts";
import { makeSettings } from "../support/settings.ts";
import { answerLikeHomeAssistant, EVERYTHING, startServers } from "./rig.ts";

// The reference server has no option for its host, and would listen on every interface.
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net"; const { listen } = Server.prototype;
  Server.prototype.listen = function (port) {
    return listen.call(this, +port, "127.0.0.1", () => process.send(this.address().port));
  };`;

async function everything(mode, PORT = "0") {
  const stdio = ["ignore", "ignore", "ignore", "ipc"];
  const child = spawn(process.execPath, ["--import", ON_LOOPBACK, EVERYTHING, mode], { env: { PORT }, stdio });
  onTestFinished(() => child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  return { port, kill: () => child.kill("SIGKILL") && once(child, "exit") };
}

test("the reference server over streamable HTTP, across its restart", async () => {
  const { port, kill } = await everything("streamableHttp");
  const ref = { url: `http://127.0.0.1:${port}/mcp`, timeout: "1h" };
  const { call, connected } = startServers(makeSettings({ mcp_servers: { ref } }));
  await connected();
  const cutOff = call("mcp_ref_trigger-long-running-operation", { duration: 3600, steps: 1 });
  expect((await call("mcp_ref_echo", { message: "one" })).text).toBe("Echo: one");
  await kill();
  expect(await cutOff).toMatchObject({ failed: true });
  expect((await call("mcp_ref_echo", { message: "two" })).text).toContain("ECONNREFUSED");
  await everything("streamableHttp", String(port));
  expect((await call("mcp_ref_echo", { message: "three" })).text).toBe("Echo: three");
});

test("the reference server over the older SSE transport, whether or not the settings say so", async () => {
  const { port } = await everything("sse");
  const url = `http://127.0.0.1:${port}/sse`;
  const mcp_servers = { told: { url, transport: "sse" }, found: { url }, wrong: { url: `${url}/nowhere` } };
  const { call, connected } = startServers(makeSettings({ mcp_servers }));
  await connected();
  expect((await call("mcp_told_echo", { message: "one" })).text).toBe("Echo: one");
  expect((await call("mcp_found_echo", { message: "two" })).text).toBe("Echo: two");
  expect((await call("mcp_wrong_connect")).text).toMatch(/status 404.*Cannot POST/s);
});

async function standIn(handle) {
  const { url, close } = await serve(handle);
  onTestFinished(close);
  return url;
}

test("Home Assistant: a wrong token is named, and a mended one is taken up", async () => {
  const url = await standIn((exchange) => answerLikeHomeAssistant(exchange, "made-up-right"));
  const home = { url: `${url}/api/mcp`, headers: { Authorization: "Bearer ${HA_TOKEN}" } };
  const settings = makeSettings({ mcp_servers: { home } }, { HA_TOKEN: "made-up-wrong" });
  const { call, connected } = startServers(settings);
  expect((await call("mcp_home_connect")).text).toContain("refused access (401)");
  settings.change([], { HA_TOKEN: "made-up-right" });
  await connected();
  expect((await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toBe("lamp is on");
});

test.each([500, 200])(
  "an older server that answers the discovery with a bare %i gets the handshake",
  async (status) => {
    const url = await standIn((exchange) => {
      if (String(exchange.body).includes("server/discover")) return exchange.response.writeHead(status).end();
      answerLikeHomeAssistant(exchange);
    });
    const { call, connected } = startServers(makeSettings({ mcp_servers: { home: { url } } }));
    await connected();
    expect((await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toBe("lamp is on");
  },
);

test("a server of a later revision is named as such", async () => {
  const error = { code: -32022, message: "Unsupported protocol version", data: { supported: ["2099-01-01"] } };
  const url = await standIn(({ response, body }) =>
    sendJson(response, { jsonrpc: "2.0", id: JSON.parse(body).id, error }, 400),
  );
  const { call } = startServers(makeSettings({ mcp_servers: { next: { url } } }));
  expect((await call("mcp_next_connect")).text).toContain("it speaks only revision 2099-01-01 of MCP");
});

test("a call is repeated when the session was forgotten, and not when it may have acted", async () => {
  const statuses = [404, 200, 500];
  const url = await standIn((exchange) => {
    const status = String(exchange.body).includes("tools/call") ? (statuses.shift() ?? 200) : 200;
    if (status !== 200) return exchange.response.writeHead(status).end();
    exchange.response.setHeader("mcp-session-id", "s");
    answerLikeHomeAssistant(exchange);
  });
  const { call, connected } = startServers(makeSettings({ mcp_servers: { home: { url } } }));
  await connected();
  expect((await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toBe("lamp is on");
  expect((await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toContain("status 500");
});

/** A server with OAuth: discovery, registration, PKCE, and refresh tokens that work once. */
async function protectedServer(metadata = {}) {
  const grant = { serial: 0, token: "none yet" };
  const base = await standIn((exchange) => {
    const { url, body, response } = exchange;
    const form = new URLSearchParams(String(body));
    if (url.pathname === "/mcp") return answerLikeHomeAssistant(exchange, grant.token);
    if (url.pathname === "/.well-known/oauth-authorization-server") {
      const endpoints = ["authorization", "token", "registration"].map((name) => [
        `${name}_endpoint`,
        `${base}/${name}`,
      ]);
      return sendJson(response, {
        issuer: base,
        response_types_supported: ["code"],
        ...Object.fromEntries(endpoints),
        ...metadata,
      });
    }
    if (url.pathname === "/registration") {
      // An OpenID provider takes a client for a web app unless told, and refuses it a loopback address.
      const client = JSON.parse(body);
      if (client.application_type !== "native") return sendJson(response, { error: "invalid_redirect_uri" }, 400);
      return sendJson(response, { ...client, client_id: "c1" }, 201);
    }
    if (url.pathname === "/authorization") {
      const { redirect_uri, state, code_challenge } = Object.fromEntries(url.searchParams);
      return response.writeHead(302, { location: `${redirect_uri}?state=${state}&code=${code_challenge}` }).end();
    }
    if (url.pathname !== "/token") return response.writeHead(404).end();
    const proof = createHash("sha256").update(`${form.get("code_verifier")}`);
    if (form.get("code") !== proof.digest("base64url") && form.get("refresh_token") !== `refresh-${grant.serial}`)
      return sendJson(response, { error: "invalid_grant" }, 400);
    grant.token = `access-${++grant.serial}`;
    sendJson(response, { access_token: grant.token, token_type: "Bearer", refresh_token: `refresh-${grant.serial}` });
  });
  const settings = makeSettings({ mcp_servers: { home: { url: `${base}/mcp` } } });
  const input = new PassThrough();
  const login = (show) => logIn(settings.home, "home", settings.config.mcp_servers.home, { show, input });
  return { base, grant, settings, input, login };
}

test("OAuth: a login serves a running client, renews itself, and stays with its address", async () => {
  const { base, grant, settings, login } = await protectedServer();
  const { call } = startServers(settings);
  expect((await call("mcp_home_connect")).text).toContain("limpet mcp login home");
  await login((page) => void fetch(page));
  expect(statSync(loginFile(settings.home, "mcp", "home")).mode & 0o777).toBe(0o600);
  await expect.poll(async () => (await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toBe("lamp is on");

  grant.token = "expired";
  expect((await call("mcp_home_HassTurnOn", { name: "fan" })).text).toBe("fan is on");
  expect(settings.secrets.mask("access-2 refresh-2")).toBe("[secret:home login] [secret:home login]");

  grant.token = "expired";
  const answers = await Promise.all(Array.from({ length: 20 }, () => call("mcp_home_HassTurnOn", { name: "fan" })));
  expect([answers.map(({ text }) => text), grant.serial]).toEqual([Array(20).fill("fan is on"), 3]);

  Object.assign(grant, { token: "revoked", serial: 9 });
  expect((await call("mcp_home_HassTurnOn", { name: "fan" })).text).toContain("limpet mcp login home");

  grant.token = "access-3";
  settings.change([[["mcp_servers", "home", "url"], `${base}/mcp?elsewhere`]]);
  expect((await call("mcp_home_connect")).text).toContain("401");
});

const ending = async (page) => (await fetch(page, { redirect: "manual" })).headers.get("location");

test("OAuth: the address can be pasted, an answer to another login is ignored, and a refusal is named", async () => {
  const { grant, input, login } = await protectedServer();
  await login(async (page) => input.write(`/callback?state=other&code=wrong\n${await ending(page)}\n`));
  expect(grant.serial).toBe(1);
  const refuse = async (page) => input.write(`${(await ending(page)).replace(/code=.*/, "error=access_denied")}\n`);
  await expect(login(refuse)).rejects.toThrow("Could not log in to home: access_denied");
});

test("OAuth: a code is redeemed only if the answer names the issuer that was asked", async () => {
  const { base, grant, input, login } = await protectedServer({ authorization_response_iss_parameter_supported: true });
  const naming = (iss) => async (page) => input.write(`${await ending(page)}${iss}\n`);
  await expect(login(naming("&iss=https://other.example"))).rejects.toThrow("Issuer mismatch");
  await expect(login(naming(""))).rejects.toThrow("Issuer mismatch");
  expect(grant.serial).toBe(0);
  await login(naming(`&iss=${base}`));
  expect(grant.serial).toBe(1);
});

test.each([
  ["as it is known", {}],
  ["otherwise", { issuer: "https://other.example/{tenant}" }],
])("OAuth: a login stored by release 0.1 is renewed by an issuer that calls itself %s", async (_, metadata) => {
  const { base, grant, settings } = await protectedServer(metadata);
  const issuer = `${base}/`;
  saveLogin(loginFile(settings.home, "mcp", "home"), {
    url: `${base}/mcp`,
    redirectUrl: "http://127.0.0.1:1/callback",
    client: { client_id: "c1", issuer },
    tokens: { access_token: "expired", token_type: "Bearer", refresh_token: "refresh-0", issuer },
  });
  const { call, connected } = startServers(settings);
  await connected();
  expect((await call("mcp_home_HassTurnOn", { name: "lamp" })).text).toBe("lamp is on");
  expect(grant.serial).toBe(1);
});
