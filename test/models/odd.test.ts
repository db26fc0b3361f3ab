// Replies that end oddly, never end, or hold nonsense.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chat, chunk } from "../support/model-chat.ts";
import { ollama } from "../support/model-ollama.ts";
import { anthropic, responses } from "../support/model-others.ts";
import { client, results, said, server, user } from "./harness.ts";

const PROTOCOLS = { chat, responses, anthropic, ollama };
const CALL = { id: "1", name: "terminal", arguments: '{"command":"ls"}' };
const USAGE = { input: 50, output: 5, cached: 0, cost: 0.5 };
const STEP = { text: "Hi", reasoning: "Hm", calls: [CALL], usage: USAGE, split: (text) => [text] };

function expectSound({ inputTokens, cachedTokens, outputTokens, usd = 0 }) {
  expect([inputTokens, cachedTokens, outputTokens].filter((n) => !Number.isInteger(n) || n < 0 || n > 9999)).toEqual(
    [],
  );
  expect(cachedTokens).toBeLessThanOrEqual(inputTokens);
  expect(typeof usd === "number" && usd >= 0 && usd < 10).toBe(true);
}

/** A setter for each value at any depth. */
const placesIn = (node) =>
  Object.entries(node && typeof node === "object" ? node : {}).flatMap(([key, child]) => [
    (value) => Object.assign(node, { [key]: value }),
    ...placesIn(child),
  ]);

describe.each(Object.entries(PROTOCOLS))("%s", (api, protocol) => {
  test.skipIf(api === "ollama")("[DONE] ends a reply that gave no reason", async () => {
    const model = await server([{ events: [...protocol.content(STEP, {}), "[DONE]"] }], { api });
    expect(await client({ model: model.settings }).ask()).toMatchObject({ text: "Hi", calls: [CALL], cutOff: false });
  });

  test("figures that make no sense give way to an estimate", async () => {
    const model = await server([], { api });
    const { ask } = client({ model: model.settings });
    for (const odd of [undefined, null, -5, 1.5, 1e300, "many", "7", {}]) {
      model.script({ text: "Hi", usage: { input: odd, output: odd, cached: odd, cost: odd } });
      const { usage } = await ask();
      expectSound(usage);
      expect(usage.inputTokens).toBeGreaterThan(0);
    }
  });

  test("any one value may be of any kind", async () => {
    const model = await server([], { api });
    const whole = [
      ...protocol.content(STEP, {}),
      ...protocol.ending(STEP, { stream_options: { include_usage: true } }),
    ];
    const odd = fc.constantFrom(null, 7, -1, 1e300, true, "", "odd", {}, [], [null]);
    // A wait before a retry would be longer than this.
    const { ask, usages } = client({ model: model.settings, limits: { model_silence: "180ms" } });
    const patient = client({ model: model.settings });
    for (const [place, value] of fc.sample(fc.tuple(fc.nat(), odd), { seed: 1, numRuns: 60 })) {
      const events = structuredClone(whole);
      const places = placesIn(events);
      places[place % places.length](value);
      model.respondWith(() => ({ events }));
      const reply = await ask().catch((error) => {
        expect(error.failure).toBeTypeOf("string");
        expect(error.message).not.toMatch(/is not|Cannot read|undefined|JSON/);
      });
      usages.splice(0).forEach(expectSound);
      if (!reply) continue;
      model.respondWith(() => "ok");
      const next = await patient.ask([user("hi"), said(reply), ...results(reply), user("more")]);
      expect(next.text).toBe("ok");
    }
  });

  test.each(["text", "reasoning", "calls"])(
    "%s without end is cut off near the window, and billed",
    async (endless) => {
      const model = await server([{ endless }], { api, contextLength: 600 });
      const { ask, usages } = client({ model: model.settings });
      await expect(ask()).rejects.toMatchObject({ failure: "endless" });
      expect(usages.map(({ outputTokens }) => outputTokens > 600)).toEqual([true]);
    },
  );
});

test.each([
  [{ tokens: 5000, usd: Infinity }, /about 5,0\d\d tokens/],
  [{ tokens: Infinity, usd: 0.06 }, /about 6,0\d\d tokens/],
])("a reply is cut off near the allowance %j", async (left, message) => {
  const model = await server([{ endless: "text" }]);
  const { ask } = client({ model: { ...model.settings, price: { input: 1, output: 10 } } });
  await expect(ask(undefined, { allowance: () => left })).rejects.toThrow(message);
});

test.each([
  ["eos", { text: "Half", cutOff: false }],
  ["MAX_TOKENS", { text: "Half", cutOff: true }],
  ["unheard_of", { text: "Half", cutOff: true }],
  ["insufficient_system_resource", { text: "ok" }],
  ["aborted", { text: "ok" }],
  ["error", { text: "ok" }],
  ["content_filter: PROHIBITED_CONTENT", { failure: "refused" }],
])("the finish reason %j gives %j", async (reason, outcome) => {
  const model = await server([{ events: [chunk({ content: "Half" }), chunk({}, reason), "[DONE]"] }]);
  expect(
    await client({ model: model.settings })
      .ask()
      .catch((error) => error),
  ).toMatchObject(outcome);
});
