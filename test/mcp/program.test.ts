import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { entryFor } from "../../src/features/mcp/entry.ts";
import { serve } from "../support/http.ts";
import { call, lastText, limpet, startLimpet } from "../support/limpet.ts";
import { writeHome } from "../support/settings.ts";
import { answerLikeHomeAssistant, peer, stubbornPeer } from "./rig.ts";

test("a server that is added, tested, used and removed beside a running gateway", async () => {
  const { url, close } = await serve((exchange) => answerLikeHomeAssistant(exchange, "made-up-token"));
  onTestFinished(close);
  const bot = await startLimpet();
  const add = ["mcp", "add", "home", `${url}/api/mcp`, "--header", "Authorization: Bearer made-up-token", "--trusted"];
  expect(await bot.run(...add)).toMatchObject({ status: 0 });
  expect(readFileSync(bot.home.config, "utf8")).toContain("Authorization: Bearer ${MCP_HOME_AUTHORIZATION}\n");
  expect(readFileSync(bot.home.env, "utf8")).toContain("MCP_HOME_AUTHORIZATION=made-up-token\n");
  expect((await bot.run("mcp", "test", "home")).stdout).toMatch(/mcp_home_HassTurnOn +Turns on a device/);
  expect(JSON.parse((await bot.run("mcp", "list", "--json")).stdout)).toMatchObject([{ name: "home", trusted: true }]);

  const turnOn = call("tool_call", { name: "mcp_home_HassTurnOn", arguments: { name: "lamp" } });
  bot.model.script(call("tool_search", { query: "turn on" }), turnOn, lastText);
  expect((await bot.run("chat", "-q", "Lamp on")).stdout).toContain("lamp is on");
  expect(lastText(bot.model.requests[1])).toContain("mcp_home_HassTurnOn");

  expect(await bot.run("mcp", "remove", "home")).toMatchObject({ status: 0 });
  bot.model.script(turnOn, lastText);
  expect((await bot.run("chat", "-q", "Again")).stdout).toContain("There is no tool");
});

test("the first turn reaches a server beside a silent one, and 200 tools add under 1,500 bytes", async () => {
  const TOOLS = Array.from({ length: 200 }, (_, index) => `look_up_record_${index}`).join();
  const mcp_servers = { silent: { command: "sleep", args: [600], timeout: "1h" }, big: peer({ TOOLS }) };
  const [plain, bot] = [await startLimpet({ start: false }), await startLimpet({ config: { mcp_servers } })];
  await plain.run("chat", "-q", "hi");
  bot.model.script(call("mcp_big_look_up_record_199"), lastText);
  expect((await bot.run("chat", "-q", "hi")).stdout).toContain("look_up_record_199");
  await bot.run("chat", "-q", "/new");
  await bot.run("chat", "-q", "hi");
  const [without, withTools] = [plain, bot].map(({ model }) => JSON.stringify(model.requests.at(-1)));
  expect(withTools).toContain("mcp_big_*: 200 tools");
  expect(withTools.length - without.length).toBeLessThan(1500);
});

test.each(["SIGTERM", "SIGKILL"])("a stubborn server behind a wrapper does not outlive %s", async (signal) => {
  const { config, alive } = stubbornPeer();
  const bot = await startLimpet({ config: { mcp_servers: { p: config } } });
  await expect.poll(() => bot.gateway.stderr).toContain("MCP server p is connected");
  expect(alive()).toHaveLength(1);
  await bot.stop(signal);
  await expect.poll(alive).toEqual([]);
});

test("a broken server fails its test, and can be removed though the settings do not load", async () => {
  const home = writeHome({ mcp_servers: { gone: { command: "./gone" }, wrong: { timeout: "soon" } } });
  expect(await limpet(home, ["mcp", "remove", "wrong"])).toMatchObject({ status: 0 });
  const { status, stderr } = await limpet(home, ["mcp", "test", "gone"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('MCP server gone: "./gone" cannot be started')]);
});

test("the transport of an address can be chosen, and a command has none", async () => {
  const home = writeHome({});
  await limpet(home, ["mcp", "add", "old", "http://127.0.0.1:1/sse", "--transport", "sse"]);
  expect(readFileSync(home.config, "utf8")).toContain("transport: sse");
  expect(await limpet(home, ["mcp", "add", "notes", "./notes", "--transport", "sse"])).toMatchObject({ status: 2 });
});

