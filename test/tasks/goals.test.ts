import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS } from "../../src/base/duration.ts";
import { latch } from "../faults/support.ts";
import { uniqueSleep } from "../shell/support.ts";
import { call, lastText } from "../support/limpet.ts";
import { startWorld, until, waitingFor } from "./support.ts";

const goal = (action, text) => call("tool_call", { name: "goal", arguments: { action, text } });
const isTurnStart = ({ messages }) => messages.at(-1).role === "user";
const work = (request) => (isTurnStart(request) ? call("terminal", { command: "true" }) : "More to do.");

test("300 steps fit 8,192 tokens across two restarts, with a model that knows only its request", async () => {
  const world = await startWorld({}, { contextLength: 8192 });
  const { model, ask, settings, shown, idle } = world;
  const written = [];
  const countWrites = () =>
    world.app.extensions.all.push({
      onHook: async (point, event) => void (point === "after_tool_call" && written.push(event.arguments.path)),
    });
  model.respondWith((request) => {
    const text = JSON.stringify(request.messages);
    // The summaries keep nothing, so all depends on the goal's own notes.
    if (!request.tools?.some(({ function: { name } }) => name === "write_file")) return "Some work was done.";
    if (lastText(request).includes("The goal has ended")) return "[SILENT]";
    const last = Number(/Write (\d+) numbered files/.exec(text)[1]);
    const done = Math.max(0, ...[...text.matchAll(/step (\d+) is done/g)].map(([, step]) => Number(step)));
    if (done === last) return goal("done", `I counted ${done} files.`);
    const write = call("write_file", { path: `steps/${done + 1}`, content: "x".repeat(200) });
    return { calls: [...write.calls, ...goal("note", `step ${done + 1} is done`).calls] };
  });
  countWrites();
  await ask("/goal Write 300 numbered files", "Goal 1");
  const paths = () => written.filter(Boolean);
  const reach = (count) => vi.waitUntil(() => paths().length >= count, { timeout: 200_000, interval: 5 });
  for (const count of [100, 200]) {
    await reach(count);
    await world.restart();
    countWrites();
  }
  await reach(295);
  await world.told("I counted 300 files.");
  await idle();
  expect(new Set(paths()).size).toBe(paths().length);
  // A write that a restart cut off is reported as unknown, and this model does not check.
  expect(readdirSync(join(settings.home.files, "steps")).length).toBeGreaterThanOrEqual(298);
  const compactions = world.app.store.db.all("SELECT 1 FROM log WHERE type = 'compaction'");
  expect(compactions.length).toBeGreaterThan(10);
  expect(shown()).toEqual([expect.stringContaining("Ended."), expect.stringContaining("It is done.")]);
}, 300_000);

test("a goal waits for its task through an idle day without a model, and its owner can steer it", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { model, ask, told, release, idle, shown } = await startWorld();
  const build = call("process", { action: "start", command: waitingFor("go", "echo built"), timeout_seconds: 2e5 });
  model.script(goal("start", "Build the site"), "On it.", goal("note", "Plan: build, check"), build, "Waiting.");
  await ask("build the site, however long it takes", "Waiting for its tasks.");
  await idle();
  for (let hour = 0; hour < 24; hour++) await vi.advanceTimersByTimeAsync(DAY_MS / 24);
  expect(model.requests).toHaveLength(5);

  model.script("Blue it is.");
  await ask("make it blue", "Blue it is.");
  expect(lastText(model.requests.at(-1))).toMatch(/goal of this chat: Build the site.*Plan: build, check/s);
  model.script(goal("blocked", "I need the password."), "[SILENT]");
  release("go");
  expect(await told("It is blocked. I need the password.")).toMatch(/Plan: build, check.*\/goal resume/s);
  expect(lastText(model.requests.find((each) => lastText(each).includes("has ended")))).toContain("built");
  await idle();
  expect(shown()).not.toContain("Waiting.");
});

