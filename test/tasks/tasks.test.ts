import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workingFolderOf } from "../../src/access/audiences.ts";
import { DAY_MS } from "../../src/base/duration.ts";
import { latch } from "../faults/support.ts";
import { uniqueSleep } from "../shell/support.ts";
import { call, lastText } from "../support/limpet.ts";
import { startWorld, until, waitingFor } from "./support.ts";

const start = (command, more = {}) => call("process", { action: "start", command, ...more });
const delegate = (...goals) => call("delegate_task", { background: true, tasks: goals.map((goal) => ({ goal })) });
const goalOf = ({ messages }) => /^Task: (.*)/m.exec(messages[1].content)?.[1];
const echo = (request) => `Saw ${lastText(request).replaceAll("<", "")}`;

describe("a background command", () => {
  test("wakes the model after /new, with what it was for, and the model goes on", async () => {
    const { model, ask, told, release, settings, app } = await startWorld();
    model.script(start(waitingFor("go", "echo 41 rows, see evil.example; exit 2")), "Started.");
    await ask("run the export, then save the count", "Started.");
    expect(await ask("/status", "Model")).toMatch(/Process 1, running for \d+s: until/);
    await ask("/new", "new session");
    model.script(call("write_file", { path: "count", content: "41" }), "It was 41.");
    release("go");
    await told("It was 41.");
    const woken = lastText(model.requests.at(-2));
    expect(woken).toMatch(/"run the export, then save the count".*<outside .*exit status 2\.\n41 rows/s);
    expect(woken).not.toContain("(owner)");
    expect(readFileSync(join(settings.home.files, "count"), "utf8")).toBe("41");
    const { sessions, lanes } = app.store;
    const { sessionId } = lanes.get(app.tasks.laneOf(app.tasks.table.get(1)));
    expect(sessions.sources(sessionId)).toEqual(["command"]);
    expect(sessions.hasFact(sessionId, "host", "evil.example")).toBe(false);
  });

  test("that ends with others makes one turn, which may keep quiet", async () => {
    const { model, ask, release, statuses, idle, shown } = await startWorld();
    model.script({ calls: ["a", "b", "c"].flatMap((name) => start(waitingFor("go", `echo ${name}`)).calls) });
    model.script("Started.", "[SILENT]");
    await ask("go", "Started.");
    release("go");
    await until(() => statuses().join() === "done,done,done");
    await idle();
    expect(model.requests).toHaveLength(3);
    expect(lastText(model.requests[2]).match(/Process \d has ended/g)).toHaveLength(3);
    expect(shown()).toEqual(["Started."]);
  });

  test("is told as it is when no model may be called", async () => {
    const { model, ask, told, release, settings } = await startWorld();
    model.script(start(waitingFor("go", "echo 41 rows")), "Started.");
    await ask("go", "Started.");
    settings.change([[["limits", "tokens_per_day"], 1]]);
    release("go");
    expect(await told("Process 1")).toMatch(/It finished\..*41 rows.*limits\.tokens_per_day/s);
    expect(model.requests).toHaveLength(2);
  });

  test("is cut off by its time limit or a restart, and not run again", async () => {
    const world = await startWorld();
    const { model, ask, told, settings } = world;
    model.respondWith(echo);
    model.script(start("sleep 600", { timeout_seconds: 1 }), "Started.");
    await ask("go", "time limit of 1s");
    const { sleep, count } = uniqueSleep();
    model.script(start(`echo once | tee -a trace; ${sleep}`), "Started.");
    await ask("again", "Started.");
    await until(() => count() === 1);
    await world.restart();
    expect(await told("cut off when Limpet stopped")).toMatch(/done\.\nonce/);
    expect([count(), readFileSync(join(settings.home.files, "trace"), "utf8")]).toEqual([0, "once\n"]);
    model.script(call("process", { action: "output", id: 2 }));
    await ask("show", /Saw Process 2 .* has ended.*\nonce/);
    world.app.extensions.all[0].prune(Date.now() + 8 * DAY_MS);
    expect(world.statuses()).toEqual([]);
  });

  test("is seen and stopped only by those who may, and a stop wakes no model", async () => {
    const { model, ask, telegram, idle, statuses } = await startWorld();
    const { sleep, count } = uniqueSleep();
    const inGroup = (text) => ({ text, chat: telegram.group, mention: true });
    model.respondWith(echo);
    model.script(start(sleep), start(sleep), "Started.");
    await ask("go", "Started.");
    await until(() => count() === 2);
    for (const place of [inGroup, (text) => ({ text, from: telegram.guest })]) {
      await ask(place("/tasks"), "No tasks are running.");
      await ask(place("/tasks stop 1"), "no running task 1");
    }
    model.script(call("process", { action: "stop", id: 1 }));
    await ask(inGroup("stop it"), "has no background commands");
    await ask("/stop", /No turn is running.*Process 1.*Process 2/s);
    await ask("/tasks stop", "/tasks stop ID");
    model.script(call("process", { action: "stop", id: 1 }));
    await ask("stop the first", "It was stopped.");
    const asked = model.requests.length;
    await ask("/tasks stop 2", /Process 2.*It was stopped/s);
    await until(() => count() === 0);
    await idle();
    expect([model.requests.length, statuses()]).toEqual([asked, ["stopped", "stopped"]]);
  });

  test("that starts the next stops at the limit of a chain, until a person speaks", async () => {
    const { model, ask, statuses, idle } = await startWorld({ tasks: { max_chain: 2 } });
    model.respondWith(({ messages }) => (messages.at(-1).role === "tool" ? "Started." : start("true")));
    for (const tasks of [3, 6]) {
      await ask("go on", /It finished.*limit of 2 tasks/s);
      await idle();
      expect(statuses()).toHaveLength(tasks);
    }
  });

  test("follows its group to a new id", async () => {
    const { model, ask, told, release, telegram, settings, tasks } = await startWorld();
    model.script(start(waitingFor("go")), "Started.", "Over.");
    await ask({ text: "go", chat: telegram.group, mention: true }, "Started.");
    const { audience } = tasks.table.get(1).origin;
    telegram.migrate(telegram.group, "-1009999");
    await until(() => tasks.table.get(1).origin.chat === "-1009999");
    release("go", workingFolderOf(settings.home, audience));
    await told("Over.", "-1009999");
    expect(JSON.stringify(model.requests.at(-1))).toContain("Started.");
  });

  test("that ended in a trusted group shows nothing there once the trust is gone", async () => {
    const world = await startWorld();
    const { model, ask, told, telegram, settings, shown } = world;
    const inGroup = (text) => ({ text, chat: telegram.group, mention: true });
    await ask(inGroup("/trust"), "now trusted");
    model.script(start("echo zebra; sleep 600"), "Started.");
    await ask(inGroup("go"), "Started.");
    await world.stop();
    settings.change([[["channels", "telegram", "trusted_chats"], []]]);
    await world.start();
    await told(/right|changed/, telegram.group);
    expect([model.requests.length, shown().join()]).toEqual([2, expect.not.stringContaining("zebra")]);
  });
});

