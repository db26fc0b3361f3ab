// Servers that keep to a protocol, and leave out all that it lets them.
import { expect, onTestFinished, test, vi } from "vitest";
import { sendJson, serve } from "../support/http.ts";
import { chunk } from "../support/model-chat.ts";
import { client, never, server } from "./harness.ts";

const COMMAND = { command: "ls" };
const CALL = { name: "terminal", arguments: JSON.stringify(COMMAND) };

async function clientOf(handle) {
  const { url, close } = await serve(handle);
  onTestFinished(close);
  return client({ model: { provider: "custom", base_url: url, default: "m" } });
}

test.each([
  [
    "responses",
    [
      {
        type: "response.completed",
        response: {
          output: [
            { type: "message", content: [{ type: "output_text", text: "Hi" }] },
            { type: "function_call", call_id: "1", ...CALL },
          ],
        },
      },
    ],
  ],
  [
    "anthropic",
    [
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "Hi" } },
      {
        type: "content_block_start",
        index: 1,
        content_block: { type: "tool_use", id: "1", name: "terminal", input: COMMAND },
      },
      { type: "message_stop" },
    ],
  ],
])("%s: a reply that comes without deltas is whole", async (api, events) => {
  const { ask } = client({ model: (await server([{ events }], { api })).settings });
  expect(await ask()).toMatchObject({ text: "Hi", calls: [CALL], cutOff: false });
});

test("chat: a reply in one document needs no finish_reason", async () => {
  const { ask } = await clientOf(({ response }) => sendJson(response, { choices: [{ message: { content: "Hi" } }] }));
  expect((await ask()).text).toBe("Hi");
});

test("chat: a stream that stays open does not hold back a reply that has ended", async () => {
  const model = await server([{ events: [chunk({ content: "Hi" }), chunk({}, "stop")], hang: true }]);
  expect((await client({ model: model.settings, limits: { model_silence: "1h" } }).ask()).text).toBe("Hi");
});

test("only the first look at a server's list of models is waited for", async () => {
  let looks = 0;
  const { models } = await clientOf(({ response }) =>
    sendJson(response, ++looks === 1 ? { ok: true } : { data: [{ id: "m", context_length: 9000 }] }),
  );
  const contextLength = async () => (await models.describe({}, never)).contextLength;
  expect(await contextLength()).toBe(128_000);
  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await contextLength()).toBe(128_000);
  await expect.poll(contextLength).toBe(9000);
});
