import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot, readText } from "../../src/base/files.ts";
import { checkHook } from "../../src/features/hooks/check.ts";
import { Hooks } from "../../src/features/hooks/hooks.ts";
import { makeSettings } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

const WHERE = { sessionId: "s1", channel: "terminal", chat: "local" };
const [LOGGER, GUARD] = [...readFileSync("docs/hooks.md", "utf8").matchAll(/```js\n(.*?)```/gs)].map(
  ([, code]) => code,
);

function start(files, config = {}, env = {}) {
  const settings = makeSettings({ hooks: { timeout: "60s" }, ...config }, env);
  const write = (name, source) => writeFileSync(join(settings.home.hooks, name), source);
  for (const [name, source] of Object.entries(files)) write(name, source);
  const reports = [];
  const hooks = new Hooks(settings, pino({ enabled: false }), { notifyOwner: (alert) => reports.push(String(alert)) });
  onTestFinished(() => hooks.close());
  const guard = (tool = "terminal", input = {}) =>
    hooks.fire("before_tool_call", { ...WHERE, tool, arguments: input }).then((reason) => reason?.toString());
  return { hooks, home: settings.home, settings, write, reports, guard };
}

test("the manual's logger records a command, with secrets masked", async () => {
  const { hooks, home } = start({ "commands.mjs": LOGGER }, {}, { API_TOKEN: "made-up-secret" });
  const call = { ...WHERE, arguments: { command: "echo made-up-secret" }, result: "ok", failed: false, durationMs: 3 };
  await hooks.fire("after_tool_call", { ...call, tool: "read_file" });
  await hooks.fire("after_tool_call", { ...call, tool: "terminal" });
  await expect
    .poll(() => JSON.parse(readText(join(home.logs, "commands.jsonl"))))
    .toEqual({
      time: expect.stringMatching(/^20.*Z$/),
      session: "s1",
      command: "echo [secret:API_TOKEN]",
      result: "ok",
    });
});

test("a guard is in force from the call after it is written, edited or removed", async () => {
  const { guard, write, home, reports } = start({ "_helper.mjs": "throw 1", "notes.txt": "" });
  expect(await guard()).toBeUndefined();
  write("push.js", GUARD);
  expect(await guard("terminal", { command: "git push" })).toBe("Ask me to push. (push.js)");
  expect(await guard("terminal", { command: "git pull" })).toBeUndefined();
  write("push.js", 'export const before_tool_call = async () => ({ block: "never" });');
  expect(await guard()).toContain("never");
  rmSync(home.hooks, { recursive: true });
  expect(await guard()).toBeUndefined();
  expect(reports).toEqual([]);
});

test.each([
  ["throw new Error('oops')", "threw Error: oops"],
  ["process.exit(3)", "exited with status 3"],
  ["for (;;);", "did not finish within"],
  ["return new Promise(() => {})", "did not finish within"],
])("a guard that does `%s` blocks that call only, and is reported", async (code, problem) => {
  const source = `export function before_tool_call({ tool }) { if (tool === "bad") { ${code} } }`;
  const { guard, reports, settings } = start({ "guard.mjs": source });
  expect(await guard("good")).toBeUndefined();
  if (problem.includes("finish")) settings.change([[["hooks", "timeout"], "100ms"]]);
  expect(await guard("bad")).toContain(problem);
  settings.change([[["hooks", "timeout"], "60s"]]);
  expect(await guard("good")).toBeUndefined();
  expect(reports).toEqual([expect.stringContaining(`The hook guard.mjs ${problem}`)]);
});

test("a watcher that hangs holds up neither its event nor other hooks", async () => {
  const files = { "spin.mjs": "export function message_in() { for (;;); }", "push.mjs": GUARD };
  const { hooks, guard, reports } = start(files, { hooks: { timeout: "1h" } });
  await hooks.fire("message_in", { ...WHERE, sender: "ann", text: "hi" });
  expect(await guard("terminal", { command: "git push" })).toContain("Ask me");
  expect(await guard("read_file")).toBeUndefined();
  expect(reports).toEqual([]);
});

test("a module that does not load blocks calls only if it is a guard, and is reported once", async () => {
  const { guard, write, reports } = start({ "watch.mjs": "export function message_in( {" });
  expect(await guard()).toBeUndefined();
  write("guard.mjs", "export function before_tool_call( {");
  for (const _ of [1, 2])
    expect(await guard()).toMatch(/^The hook guard.mjs could not be loaded: it threw SyntaxError/);
  expect(reports).toEqual([expect.stringContaining("watch.mjs"), expect.stringContaining("guard.mjs")]);
});

test("a misspelt point and a stray rejection are reported", async () => {
  const { guard, reports } = start({
    "a.mjs": "export function beforeToolCall() {}",
    "b.mjs": "export function before_tool_call() { setTimeout(() => Promise.reject(new Error('late')), 200); }",
  });
  await guard();
  await expect.poll(() => reports.join()).toMatch(/a.mjs exports beforeToolCall, but must.*b.mjs threw Error: late/);
});

test("checking a hook runs none of it", async () => {
  const trace = join(scratch(), "ran");
  const source = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(trace)}, "");\n${GUARD}`;
  expect(await checkHook(source)).toEqual(["before_tool_call"]);
  expect(existsSync(trace)).toBe(false);
});

test.each([
  ["export function message_in( {", "would not load"],
  ['import { append } from "node:fs"; export function message_in() {}', "export named 'append'"],
  ['import "left-pad"; export function message_in() {}', 'imports "left-pad"'],
  ["export default {}", "exports default, but must"],
  ["module.exports = { message_in() {} }", "exports nothing"],
])("checking refuses `%s`", async (source, problem) => {
  await expect(checkHook(source)).rejects.toThrow(problem);
});

test("the package's types accept the manual's hooks and catch a mistake", () => {
  const folder = scratch();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packageRoot, join(folder, "node_modules/limpet"));
  symlinkSync(join(packageRoot, "node_modules/@types"), join(folder, "node_modules/@types"));
  const files = {
    "logger.mjs": LOGGER,
    "guard.mjs": GUARD,
    "wrong.mjs": LOGGER.replace("event.result", "event.output"),
  };
  for (const [name, source] of Object.entries(files)) writeFileSync(join(folder, name), source);
  const options = "--noEmit --checkJs --strict --skipLibCheck --module nodenext --types node".split(" ");
  const tsc = join(packageRoot, "node_modules/.bin/tsc");
  const { stdout } = spawnSync(tsc, [...options, ...Object.keys(files)], { cwd: folder, encoding: "utf8" });
  expect(stdout.trim().split("\n")).toEqual([expect.stringMatching(/^wrong.mjs.*'output' does not exist/)]);
});
