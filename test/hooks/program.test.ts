import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readText } from "../../src/base/files.ts";
import { serve } from "../support/http.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";

const POINTS = [
  ...["message_in", "session_start", "before_model_call", "after_model_call"],
  ...["before_tool_call", "after_tool_call", "message_out", "session_end"],
];

test("a hook added to a running gateway sees all eight points, and blocks a call", async () => {
  const visits = [];
  const site = await serve(({ url, response }) => {
    visits.push(url.pathname);
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>High water at noon</h1>");
  });
  onTestFinished(site.close);
  const bot = await startLimpet({
    config: { web: { allow_private: new URL(site.url).host }, hooks: { timeout: "1m" } },
  });
  const trace = join(bot.home.logs, "trace");
  writeFileSync(
    join(bot.home.hooks, "trace.mjs"),
    `import { appendFileSync } from "node:fs";
    const note = (point) => (event) => {
      appendFileSync(${JSON.stringify(trace)}, point + "\\n");
      if (event.arguments?.url.endsWith("/ads")) return { block: "No adverts." };
    };
    ${POINTS.map((point) => `export const ${point} = note("${point}");`).join("\n")}`,
  );
  bot.model.script(...["/ads", "/tides"].map((path) => call("web_extract", { url: site.url + path })), lastText);
  expect((await bot.run("chat", "-q", "Tides?")).stdout).toContain("High water at noon");
  expect(lastText(bot.model.requests[1])).toContain("A hook blocked this call: No adverts. (trace.mjs)");
  expect(visits).toEqual(["/tides"]);
  await bot.run("chat", "-q", "/new");
  await expect.poll(() => new Set(readText(trace)?.trim().split("\n"))).toEqual(new Set(POINTS));

  writeFileSync(join(bot.home.hooks, "broken.mjs"), "export {");
  const { status, stdout } = await bot.run("hooks", "--json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toEqual([
    { name: "broken.mjs", points: [], problem: expect.stringContaining("SyntaxError") },
    { name: "trace.mjs", points: POINTS.toSorted() },
  ]);
});

test("the manual's logger has written its line when a single question ends", async () => {
  const script = [call("terminal", { command: "echo ebb" }), "Done."];
  const config = { terminal: { backend: "local", approval: "never" }, hooks: { timeout: "1m" } };
  const bot = await startLimpet({ script, config, start: false });
  mkdirSync(bot.home.hooks);
  writeFileSync(
    join(bot.home.hooks, "commands.mjs"),
    /```js\n(.*?)```/s.exec(readFileSync("docs/hooks.md", "utf8"))[1],
  );
  await bot.run("chat", "-q", "Run it");
  expect(JSON.parse(readText(join(bot.home.logs, "commands.jsonl")))).toEqual({
    time: expect.any(String),
    session: expect.any(String),
    command: "echo ebb",
    result: expect.stringContaining("ebb"),
  });
});