test("a server whose secret is not set is off, with a warning, and stops nothing else", async () => {
  const home = writeHome({ mcp_servers: { notes: { command: "./notes" }, home: { url: "${HA_URL}" } } });
  const { status, stdout, stderr } = await limpet(home, ["mcp", "list", "--json"]);
  expect([status, JSON.parse(stdout).map(({ name }) => name)]).toEqual([0, ["notes"]]);
  expect(stderr).toMatch(/config.yaml:\d+: mcp_servers.home.url needs HA_URL.*this server is off/);
  expect((await limpet(home, ["mcp", "add", "home", "./other"])).stderr).toContain("already");
});

test("secrets are found in variables, arguments and addresses", () => {
  const target = ["db", "--api-key", "k1", "--token=k2", "--port", "80", "postgres://ann:k3@db/notes"];
  expect(entryFor("my-db", { target, env: ["GITHUB_PAT=k4=", "MODE=fast", "API_KEY=${MINE}"] })).toEqual({
    entry: {
      command: "db",
      args: [
        "--api-key",
        "${MCP_MY_DB_API_KEY}",
        "--token=${MCP_MY_DB_TOKEN}",
        "--port",
        "80",
        "${MCP_MY_DB_ARGUMENT}",
      ],
      env: { GITHUB_PAT: "${MCP_MY_DB_GITHUB_PAT}", MODE: "fast", API_KEY: "${MINE}" },
    },
    variables: {
      MCP_MY_DB_API_KEY: "k1",
      MCP_MY_DB_TOKEN: "k2",
      MCP_MY_DB_ARGUMENT: "postgres://ann:k3@db/notes",
      MCP_MY_DB_GITHUB_PAT: "k4=",
    },
  });
  expect(entryFor("s", { target: ["https://example.com/mcp?v=2&apiKey=k5"] })).toEqual({
    entry: { url: "https://example.com/mcp?v=2&apiKey=${MCP_S_APIKEY}" },
    variables: { MCP_S_APIKEY: "k5" },
  });
});

test("a header that is a plain word stays, or that word would be masked in every chat", () => {
  const header = ["X-MCP-Toolsets: issues", "X-Token: sesame"];
  expect(entryFor("s", { target: ["http://127.0.0.1:1/mcp"], header }).variables).toEqual({ MCP_S_X_TOKEN: "sesame" });
});

test("an oddly named secret goes to .env too, and leaves with its server unless something else uses it", async () => {
  const home = writeHome({}, { MINE: "made-up-own" });
  const env = ["LOGIN=madeup1234", "apiKeyProd=made-up-2", "OWN=${MINE}", "REGION=us-east-1", "PROJECT=marketing"];
  await limpet(home, ["mcp", "add", "notes", ...env.flatMap((each) => ["--env", each]), "./notes"]);
  const address = "http://127.0.0.1:1/s/madeup0123456789abcdef0123/mcp";
  await limpet(home, ["mcp", "add", "notes-2", address, "--header", "X-Door: made-up-3"]);
  const config = readFileSync(home.config, "utf8");
  expect(config).not.toMatch(/made-?up/);
  expect(config).toMatch(/us-east-1.*marketing/s);

  await limpet(home, ["config", "set", "terminal.env", "[MCP_NOTES_LOGIN]"]);
  const stored = () => readFileSync(home.env, "utf8").match(/made-?up[\w-]*/g);
  const names = () => readFileSync(home.env, "utf8").match(/^\w+(?==)/gm);
  const before = names();
  const { stdout } = await limpet(home, ["mcp", "remove", "notes"]);
  expect(stdout.match(/(?<=Deleted )\w+/g)).toEqual(before.filter((name) => !names().includes(name)));
  expect(stored()).toEqual(["made-up-own", "madeup1234", "madeup0123456789abcdef0123", "made-up-3"]);
  await limpet(home, ["mcp", "remove", "notes-2"]);
  expect(stored()).toEqual(["made-up-own", "madeup1234"]);
});
