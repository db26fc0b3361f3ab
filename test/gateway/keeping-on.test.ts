import { expect, onTestFinished, test, vi } from "vitest";
import { Attachments } from "../../src/gateway/attachments.ts";
import { call, lastText } from "../support/limpet.ts";
import { makeRun, openTestApp } from "../support/settings.ts";
import { startWorld, until } from "../tasks/support.ts";

const ASKING = { terminal: { backend: "local" } };
const touch = (name) => ({ name: "terminal", arguments: { command: `touch ${name}` } });
const YEAR_MS = 365 * 86_400_000;

function moveClock(ms) {
  const { now } = Date;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + ms);
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

test("other words or /new are a no to all that the turn asks, and are answered at once", async () => {
  const world = await startWorld(ASKING);
  world.model.script({ calls: [touch("a"), touch("b")] }, (request) => `Heard: ${lastText(request)}`);
  await world.ask("go", "touch a");
  await world.ask("No, never mind", /Heard:.*No, never mind/s);
  world.model.script({ calls: [touch("c")] }, "Left it");
  await world.ask("go", "touch c");
  await world.ask("/new", /new (session|conversation)/i);
  expect(world.app.store.db.all("SELECT answer FROM approvals").flatMap(Object.values)).toEqual(["no", "no", "no"]);
});

test("an approval can be given after the clock has jumped a year", async () => {
  const world = await startWorld(ASKING);
  world.model.script(call("terminal", { command: "echo granted" }), (request) => `Result: ${lastText(request)}`);
  await world.ask("go", "Approval needed");
  moveClock(YEAR_MS);
  await world.ask("/approve", "Result: granted");
});

test("a message that is being retried is neither given up nor held back by a jump of the clock", async () => {
  const world = await startWorld();
  const { outbox, store } = world.app;
  const post = (markdown) =>
    outbox.post({ to: { channel: "telegram", chat: world.telegram.owner.id }, kind: "report", markdown });
  world.telegram.failSends(2, { status: 502 });
  post("Pills");
  const putRight = moveClock(YEAR_MS);
  await until(() => store.outbox.undelivered(1).length + world.shown().length > 0);
  putRight();
  await world.idle();
  expect(world.shown()).toEqual(["Pills"]);
});

test("a file that is too large, sent with no words during a turn, gets a notice and the turn goes on", async () => {
  const world = await startWorld({ limits: { attachment_mb: 0.01 } });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  world.model.script({ ...call("tool_search", { query: "web" }), until: held }, "The answer");
  world.telegram.say({ text: "A question" });
  await until(() => world.model.requests.length > 0);
  world.telegram.say({ text: "", files: [{ name: "huge.zip", mime: "application/zip", data: Buffer.alloc(20_000) }] });
  await until(() => world.app.store.inbox.busyLanes()[0].waiting === 2);
  release();
  await world.told("The answer");
  expect(world.shown()).toContainEqual(expect.stringMatching(/huge.zip.*too large/));
});

test("of twenty large attachments two are in memory at once, and a small one does not wait for them", async () => {
  const app = openTestApp();
  onTestFinished(app.close);
  const attachments = new Attachments(app);
  const begun = [];
  let release;
  const held = new Promise((resolve) => (release = resolve));
  async function download({ name }) {
    begun.push(name);
    if (name !== "small") await held;
    throw new Error("Gone");
  }
  const read = (name, bytes) =>
    attachments.read({ message: { attachments: [{ name, bytes }] } }, [], makeRun({ sessionId: name }), { download });
  const large = Array.from({ length: 20 }, (_, n) => read(`large${n}`, 20_000_000));
  await read("small", 50_000);
  expect(begun.toSorted()).toEqual(["large0", "large1", "small"]);
  release();
  await Promise.all(large);
  expect(begun).toHaveLength(21);
});
