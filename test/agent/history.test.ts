// The real store, agent, gateway and model client, in this process.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { LOCAL } from "../faults/support.ts";
import { call } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { makeSettings, openTestApp, settingsOf } from "../support/settings.ts";

const until = (check) => expect.poll(check, { interval: 2 }).toBe(true);

const CALLS = {
  memory: (n) => ({ name: "memory", arguments: { action: "add", content: `Fact number ${n}` } }),
  large: (n) => ({ name: "terminal", arguments: { command: `seq ${n} 9000` } }),
  unknown: (n) => ({ name: `no.such tool ${n}`, arguments: {} }),
  broken: (n) => ({ name: "terminal", arguments: `{"command": "echo ${n}` }),
  sameId: (n) => ({ id: "call_0", name: "session_search", arguments: { query: `😀 ${n}` } }),
};
const ENDINGS = {
  answer: [{ text: "An answer.", reasoning: "A thought." }],
  cutOff: [{ text: "Half an", finish: "length" }],
  dropped: [{ status: 503, headers: { "retry-after": "0" } }, { text: "Again." }],
  rejected: [{ status: 400 }],
  empty: [{}, {}, {}],
  overflow: [{ status: 400, error: "The prompt is too long for the context window." }],
};

const turn = fc.record({
  kind: fc.constant("turn"),
  steps: fc.array(fc.array(fc.constantFrom(...Object.keys(CALLS)), { minLength: 1, maxLength: 3 }), { maxLength: 2 }),
  ending: fc.constantFrom("answer", ...Object.keys(ENDINGS)),
  cut: fc.option(
    fc.record({ during: fc.constantFrom("model", "tool"), by: fc.constantFrom("stop", "restart", "steer") }),
    { freq: 2 },
  ),
});
const other = fc.constantFrom(
  "/undo",
  "/retry",
  "/new",
  "/compact",
  "/model other anyway",
  "/model default",
  "restart",
  "MEMORY.md",
  "SOUL.md",
);
const plans = fc.record({
  api: fc.constantFrom("chat", "responses", "anthropic"),
  contextLength: fc.constantFrom(8192, 128_000),
  actions: fc.array(
    fc.oneof({ arbitrary: turn, weight: 3 }, { arbitrary: other.map((kind) => ({ kind })), weight: 2 }),
    { maxLength: 14, size: "max" },
  ),
});

/** A request as a list that only grows: Anthropic's blocks are taken out of their turns, and cache markers left out. */
function partsOf({ model, system, instructions, tools, messages, input }) {
  const items = (messages ?? input).flatMap((each) =>
    Array.isArray(each.content) ? each.content.map((block) => ({ ...each, content: block })) : each,
  );
  const unmarked = (key, value) => (key === "cache_control" ? undefined : value);
  return [{ model, system, instructions, tools }, ...items].map((part) => JSON.stringify(part, unmarked));
}

function open(home) {
  const app = openTestApp(settingsOf(home));
  const gateway = new Gateway(app, chatCommands);
  const { say } = gateway.join("terminal", () => {});
  gateway.resume();
  return { store: app.store, say: (text) => say({ text }), close: () => gateway.stop().then(app.close) };
}

