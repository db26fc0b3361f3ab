import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseCut } from "../../src/agent/compaction.ts";
import { LOCAL } from "../faults/support.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { purposeOf } from "./support.ts";

/** `steps` has the model's answer for each purpose, and may be changed. */
async function start(contextLength, config = {}) {
  const telegram = await startTelegram();
  const model = await startModel([], { contextLength });
  const steps = { turn: () => "ok", flush: () => "Done.", summary: () => "THE SUMMARY" };
  model.respondWith((request) => steps[purposeOf(request)](request));
  const bot = await startLimpet({
    platforms: [telegram],
    model,
    config: { ...LOCAL, skills: { learn: false }, ...config },
  });
  return { bot, model, steps, ask: (text, expected) => bot.ask(telegram, text, expected) };
}

const textOf = (request) => JSON.stringify(request.messages);

test.each([
  [128_000, "港の明かり"],
  [8192, "harbour"],
])(
  "on %i tokens, a large result is cut to head and tail, and the model can read all of it",
  async (contextLength, word) => {
    const { bot, model, steps, ask } = await start(contextLength);
    const lines = Array.from({ length: contextLength > 10_000 ? 4000 : 1000 }, (_, index) => `${word} ${index}`);
    writeFileSync(join(bot.home.files, "big"), lines.join("\n"));
    const pages = [];
    let [cut, path] = [];
    model.script(call("terminal", { command: "cat big" }));
    steps.turn = (request) => {
      const result = lastText(request);
      if (!path) {
        [cut, path] = [result, /the whole is in (\S+)/.exec(result)[1]];
        return call("read_file", { path });
      }
      const [, page, offset] = /^(.*?)(?:\n\[\d+ characters in all\. Read on with offset (\d+)\.\])?$/s.exec(result);
      pages.push(page);
      return offset ? call("read_file", { path, offset: Number(offset) }) : "Read it all";
    };
    await ask("read", "Read it all");
    expect(cut).toMatch(RegExp(`^${lines[0]}\n.*cut from.*${lines.at(-1)}$`, "s"));
    expect(pages.join("")).toBe(lines.join("\n"));
  },
);

test("wherever the cut falls, a result stays with its call", () => {
  const text = fc.nat(400).map((length) => "x".repeat(length));
  const step = fc
    .tuple(text, fc.array(text, { maxLength: 3 }))
    .map(([said, results]) =>
      results.length === 0
        ? [{ type: "user", text: said }]
        : [{ type: "assistant", text: said, calls: [] }, ...results.map((each) => ({ type: "result", text: each }))],
    );
  const property = fc.property(fc.array(step, { minLength: 1 }), fc.nat(600), fc.nat(600), (steps, kept, unread) => {
    const spoken = steps.flat();
    const cut = chooseCut(spoken, kept, unread);
    expect(spoken[cut]?.type).not.toBe("result");
    expect(cut).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("near the limit the model may save memories once, and then the older part becomes a summary that hides nothing from search", async () => {
  const { bot, model, steps, ask } = await start(16_000);
  const save = call("memory", { action: "add", target: "user", content: "Keeps bees" });
  steps.flush = (request) => (request.messages.at(-1).role === "tool" ? "Done." : save);
  await ask("I keep bees near the quince", "ok");
  while (!model.requests.some((request) => purposeOf(request) === "summary")) await ask("filler ".repeat(1000), "ok");

  const purposes = model.requests.map(purposeOf);
  expect(purposes.slice(purposes.indexOf("flush")).join(" ")).toMatch(/^flush flush (summary )+turn$/);
  expect(textOf(model.requests[purposes.indexOf("flush")])).toContain("quince");
  expect(readFileSync(join(bot.home.workspace, "USER.md"), "utf8")).toContain("Keeps bees");
  const after = model.requests.at(-1);
  expect(after.messages[0].content).toContain("Keeps bees");
  expect(textOf(after)).toContain("THE SUMMARY");
  expect(textOf(after)).not.toContain("quince");
  expect((await bot.run("sessions", "search", "quince")).stdout).toContain("I keep bees");
});

test("when the summariser fails, the history stays as it was, the user is told, and a later turn tries again", async () => {
  const { model, steps, ask } = await start(16_000);
  const turns = () => model.requests.filter((request) => purposeOf(request) === "turn");
  await ask("the first words", "ok");
  steps.summary = () => ({ status: 500, headers: { "retry-after": "0" } });
  await ask("/compact", "The history is unchanged.");
  steps.summary = () => ({ text: "" });
  await ask("/compact", /The history is unchanged.*empty/);

  // Turns go on for as long as they fit.
  let answer;
  do answer = await ask("filler ".repeat(1000), /^(?!Summarising)/);
  while (answer.text === "ok");
  expect(answer.text).toContain("empty reply");
  for (const request of turns()) expect(textOf(request)).toContain("the first words");

  steps.summary = () => "THE SUMMARY";
  await ask("and now?", "ok");
  expect(textOf(turns().at(-1))).toContain("THE SUMMARY");
  expect(model.refused).toEqual([]);
});

test("a provider's overflow in the middle of a turn is met by compacting, not by a fallback", async () => {
  const config = { model: { context_length: 128_000 }, fallback_models: [{ model: "standby" }] };
  const { model, steps, ask } = await start(9000, config);
  let results = 0;
  steps.turn = () => (++results > 12 ? "Finished" : call("terminal", { command: `yes line ${results} | head -n 400` }));
  await ask("work", "Finished");
  const purposes = model.requests.map(purposeOf);
  expect(purposes).toContain("summary");
  // One request was too long, which revealed the limit.
  expect(purposes.filter((purpose) => purpose === "turn")).toHaveLength(13 + 1);
  expect(model.requests.map((request) => request.model)).not.toContain("standby");
  expect(model.refused).toEqual([]);
});
