// Writing to a background command, and the prompt's lines on the machine.
import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { Keyboard } from "../../src/features/shell/keyboard.ts";
import { machineSection } from "../../src/features/shell/machine.ts";
import { Output } from "../../src/features/shell/output.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { serve } from "../support/http.ts";
import { call, lastText } from "../support/limpet.ts";
import { makeRun, makeSettings, openTestApp } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { startWorld, until } from "../tasks/support.ts";
import { makeSandbox, uniqueSleep } from "./support.ts";

describe.skipIf(missing("bwrap", "script"))("a background command", () => {
  test("is written to by the model, in a terminal", async () => {
    const { model, ask, told } = await startWorld({ terminal: { backend: "sandbox" } });
    model.respondWith((request) => `Saw ${/Hello \w.*/.exec(lastText(request))?.[0]}`);
    const command = 'read -p "Name? " name; [ -t 0 ] && echo "Hello $name at $(stty size)"';
    model.script(call("process", { action: "start", command, pty: true }));
    model.script(call("process", { action: "write", id: 1, input: "Ann" }));
    await ask("go", "Saw");
    await told("Saw Hello Ann at 40 120");
  });

  test("of a subagent reaches the hosts that the owner named to its parent", async () => {
    const { url, close } = await serve(({ response }) => response.end("served"));
    onTestFinished(close);
    const web = { allow_private: [new URL(url).host] };
    const { model, ask, app } = await startWorld({ terminal: { backend: "sandbox" }, web });
    model.script(call("delegate_task", { tasks: [{ goal: "Fetch it" }] }));
    model.script(call("process", { action: "start", command: `curl -s ${url}` }));
    model.respondWith(() => "Started.");
    await ask(`Fetch ${url}`, "Started.");
    await until(() => app.tasks.table.get(1).status !== "running");
    expect(app.tasks.table.get(1).output).toBe("served");
  });

  test("takes a password unseen, and Ctrl-C", async () => {
    const { exec, settings } = makeSandbox();
    const [keyboard, output] = [new Keyboard(true), new Output(settings.secrets)];
    const { sleep, count } = uniqueSleep();
    const running = exec(`read -sp Password: word; echo " $(wc -c <<<$word)"; ${sleep}`, { keyboard, output });
    await expect.poll(() => output.text()).toBe("Password:");
    keyboard.type("hunter2");
    await expect.poll(count).toBe(1);
    keyboard.type("\x03");
    expect(await running).toMatchObject({ output: "Password: 8\n^C", exitCode: 130 });
  });

  test.each([
    ["reads nothing", false, ""],
    ["has closed its input", false, "exec <&-;"],
    ["has a terminal", true, ""],
  ])("can be stopped after all the input it may take, when it %s", async (_, hasTerminal, first) => {
    const [keyboard, stop] = [new Keyboard(hasTerminal), new AbortController()];
    const { sleep, count } = uniqueSleep();
    const running = makeSandbox().exec(`${first} ${sleep}`, { keyboard, signal: stop.signal });
    await expect.poll(count).toBe(1);
    for (let line = 0; line < 15; line++) keyboard.type("x".repeat(2048));
    expect(() => keyboard.type("x".repeat(2048))).toThrow("32000 bytes of input");
    stop.abort(new Error("Stopped"));
    await expect(running).rejects.toThrow("Stopped");
    await expect.poll(count).toBe(0);
  });
});

describe("a write", () => {
  function open(terminal, command, starter = makeRun(), env = {}) {
    const app = openTestApp(makeSettings({ terminal }, env));
    const tool = app.extensions.tools().find(({ name }) => name === "process");
    tool.run({ action: "start", command }, starter);
    const write = { action: "write", id: 1, input: "id" };
    return { app, tool, write, ask: async (run = starter) => tool.approval(write, run) };
  }

  test("asks where commands do, even for an allowed program", async () => {
    const request = await open({ backend: "local", allow: ["bash", "id"] }, "bash").ask();
    expect(request).toEqual({ reason: expect.anything(), action: expect.stringMatching(/^bash <<< '?id/) });
  });

  test("asks in a group whose command got a key for once", async () => {
    const group = makeRun({ origin: { ...TERMINAL_ORIGIN, audience: "group:a:1" } });
    const terminal = { backend: "local", approval: "never", env: ["KEY"] };
    const env = { KEY: randomUUID() };
    expect(String((await open(terminal, "X=$KEY bash", group, env).ask()).reason)).toContain("KEY");
    expect(await open(terminal, "bash", group, env).ask()).toBeUndefined();
  });

  test("is refused to a job's command from its chat, and where there is no input", async () => {
    const job = makeRun({ job: { name: "report", secrets: [], commands: [] } });
    await expect(open({}, "bash", job).ask(makeRun())).rejects.toThrow("Only the job or chat that started it");
    await expect(open({ backend: "modal" }, "bash").ask()).rejects.toThrow("no input");
  });

  test("after outside text makes the output outside text", () => {
    const { tool, write } = open({}, "cat");
    tool.run(write, makeRun({ read: ["outside"] }));
    const reader = makeRun();
    tool.run({ action: "output", id: 1 }, reader);
    expect(reader.holdsOutsideText()).toBe(true);
  });
});

test("the prompt names a chat's own mounts and variables, and no value", () => {
  const [notes, code, key] = [scratch(), scratch(), randomUUID()];
  const terminal = { mounts: [notes, `${code}:rw`], env: ["KEY"], network: false };
  const { lines } = machineSection(makeSettings({ terminal }, { KEY: key }));
  const own = lines(TERMINAL_ORIGIN).join("\n");
  for (const fact of ["System: a sandbox on", `Mounts: ${notes} (read-only), ${code}\n`, "Network: none", "KEY"])
    expect(own).toContain(fact);
  expect(own).not.toContain(key);
  expect(lines({ ...TERMINAL_ORIGIN, audience: "group:a:1" }).join()).not.toMatch(/Mounts|KEY/);
  expect(lines({ ...TERMINAL_ORIGIN, role: "guest" })).toEqual([]);
});
