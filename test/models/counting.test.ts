import { expect, test } from "vitest";
import { startLimpet } from "../support/limpet.ts";

test("a session is compacted, once, when the provider counts twice the estimate", async () => {
  const script = ["First.", { text: "Second.", usage: { input: 7500 } }];
  const bot = await startLimpet({ script, config: { model: { context_length: 8192 } } });
  const summaries = () =>
    bot.model.requests.filter(({ messages }) => /Use at most \d+ words/.test(JSON.stringify(messages)));
  for (const text of ["明日の予定は？".repeat(200), "ありがとう"]) await bot.run("chat", "-q", text);
  expect(summaries()).toHaveLength(0);
  for (const text of ["もう一つ", "最後"]) {
    await bot.run("chat", "-q", text);
    expect(summaries()).toHaveLength(1);
  }
});