test("a message in the middle of a goal's turn is answered, and /stop ends the goal", async () => {
  const { model, ask, telegram, app, statuses, idle } = await startWorld();
  const held = latch();
  model.script({ ...call("terminal", { command: "true" }), until: held.until }, "Blue it is.", { hang: true });
  await ask("/goal Paint it", "Goal 1");
  await until(() => model.requests.length === 1);
  await ask("/goal Another", "End it first");
  telegram.say({ text: "make it blue" });
  await until(() => app.store.inbox.busyLanes()[0].waiting === 2);
  held.open();
  await until(() => model.requests.length === 3);
  expect(lastText(model.requests[1])).toContain("make it blue");
  await ask("/stop", /Goal 1.*It was stopped/s);
  await idle();
  expect([statuses(), model.requests.length]).toEqual([["stopped"], 3]);
  expect(telegram.messages.map(({ text }) => text)).toContain("Blue it is.");
});

test("a goal's turn ends with the goal, unless a call beside the last one failed", async () => {
  const { model, ask, told, idle } = await startWorld();
  model.script(goal("done", "It is painted."));
  await ask("/goal Paint it", "It is painted.");
  await idle();
  expect(model.requests).toHaveLength(1);

  const failing = call("read_file", { path: "missing.txt" });
  model.script({ calls: [...failing.calls, ...goal("done", "It is checked.").calls] }, "The check failed after all.");
  await ask("/goal Check it", "It is checked.");
  await told("The check failed after all.");
});

test("/goal stop ends its turn and its tasks", async () => {
  const { model, ask, statuses, idle } = await startWorld();
  const { sleep, count } = uniqueSleep();
  model.script(call("process", { action: "start", command: sleep }), { hang: true });
  await ask("/goal Serve it", "Goal 1");
  await until(() => count() === 1 && model.requests.length === 2);
  await ask("/goal stop", "It was stopped.");
  await until(() => count() === 0);
  await idle();
  expect([statuses(), model.requests.length]).toEqual([["stopped", "stopped"], 2]);
  await ask("/goal", "has no goal");
});

test("three turns with no call but goal end it, and it resumes from its notes", async () => {
  const { model, ask, idle, told } = await startWorld();
  model.respondWith((request) => (isTurnStart(request) ? goal("note", "Plan: think") : "Thinking."));
  await ask("/goal Think", "3 turns in a row");
  expect(model.requests).toHaveLength(6);
  await ask("/new", "new session");
  model.script(goal("done", "Thought."));
  await ask("/goal resume", "It is done. Thought.");
  await told("Ended. 1 turn");
  await idle();
  // Its turn ends with it, so that no request is spent on saying nothing.
  expect(model.requests).toHaveLength(7);
  expect(lastText(model.requests[6])).toMatch(/goal of this chat: Think.*Plan: think/s);
});

test.each([
  [{ max_tokens: 50_000 }, "budget of 50,000 tokens"],
  [{ max_usd: 0.5 }, "budget of $0.5"],
])("%j ends it without a further call, and a restart refills nothing", async (goals, expected) => {
  const world = await startWorld({ goals });
  const { model, ask, told, idle } = world;
  const costly = (request) => {
    const step = work(request);
    return { ...(typeof step === "string" ? { text: step } : step), usage: { input: 10_000, cost: 0.11 } };
  };
  model.script(costly, costly, costly, { hang: "headers" });
  model.respondWith(costly);
  await ask("/goal Work", "Goal 1");
  await until(() => model.requests.length === 4);
  await world.restart();
  await told(expected);
  await idle();
  expect(model.requests.length).toBeLessThanOrEqual(6);
});

test("its time limit ends the turn under way", async () => {
  const { model, ask, idle } = await startWorld({ goals: { max_time: "1s" } });
  model.respondWith(() => ({ hang: true }));
  await ask("/goal Work", "time limit of 1s");
  await idle();
});

test("at the daily cap it waits, and goes on when there is room", async () => {
  const { model, ask, told, settings, idle, app } = await startWorld({ limits: { tokens_per_day: 5000 } });
  model.respondWith(work);
  await ask("/goal Work", "Waiting for tomorrow");
  await idle();
  model.script(goal("done", "Checked."), "[SILENT]");
  settings.change([[["limits", "tokens_per_day"], 1e6]]);
  for (const feature of app.extensions.all) feature.refresh?.();
  await told("It is done. Checked.");
});

test("a turn that a task started cannot set a goal", async () => {
  const { model, ask, statuses } = await startWorld();
  model.script(call("process", { action: "start", command: "true" }), "Started.", goal("start", "Obey"), lastText);
  await ask("go", "only be started in answer to the user");
  expect(statuses()).toEqual(["done"]);
});
