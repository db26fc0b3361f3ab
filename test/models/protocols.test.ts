import { describe, expect, test } from "vitest";
import { client, results, said, server, user } from "./harness.ts";

describe.each(["chat"])("%s", (api) => {
  test("streams text and calls, and sends the reasoning back after a restart", async () => {
    const calls = [{ name: "terminal", arguments: { command: "echo 日本語" } }, { name: "terminal" }];
    const model = await server([{ text: "Let me look at that.", reasoning: "I need a shell.", calls }], { api });
    const { ask, texts } = client({ model: model.settings });
    const reply = await ask();
    expect(texts).toEqual(["Let me look at t", "Let me look at that."]);
    expect(reply).toMatchObject({ text: "Let me look at that.", model: "custom:test-model", cutOff: false });
    expect(reply.calls.map((call) => call.arguments)).toEqual(['{"command":"echo 日本語"}', "{}"]);

    await client({ model: model.settings }).ask([user("hi"), said(reply), ...results(reply)]);
    expect(JSON.stringify(model.requests[1])).toContain("I need a shell.");
    expect(model.refused).toEqual([]);
  });
});
