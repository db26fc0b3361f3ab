import { expect, test } from "vitest";
import { mcpTools } from "../../src/features/mcp/tools.ts";
import { makeRun, makeSettings } from "../support/settings.ts";
import { EVERYTHING, peer, startServers, stubbornPeer } from "./rig.ts";

async function connect(mcp_servers, env = {}) {
  const settings = makeSettings({ mcp_servers }, env);
  const rig = startServers(settings);
  await rig.connected();
  return { ...rig, settings };
}

test("the reference server: tools, variables, images and resources", async () => {
  const server = { command: process.execPath, args: [EVERYTHING, "stdio"], env: { GIVEN: "${GIVEN_TOKEN}" } };
  const { call, find } = await connect({ ref: server }, { GIVEN_TOKEN: "made-up-one", OTHER_TOKEN: "made-up-two" });
  expect(find("mcp_ref_get-sum").parameters.required).toEqual(["a", "b"]);
  expect(await call("mcp_ref_echo", { message: "潮" })).toMatchObject({
    text: "Echo: 潮",
    failed: false,
  });
  expect(await call("mcp_ref_get-sum", { a: "x" })).toMatchObject({ failed: true });

  const { text: variables } = await call("mcp_ref_get-env");
  expect(variables).toContain("made-up-one");
  expect(variables).not.toMatch(/made-up-two|VITEST/);

  const { images } = await call("mcp_ref_get-tiny-image");
  expect(images.map(({ mime, data }) => [mime, data.toString("latin1", 1, 4)])).toEqual([["image/png", "PNG"]]);

  const { text: listing } = await call("mcp_ref_list_resources");
  expect(listing).toContain("{resourceId}");
  expect((await call("mcp_ref_read_resource", { uri: listing.split(" | ")[0] })).text).toMatch(/^# /);
  const run = makeRun();
  expect(await call("mcp_ref_read_resource", { uri: "no://where" }, run)).toMatchObject({ failed: true });
  expect(run.holdsOutsideText()).toBe(true);
});

test("filters, trust and being always offered", async () => {
  const tools = { include: ["get.*", "list"], exclude: "*secret" };
  const server = { ...peer({ TOOLS: "get.time,get.secret,getting,list" }), tools, trusted: true, always_offered: true };
  const { names, find, call } = await connect({ "my home": server, off: { ...peer(), enabled: false } });
  expect(names()).toEqual(["mcp_my_home_get_time", "mcp_my_home_list"]);
  expect(find("mcp_my_home_list").summary).toBeUndefined();
  const run = makeRun();
  expect(await call("mcp_my_home_get_time", {}, run)).toMatchObject({ text: "get.time" });
  expect(run.holdsOutsideText()).toBe(false);
});

test("200 tools take one short line, and each has a valid name of its own", async () => {
  const TOOLS = ["a.b", "a/b", ...Array.from({ length: 198 }, (_, index) => `${"long".repeat(20)}${index}`)];
  const { servers, names, call } = await connect({ big: peer({ TOOLS: TOOLS.join() }) });
  expect(new Set(names().filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(200);
  const lines = new Set(mcpTools(servers).map(({ group, summary }) => `${group}: ${summary}`));
  expect([...lines]).toEqual([expect.stringMatching(/^mcp_big_\*: 200 tools, such as .{1,600}$/)]);
  expect((await call(names()[1])).text).toBe("a/b");
});

test("of a server that is not trusted, only short names are in the prompt", async () => {
  const long = ["now_say_a_whole_sentence", "nowSayAWholeSentenceToo", "x".repeat(33)];
  const server = peer({ TOOLS: [...long, "list_issues"].join() });
  const { find } = await connect({ far: server, own: { ...server, trusted: true } });
  expect(find("mcp_far_list_issues").summary).toBe("4 tools, such as list_issues");
  expect(find("mcp_own_list_issues").summary).toContain(long.join(", "));
});

test("results that a provider would refuse become text", async () => {
  const { call } = await connect({ p: peer() });
  const content = [{ type: "image", mimeType: "image/png", data: btoa("<svg/>") }];
  expect(await call("mcp_p_shape", { content, structuredContent: { depth: 3 } })).toMatchObject({
    text: '[image/png, 6 bytes, not shown]\n{"depth":3}',
    images: [],
  });
});

test("an odd schema costs neither its tool nor the server", async () => {
  const odd = {
    shape: { inputSchema: { type: "object", properties: { any: true } }, outputSchema: { $ref: "#/nowhere" } },
    untyped: { inputSchema: { anyOf: [{ properties: { id: { type: "string" } } }] }, description: null },
    bare: { inputSchema: null },
    nameless: { name: 7 },
  };
  const { find, names, call } = await connect({
    p: peer({ TOOLS: Object.keys(odd).join(), SCHEMAS: JSON.stringify(odd) }),
  });
  expect(names().map((name) => [name, find(name).parameters])).toEqual([
    ["mcp_p_shape", { type: "object", properties: { any: {} } }],
    ["mcp_p_untyped", { type: "object", properties: { id: { type: "string" } } }],
    ["mcp_p_bare", { type: "object", properties: {} }],
  ]);
  expect(await call("mcp_p_shape", { content: [{ type: "text", text: "fine" }] })).toMatchObject({ text: "fine" });
});

test("a changed tool list is taken up, and a call ends at its deadline or with its run", async () => {
  const { call, names, settings, connected } = await connect({ p: peer() });
  const stop = new AbortController();
  const run = makeRun({ signal: stop.signal });
  await call("mcp_p_grow", {}, run);
  await expect.poll(names).toContain("mcp_p_cancelled");
  const hanging = call("mcp_p_hang", {}, run);
  await call("mcp_p_shape");
  stop.abort(new Error("stopped"));
  await expect(hanging).rejects.toThrow("stopped");
  expect((await call("mcp_p_cancelled")).text).toBe("1");

  settings.change([[["mcp_servers", "p", "timeout"], "50ms"]]);
  await connected();
  expect(await call("mcp_p_hang")).toMatchObject({ failed: true, text: expect.stringContaining("within 50ms") });
});

test("a server that dies in a call says why, and is back for the next", async () => {
  const { call } = await connect({ p: peer() });
  expect((await call("mcp_p_die")).text).toBe("MCP server p: it ended with status 3. out of cheese");
  expect((await call("mcp_p_grow")).text).toBe("grow");
});

test("dead and silent servers delay no other, and are named", async () => {
  const silent = { command: "sleep", args: [600], timeout: "1h" };
  const settings = makeSettings({ mcp_servers: { silent, absent: { command: "./absent" }, p: peer() } });
  const { servers, call, names } = startServers(settings);
  await servers.ready(makeRun().signal);
  await expect.poll(names).toContain("mcp_p_grow");
  expect(servers.status().map(({ state }) => state)).toEqual(["starting", "down", "connected"]);
  expect((await call("mcp_absent_connect")).text).toMatch(/"\.\/absent" cannot be started in .*ENOENT/);
});

test("one process tree serves all calls, is replaced only when its settings change, and ends", async () => {
  const { config, started, alive } = stubbornPeer();
  const { call, servers, settings, connected } = await connect({ p: config });
  await Promise.all(Array.from({ length: 20 }, () => call("mcp_p_shape")));
  settings.change([[["log_level"], "debug"]]);
  await call("mcp_p_shape");
  expect(started()).toHaveLength(1);

  settings.change([[["mcp_servers", "p", "env", "MODE"], "b"]]);
  await connected();
  expect(alive()).toEqual([started()[1]]);
  await servers.close();
  expect(alive()).toEqual([]);
});

test("a server needs a command or a url, and a misspelt key is named", () => {
  expect(() => makeSettings({ mcp_servers: { p: { trusted: true } } })).toThrow("mcp_servers.p needs either a command");
  expect(() => makeSettings({ mcp_servers: { p: { comand: "x" } } })).toThrow("mcp_servers.p needs either a command");
  expect(() => makeSettings({ mcp_servers: { p: { command: "x", trust: true } } })).toThrow("mcp_servers.p.trusted");
});