/** Resolves to the chat's requests, each with the events that the log held by then and the actions since the last. */
async function play({ api, contextLength, actions }) {
  const model = await startModel([], { api, contextLength });
  const { home } = makeSettings({ model: model.settings, ...LOCAL });
  let limpet = open(home);
  const count = (sql) => limpet.store.db.get(`SELECT count(*) AS n FROM ${sql}`).n;
  const logged = (types) =>
    count(`log JOIN sessions ON sessions.id = sessionId WHERE kind = 'chat' AND type IN (${types})`);
  const seen = [];
  let [script, since, serial, chosen] = [[], [], 0, "test-model"];

  model.respondWith((request) => {
    if (!JSON.stringify(request.tools ?? []).includes('"terminal"')) return "A summary.";
    const events = { all: logged("'prefix', 'rewind', 'compaction'"), compactions: logged("'compaction'") };
    // A model that stands in for the chosen one gets a window, which has only to be valid.
    if (request.model === chosen) seen.push({ parts: partsOf(request), events, since: since.splice(0) });
    return script.shift() ?? "ok";
  });
  async function restart() {
    await limpet.close();
    limpet = open(home);
  }

  async function takeTurn({ steps, ending, cut }) {
    const gate = `gate${++serial}`;
    const waiting = call("terminal", { command: `until [ -e ${gate} ]; do sleep 0.01; done` });
    let release = () => {};
    const held = { calls: [CALLS.memory(++serial)], until: new Promise((resolve) => (release = resolve)) };
    const pause = { model: [held], tool: [{ calls: [...waiting.calls, CALLS.memory(++serial)] }] }[cut?.during] ?? [];
    // The server looks reasoning up by its call's id, so a reused id goes without.
    const work = steps.map((names) => ({
      reasoning: names.includes("sameId") ? undefined : `Why ${serial}.`,
      calls: names.map((name) => CALLS[name](++serial)),
    }));
    script = [...work, ...pause, ...ENDINGS[ending]];
    limpet.say(`Message ${serial}`);
    if (!cut) return;
    await until(() => !script.includes(pause[0]));
    const last = () => limpet.store.db.all("SELECT type, body FROM log ORDER BY id DESC LIMIT 2");
    if (cut.during === "tool") await until(() => last()[0].type === "started" && last()[1].body.includes(gate));
    if (cut.by === "restart") await restart();
    else limpet.say(cut.by === "stop" ? "/stop" : "One more thing");
    if (cut.by === "stop") return;
    release();
    appendFileSync(join(home.files, gate), "");
  }

  try {
    for (const action of actions) {
      const { kind } = action;
      script = [];
      since.push(kind);
      if (kind.startsWith("/model")) chosen = kind.includes("other") ? "other" : "test-model";
      if (kind === "turn") await takeTurn(action);
      else if (kind === "restart") await restart();
      else if (kind.startsWith("/")) limpet.say(kind);
      else appendFileSync(join(home.workspace, kind), `\n- Edit ${++serial}\n`);
      await until(() => count("inbox WHERE content IS NOT NULL") === 0);
    }
    expect(model.refused).toEqual([]);
    return seen;
  } finally {
    await limpet.close();
    model.close();
  }
}

/** A compaction that keeps nothing, in a turn that is then stopped. */
const NOTHING_KEPT = {
  api: "chat",
  contextLength: 8192,
  actions: [
    { kind: "/model other anyway" },
    { kind: "turn", steps: [["large"], ["large"]], ending: "answer" },
    { kind: "turn", steps: [["large", "memory"]], ending: "answer", cut: { during: "model", by: "stop" } },
    { kind: "turn", steps: [], ending: "answer" },
  ],
};
const RESETS = /^(\/(undo|retry|new|compact|model)|SOUL)/;

test("any history builds valid requests, each a prefix of the next except at a logged event", {
  timeout: 600_000,
}, async () => {
  const tally = { extended: 0, reset: 0 };
  const property = fc.asyncProperty(plans, async (plan) => {
    const seen = await play(plan);
    for (const [index, next] of seen.slice(1).entries()) {
      const { parts, events } = seen[index];
      const isAsked = next.since.some((kind) => RESETS.test(kind));
      const mayReset = next.events.compactions > events.compactions || (isAsked && next.events.all > events.all);
      tally[mayReset ? "reset" : "extended"]++;
      if (!mayReset) expect(next.parts.slice(0, parts.length)).toEqual(parts);
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.HISTORY_SEED ?? 1),
    examples: [[NOTHING_KEPT]],
    numRuns: Number(process.env.HISTORY_RUNS ?? 30),
  });
  console.log(tally);
  expect(tally.extended).toBeGreaterThan(tally.reset);
});