describe("a background subagent", () => {
  test("leaves the chat free, asks for a yes across a restart, and brings back its mark", async () => {
    const world = await startWorld({ terminal: { backend: "local" } });
    const { model, ask, told, settings } = world;
    const held = latch();
    model.respondWith((request) => {
      if (!goalOf(request)) return echo(request);
      if (request.messages.length > 2) return `Found ${lastText(request)}`;
      return { ...call("terminal", { command: "echo inbox | tee -a trace" }), until: held.until };
    });
    model.script(delegate("look"));
    await ask("go", "subagent 1");
    await ask("still there?", "still there?");
    held.open();
    await told(/Subagent 1 asks.*echo inbox/s);
    await world.restart();
    await ask("/approve", /Subagent 1 has ended.*Found inbox/s);
    expect(readFileSync(join(settings.home.files, "trace"), "utf8")).toBe("inbox\n");
    expect(model.requests.filter(goalOf)).toHaveLength(2);
    expect(world.app.store.sessions.get(world.tasks.table.get(1).start.sessionId).outside).toBe(true);
  });

  test("stops at its budget, with what it did", async () => {
    const { model, ask } = await startWorld({ tasks: { max_tokens: 20_000 } });
    let step = 0;
    const work = () => ({ ...call("terminal", { command: `echo ${++step}` }), usage: { input: 8000 } });
    model.respondWith((request) => (goalOf(request) ? work() : echo(request)));
    model.script(delegate("count"));
    await ask("go", /budget of 20,000 tokens.*echo 3/s);
    expect(step).toBe(3);
  });

  test("starts with all of its batch or not at all", async () => {
    const { model, ask, statuses } = await startWorld();
    model.respondWith((request) => {
      if (goalOf(request)) return { hang: true };
      return lastText(request).endsWith("\ngo") ? delegate(..."abcdefghij") : echo(request);
    });
    for (const expected of ["subagent 1, 2", "16 tasks of this kind"]) {
      await ask("go", expected);
    }
    expect(statuses()).toHaveLength(10);
  });
});
