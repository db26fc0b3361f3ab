import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { askGateway } from "../../src/app/control.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { openStore } from "../../src/store/store.ts";
import { serve } from "../support/http.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY } from "../support/model.ts";
import { startDashboard } from "./support.ts";

async function statusOf(url, headers = {}) {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("health is open, and the rest needs the token, a known host and its own origin", async () => {
  const bot = await startDashboard({ config: { dashboard: { allowed_hosts: "Limpet.test" } } });
  const { url, token, post } = bot;
  expect(await (await fetch(`${url}healthz`)).json()).toEqual({ status: "ok" });
  for (const path of ["events", "files/x", "unknown"]) expect(await statusOf(`${url}api/${path}`)).toBe(401);
  for (const path of ["overview", "say", "trigger/x"]) expect((await post(path, "{}", "wrong")).status).toBe(401);
  expect(await statusOf(url, { host: "other.test" })).toBe(403);
  expect(await statusOf(url, { host: "limpet.test", origin: "https://limpet.test" })).toBe(200);
  expect(await statusOf(url, { origin: "http://127.0.0.1:1" })).toBe(403);
  expect((await fetch(url)).headers.get("content-security-policy")).toContain("default-src 'none'");
  expect((await post("overview", "{")).status).toBe(400);
  expect((await post("overview", "x".repeat(1024 * 1024 + 1))).status).toBe(413);

  const env = readFileSync(bot.home.env, "utf8");
  expect(env).toContain(`LIMPET_DASHBOARD_TOKEN=${token}`);
  expect(bot.gateway.stderr).toContain(url);
  expect(bot.gateway.stderr).not.toContain(token);
  await bot.stop();
  expect(await bot.run("dashboard")).toMatchObject({ status: 1, stderr: expect.stringContaining("limpet gateway") });
  await bot.start();
  expect((await bot.run("dashboard")).stdout).toContain(token);
  expect(readFileSync(bot.home.env, "utf8")).toBe(env);
});

test("refusals, waits and confirmations are in the reader's language", async () => {
  const bot = await startDashboard({ config: { language: "ja" } });
  const kana = /[ぁ-ん]/;
  expect((await (await bot.post("trigger/nonesuch", "")).json()).error).toMatch(kana);
  expect(await bot.api("saveSecret", { name: "GH_TOKEN", value: "a-made-up-value" })).toMatch(kana);
  bot.model.script({ status: 429, error: "Slow down", headers: { "retry-after": "50" } });
  await bot.post("say", new URLSearchParams({ text: "Hello" }));
  await expect.poll(async () => (await bot.api("chat")).doing ?? "").toMatch(kana);
});

test("malformed input is explained in the browser's language, with no English but its names", async () => {
  const { url, token } = await startDashboard();
  async function refusal(language, path, input) {
    const headers = { authorization: `Bearer ${token}`, "accept-language": language };
    const body = typeof input === "string" ? input : JSON.stringify(input);
    return (await (await fetch(`${url}api/${path}`, { method: "POST", headers, body })).json()).error;
  }
  const tea = { name: "tea", schedule: "every 1d" };
  const cases = [
    ["usage", {}, "The field days is missing; add it."],
    ["usage", { days: 1.5 }, "The field days must be a whole number."],
    ["usage", { days: 0 }, "The field days must be 1 or more."],
    ["usage", { days: 400, x: 1 }, "The field days must be 366 or less. The request has no field x."],
    ["usage", [], "The request must be a JSON object."],
    ["usage", "{", "The request's body cannot be read as JSON."],
    ["say", "{", "The request's body cannot be read as a form."],
    ["nonesuch", {}, "There is no such route."],
    ["settleMessage", { id: 1, verb: "x" }, "The field verb must be one of: retry, dismiss."],
    ["forget", { target: "user", id: true }, "The field id is not valid."],
    ["saveSecret", { name: "A", value: "x" }, "The field value needs at least 6 characters."],
    ["saveJob", { ...tea, schedule: " " }, "The field schedule is empty."],
    ["saveJob", { ...tea, deliver: "x" }, "The field deliver must be a list."],
    ["saveJob", { ...tea, reminder: " " }, "The field reminder is empty."],
    ["saveJob", { ...tea, reminder: "Tea", name: "a\nb" }, "The job's name must be one line of 1 to 120 characters."],
  ];
  const names = /days|JSON|verb|retry|dismiss|value|schedule|deliver|reminder|name/g;
  for (const [path, input, english] of cases) {
    expect(await refusal("en", path, input)).toBe(english);
    for (const language of ["ja", "zh"])
      expect((await refusal(language, path, input)).replace(names, "")).not.toMatch(/[a-z]{3}/i);
  }
});

test("the code that a browser is opened with yields the token once", async () => {
  const bot = await startDashboard();
  const { code } = await askGateway(bot.home, "dashboard", "dashboard");
  expect((await bot.post("overview", "{}", code)).status).toBe(401);
  expect(await (await bot.post("sign-in", code, "")).text()).toBe(bot.token);
  for (const spent of [code, ""]) expect((await bot.post("sign-in", spent, "")).status).toBe(401);
});

test("the chat's events are not cached, and end when the token is changed", async () => {
  const bot = await startDashboard();
  const events = await fetch(`${bot.url}api/events`, { headers: { authorization: `Bearer ${bot.token}` } });
  expect(Object.fromEntries(events.headers)).toMatchObject({
    "content-type": "text/event-stream",
    "cache-control": "no-store",
  });
  const token = "made-up-token-of-some-length";
  await bot.run("config", "set", "LIMPET_DASHBOARD_TOKEN", token);
  const form = new FormData();
  form.set("text", "Not for the old token");
  await expect.poll(async () => (await bot.post("say", form, token)).status).toBe(202);
  expect(await events.text()).not.toContain("Not for the old token");
});

test("a trigger starts a job with outside text, and its token opens nothing else", async () => {
  const bot = await startDashboard();
  await bot.api("saveJob", { name: "door", schedule: "every 7d", prompt: "Say who rang." });
  const [, token] = /Bearer ([^"]+)/.exec((await bot.run("dashboard", "--trigger")).stdout);
  expect((await bot.post("overview", "{}", token)).status).toBe(401);
  expect((await bot.post("trigger/dor", "", token)).status).toBe(404);
  expect((await bot.post("trigger/door", "x".repeat(100_001), token)).status).toBe(400);
  // Sent in chunks, as by a client that does not know the length.
  expect((await bot.post("trigger/door", new Blob(["the courier"]).stream(), token)).status).toBe(202);
  expect((await bot.post("trigger/door", "a neighbour")).status).toBe(202);
  await expect.poll(async () => (await bot.api("runs")).items.map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect(lastText(bot.model.requests[0])).toContain("the courier");
  const session = (await bot.api("runs")).items[1].sessionId;
  const transcript = await bot.api("transcript", { session });
  expect(transcript.session.outside).toBe(true);

  const step = transcript.items.find(({ type }) => type === "assistant");
  const { parts } = await bot.api("step", { session, id: step.id });
  const [system, user] = bot.model.requests[0].messages;
  expect([parts[0].text, parts[2].text]).toEqual([system.content, user.content]);
  expect(parts.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(step.usage.inputTokens + step.usage.outputTokens);
});

test("pages leave out nothing, even of sessions with the same time", async () => {
  const bot = await startDashboard();
  const store = openStore(bot.home);
  const ids = Array.from({ length: 90 }, () => store.sessions.create("chat", TERMINAL_ORIGIN, undefined, 1000));
  store.db.close();
  let page = await bot.api("sessions");
  const seen = [...page.items];
  while (page.next) {
    page = await bot.api("sessions", { cursor: page.next });
    seen.push(...page.items);
  }
  expect(seen.map(({ id }) => id).sort()).toEqual(ids.sort());
});

test("a page of a transcript holds the results of its calls", async () => {
  const bot = await startDashboard();
  const store = openStore(bot.home);
  const session = store.sessions.create("chat", TERMINAL_ORIGIN);
  const ids = Array.from({ length: 30 }, (_, index) => `call ${index}`);
  for (const id of ids) {
    store.sessions.append(session, { type: "assistant", text: "", calls: [{ id, name: "terminal", arguments: "{}" }] });
    store.sessions.append(session, { type: "started", callId: id });
    store.sessions.append(session, { type: "result", callId: id, name: "terminal", text: "done" });
  }
  store.db.close();
  const seen = [];
  for (let cursor = 0; cursor !== undefined; ) {
    const { items, next } = await bot.api("transcript", { session, cursor });
    const called = items.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
    expect(items.filter(({ type }) => type === "result").map(({ callId }) => callId)).toEqual(called);
    seen.push(...called);
    cursor = next;
  }
  expect(seen).toEqual(ids);
});

test("an edit keeps a reminder's time, and never saves a mask in place of a secret", async () => {
  const bot = await startDashboard();
  const tea = { name: "tea", schedule: "in 20m" };
  const edit = async (name, change) =>
    bot.api("saveJob", { name, version: (await bot.api("job", { name })).version, ...change });
  await bot.api("saveJob", { ...tea, reminder: "Tea" });
  const { next_run } = await bot.api("job", { name: "tea" });
  await edit("tea", { reminder: "Green tea" });
  expect(await bot.api("job", { name: "tea" })).toMatchObject({ reminder: "Green tea", next_run });
  expect((await edit("tea", { reminder: "" })).error).toContain("reminder is empty");
  await edit("tea", { schedule: "in 20m" });
  expect((await bot.api("job", { name: "tea" })).next_run > next_run).toBe(true);

  const keyed = { name: "keyed", schedule: "every 7d" };
  await bot.api("saveJob", { ...keyed, script: `echo ${MODEL_KEY}` });
  const { script } = await bot.api("job", { name: "keyed" });
  expect((await edit("keyed", { script })).error).toContain("in place of the secret");
});

test("a page that hangs up ends the question to the model about its schedule", async () => {
  const [page, asked] = [new AbortController(), []];
  const silent = await serve(({ request, response }) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    asked.push(once(response, "close"));
    page.abort();
  });
  onTestFinished(silent.close);
  const bot = await startDashboard({ config: { model: { base_url: `${silent.url}/v1` } } });
  const saving = fetch(`${bot.url}api/saveJob`, {
    method: "POST",
    body: JSON.stringify({ name: "tea", schedule: "whenever the kettle is free", reminder: "Tea" }),
    headers: { authorization: `Bearer ${bot.token}` },
    signal: page.signal,
  });
  await expect(saving).rejects.toThrow("aborted");
  expect(await Promise.all(asked)).toHaveLength(1);
});

test("a taken port is a warning, and the gateway goes on", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const { port } = other.address();
  const bot = await startLimpet({ script: ["Still here."], config: { dashboard: { port } } });
  expect(bot.gateway.stderr).toContain(`port ${port} is taken`);
  expect((await bot.run("dashboard")).stderr).toContain(`port ${port} is taken`);
  expect((await bot.run("chat", "-q", "hello")).stdout).toContain("Still here.");
});

test("a session that /goal begins is named after the goal, which links to it", async () => {
  const bot = await startDashboard();
  const done = call("tool_call", { name: "goal", arguments: { action: "done", text: "Counted." } });
  bot.model.script(done, "Counted.");
  await bot.post("say", new URLSearchParams({ text: "/goal Count the boats" }));
  await expect.poll(async () => (await bot.api("task", { id: 1 })).status).toBe("done");
  const { sessionId } = await bot.api("task", { id: 1 });
  const listed = async () => (await bot.api("sessions")).items.find(({ id }) => id === sessionId);
  expect(await listed()).toMatchObject({ title: "Count the boats" });
  await bot.post("say", new URLSearchParams({ text: "/new" }));
  await expect.poll(listed).toMatchObject({ title: "Count the boats", summary: expect.any(String) });
});

test("a session of attachments alone is titled in its reader's language", async () => {
  const bot = await startDashboard({ config: { language: "ja" } });
  const form = new FormData();
  form.set("text", "");
  form.set("files", new File(["tides"], "tides.txt"));
  await bot.post("say", form);
  await expect.poll(() => bot.model.requests).toHaveLength(1);
  await bot.post("say", new URLSearchParams({ text: "/new" }));
  await expect.poll(async () => (await bot.api("sessions")).items.map(({ title }) => title)).toContain("添付ファイル");
});
