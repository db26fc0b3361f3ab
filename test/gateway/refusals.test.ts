import { expect, test } from "vitest";
import { latch } from "../faults/support.ts";
import { startGateway } from "../outbox/support.ts";
import { waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

test.for([
  {
    file: { name: "huge.zip", mime: "application/zip", data: Buffer.alloc(20_000) },
    notice: /Could not take huge.zip.*0.01 MB/,
  },
  {
    file: { name: "voice-message.ogg", mime: "audio/ogg", data: Buffer.from("OggS") },
    notice: /Could not take .*127\.0\.0\.1:1/,
  },
])("a refused $file.name during a turn is a notice, and the turn goes on", async ({ file, notice }) => {
  const [telegram, step] = [await startTelegram(), latch()];
  const script = [{ calls: [{ name: "tool_search", arguments: { query: "web" } }], until: step.until }, "The answer."];
  const { settings, store, model } = await startGateway([telegram], script);
  settings.change([
    [["limits", "attachment_mb"], 0.01],
    [["auxiliary", "transcription"], { provider: "custom", base_url: "http://127.0.0.1:1/v1", model: "whisper" }],
  ]);
  telegram.say({ text: "the question" });
  await expect.poll(() => model.requests.length).toBe(1);
  telegram.say({ text: "", files: [file] });
  await expect.poll(() => store.inbox.busyLanes()).toMatchObject([{ waiting: 2 }]);
  step.open();

  await waitForMessage(telegram, "The answer.");
  expect(telegram.messages.map(({ text }) => text)).toEqual([expect.stringMatching(notice), "The answer."]);
  expect(store.inbox.busyLanes()).toEqual([]);
  expect(JSON.stringify(model.requests[1])).toContain("The user has been told");
});
