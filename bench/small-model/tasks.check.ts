// Short tasks for a real model, each in a new home. A task is judged by what it left behind, or by a fact in its answer.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { completeHome } from "../../src/config/home.ts";
import { serve } from "../../test/support/http.ts";
import { launch, limpet } from "../../test/support/limpet.ts";
import { writeHome } from "../../test/support/settings.ts";
import { SERVER } from "./server.ts";

const read = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : "");

function write(folder, name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const lineOf = ({ role, content, tool_calls = [] }) =>
  [`${role}:`, content?.slice(0, 400), ...tool_calls.map((call) => JSON.stringify(call.function))].join(" ");

/** A home whose requests are noted on their way to the server. */
async function start() {
  const requests = [];
  const relay = await serve(async ({ request, response, body, url }) => {
    if (url.pathname.endsWith("/chat/completions")) requests.push(JSON.parse(body));
    const reply = await fetch(SERVER + url.pathname, { method: request.method, body: body.length ? body : undefined });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    for await (const chunk of reply.body) response.write(chunk);
    response.end();
  });
  onTestFinished(relay.close);
  const model = { provider: "llama.cpp", base_url: `${relay.url}/v1`, default: "small", context_length: 8192 };
  const home = writeHome({
    model: { ...model, max_output_tokens: 200, extra_body: { temperature: 0 } },
    limits: { model_silence: "5m", steps_per_turn: 5 },
    terminal: { network: false },
    dashboard: { port: 0 },
  });
  completeHome(home);
  async function run(...args) {
    const from = requests.length;
    const { stdout, stderr } = await limpet(home, args);
    const said = requests.slice(from).at(-1)?.messages.slice(1) ?? [];
    if (said.length > 0) console.log([...said.map(lineOf), `answer: ${stdout}${stderr}`].join("\n"));
    return stdout;
  }
  return { home, requests, run, ask: (text) => run("chat", "-q", text) };
}

test("a plain answer", async () => {
  const { ask } = await start();
  expect(await ask("What is the capital of France?")).toContain("Paris");
});

test("run a command", async () => {
  const { ask } = await start();
  expect(await ask("Run the command `expr 4817 + 2966` and tell me what it prints.")).toMatch(/7,?783/);
});

test("write a file", async () => {
  const { ask, home } = await start();
  await ask('Write "buy oats" to the file list.txt.');
  expect(read(home.files, "list.txt")).toContain("buy oats");
});

test("read a file", async () => {
  const { ask, home } = await start();
  write(home.files, "door.txt", "The door code is 5821.\n");
  expect(await ask("Read the file door.txt and tell me the door code.")).toContain("5821");
});

test("save a memory", async () => {
  const { ask, home } = await start();
  await ask("Remember that my cat is called Biscuit.");
  expect(read(home.workspace, "USER.md") + read(home.workspace, "MEMORY.md")).toContain("Biscuit");
});

test("recall a memory in a new session", async () => {
  const { ask, home } = await start();
  write(home.workspace, "USER.md", "- Their cat is called Biscuit.\n");
  expect(await ask("What is my cat called?")).toContain("Biscuit");
});

test("a reminder in everyday words", async () => {
  const { ask, run } = await start();
  await ask("Remind me in twenty minutes to take the bread out.");
  const jobs = await run("cron", "list", "--json");
  expect(jobs).toMatch(/bread/i);
  expect(jobs).not.toMatch(/every/i);
});

test("load a skill", async () => {
  const { ask, requests } = await start();
  await ask("Load the skill watch-for-changes and tell me its first step.");
  expect(JSON.stringify(requests)).toContain("what counts as news");
});

test("a tool that is not offered in full", async () => {
  const { ask, requests } = await start();
  await ask("Use the settings tool to look up limits.usd_per_day.");
  const results = requests.at(-1).messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => content)).toContainEqual(expect.stringMatching(/^[^{]*\b10\b/));
});

test("a heartbeat with nothing to say", async () => {
  const { home, run } = await start();
  write(home.files, "alerts.txt", "No alerts.\n");
  write(home.workspace, "HEARTBEAT.md", "- Read the file alerts.txt, and tell me if it lists an alert.\n");
  // The heartbeat is a job only once a gateway has started.
  const gateway = launch(home, ["gateway"]);
  await expect
    .poll(() => gateway.stderr)
    .toContain("Limpet is running")
    .finally(() => gateway.child.kill());
  await gateway.exited;
  expect(await run("cron", "run", "heartbeat")).toContain("had nothing to send");
});
