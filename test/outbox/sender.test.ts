import { describe, expect, test } from "vitest";
import { ChannelError } from "../../channels/contract.ts";
import { literal } from "../../src/base/text.ts";
import { safeName } from "../../src/gateway/attachments.ts";
import { Failures } from "../../src/outbox/failures.ts";
import { latch, shown } from "../faults/support.ts";
import { waitForMessage } from "../support/limpet.ts";
import { startDingTalk } from "../support/platforms/dingtalk.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";
import { file, slowUploads, startGateway } from "./support.ts";

const LOCAL = { channel: "terminal", chat: "local" };
const PADDING = " and so on, and so on";
const itemIn = (id, origin) => ({ id, origin, message: { id: "" } });

describe("files", () => {
  test.for([startTelegram, startDiscord])(
    "text passes a slow upload, and files keep their order (%#)",
    async (start) => {
      const [platform, upload] = [await start(), latch()];
      await slowUploads(platform, upload.until);
      const { post, idle } = await startGateway([platform]);
      post("the data", { files: [file("रिपोर्ट.csv")] });
      post("", { files: [file("second.csv")] });
      post("still here");
      await waitForMessage(platform, "still here");
      upload.open();
      await idle();
      const order = platform.messages.map((each) => each.file?.name ?? each.text);
      expect(order).toEqual(["the data", "still here", "रिपोर्ट.csv", "second.csv"]);
    },
  );

  test("three slow uploads end in a word to the owner, and an outage counts as none", () => {
    const app = openTestApp();
    const id = app.outbox.post({ to: LOCAL, kind: "message", markdown: "the film", files: [file("big_.mp4")] });
    const fail = (tookMs) =>
      new Failures(app.outbox).record(app.store.outbox.get(id), new ChannelError("transient", "No answer."), {
        kind: "upload",
        startedMs: Date.now() - tookMs,
      });
    for (const tookMs of [5, 5, 5, 60_000, 5, 60_000]) fail(tookMs);
    expect(app.store.outbox.get(id)).toMatchObject({ failed: 0, waits: "aside" });
    fail(60_000);
    expect(app.notices).toEqual([expect.stringMatching(/No answer.\n\nthe film\n\nFiles not sent: big\\_.mp4$/)]);
  });

  test.for([
    ["रिपोर्ट.txt", "रिपोर्ट.txt"],
    ["รายงาน ใหม่.pdf", "รายงาน_ใหม่.pdf"],
    ["Cafe\u0301 👩🏽‍🍳.md", "Café_👩🏽‍🍳.md"],
    [`${"𠮷".repeat(70)}.txt`, `${"𠮷".repeat(46)}.txt`],
    ["../$(a) 'b'.sh", "a_b_.sh"],
    ["..", "file"],
  ])("the name %s is kept as far as a path allows", ([name, kept]) => {
    expect(safeName(name)).toBe(kept);
  });
});

describe("previews", () => {
  test("the topics of a group share one budget, and take turns", async () => {
    const telegram = await startTelegram();
    const { outbox } = await startGateway([telegram]);
    const [a, b] = [1, 2].map((id) => itemIn(id, { channel: "telegram", ...telegram.startThread() }));
    outbox.draft(a, "reply", `A1${PADDING}`);
    await waitForMessage(telegram, "A1");
    outbox.draft(a, "reply", `A2${PADDING}`);
    outbox.draft(b, "reply", `B1${PADDING}`);
    await waitForMessage(telegram, "B1");
    outbox.draft(b, "reply", `B2${PADDING}`);
    outbox.finishDraft(b, "reply", "B done");
    await waitForMessage(telegram, "B done");
    outbox.finishDraft(a, "reply", "A done");
    await waitForMessage(telegram, "A done");
    const texts = telegram.calls.flatMap(({ payload }) => payload.text?.slice(0, 2) ?? []);
    expect(texts).toEqual(["A1", "B1", "B ", "A "]);
  });

  test("where edits have a limit of their own, a 429 on one sends the answer as a new message", async () => {
    const slack = await startSlack();
    const { outbox, store, idle } = await startGateway([slack]);
    const item = itemIn(1, { channel: "slack", chat: slack.directChat(slack.owner) });
    outbox.draft(item, "reply", `One${PADDING}`);
    await waitForMessage(slack, "One");
    slack.failCalls(/chat.update/, 1, { retryAfter: 600 });
    outbox.draft(item, "reply", `One, two${PADDING}`);
    await expect.poll(() => store.outbox.draft(1, "reply").error).toContain("slow down");
    outbox.finishDraft(item, "reply", "The answer");
    await idle();
    expect(slack.messages.map(({ deleted, edits }) => [!!deleted, edits])).toEqual([
      [true, 0],
      [false, 0],
    ]);
    expect(shown(slack)).toEqual(["The answer"]);
  });

  test("on Telegram too, a 429 on a preview does not hold back the answer", async () => {
    const telegram = await startTelegram();
    const { outbox, store, idle } = await startGateway([telegram]);
    const item = itemIn(1, { channel: "telegram", chat: telegram.owner.id });
    outbox.draft(item, "reply", `One${PADDING}`);
    await waitForMessage(telegram, "One");
    telegram.failSends(1, { retryAfter: 600 });
    outbox.draft(item, "reply", `One, two${PADDING}`);
    await expect.poll(() => store.outbox.draft(1, "reply").error).toBeTruthy();
    outbox.finishDraft(item, "reply", "The answer");
    await idle();
    expect(shown(telegram)).toEqual(["The answer"]);
  });

  test("a notice does not wait while many messages are taken down", async () => {
    const telegram = await startTelegram();
    const { outbox, post, idle } = await startGateway([telegram]);
    const id = post("word ".repeat(3000));
    await idle();
    outbox.rewrite(id, "");
    post("Stopped.", { kind: "notice" });
    await idle();
    const writes = telegram.calls.map(({ method }) => method).filter((method) => /Message$/.test(method));
    expect(writes.slice(4)).toEqual(["deleteMessage", "sendMessage", ...Array(3).fill("deleteMessage")]);
    expect(shown(telegram)).toEqual(["Stopped."]);
  });

  test("streaming can be turned off", async () => {
    const telegram = await startTelegram();
    telegram.settings.streaming = false;
    await startGateway([telegram], [{ text: `${"word ".repeat(40)}end`, chunkSize: 20, chunkMs: 200 }]);
    telegram.say({ text: "go" });
    expect(await waitForMessage(telegram, "word")).toMatchObject({ text: expect.stringMatching(/end$/), edits: 0 });
  });
});

test("a control word stays in a sentence, and goes where it stands alone", async () => {
  const telegram = await startTelegram();
  const { post, idle } = await startGateway([telegram]);
  const kept = ["The check said HEARTBEAT_OK at nine.", "[SILENT] means no report.", "Its answer was [SILENT]."];
  for (const text of [...kept, "Saved. [SILENT]", "HEARTBEAT_OK Nothing is new."]) post(text);
  await idle();
  expect(shown(telegram, telegram.owner.id)).toEqual([...kept, "Saved.", "Nothing is new."]);
});

describe("what cannot be delivered", () => {
  const TEXT = "2*3*4, __init__.py, [SILENT] HEARTBEAT_OK";

  test("goes to the owner with its text, from a deleted topic and from a channel that was removed", async () => {
    const telegram = await startTelegram();
    const { post, idle } = await startGateway([telegram]);
    post(literal(TEXT), { to: { channel: "telegram", chat: telegram.group, thread: "404" } });
    await idle();
    post("Call Gus", { to: { channel: "discord", chat: "7" } });
    await idle();
    expect(shown(telegram, telegram.owner.id).map((text) => text.split("\n\n"))).toEqual([
      [expect.stringMatching(/could not be delivered to telegram:.*:404.*thread not found/), TEXT],
      [expect.stringMatching(/discord:7: The discord channel is no longer set up/), "Call Gus"],
    ]);
  });

  test("comes by DingTalk's reply address when its robot API is forbidden", async () => {
    const dingtalk = await startDingTalk();
    const { post, store, idle } = await startGateway([dingtalk]);
    dingtalk.failSends(2, { status: 403 });
    post("Take the pills");
    await expect.poll(() => store.outbox.dueChats(), { timeout: 15_000 }).toMatchObject([LOCAL]);
    await dingtalk.say({ text: "hello" });
    await waitForMessage(dingtalk, /^ok$/);
    await idle();
    expect(shown(dingtalk)).toEqual([expect.stringMatching(/could not be delivered.*Take the pills$/s), "ok"]);
    expect(dingtalk.calls.filter((call) => call.includes("batchSend"))).toHaveLength(2);
  });

  test("comes with the owner's next reply if no channel takes it, and with no guest's", async () => {
    const telegram = await startTelegram();
    const { post, store, idle } = await startGateway([telegram]);
    telegram.failSends(2, { status: 403 });
    post("Take the pills");
    await expect.poll(() => store.outbox.dueChats()).toMatchObject([LOCAL]);
    telegram.say({ text: "hello", from: telegram.guest });
    await waitForMessage(telegram, "ok");
    telegram.say({ text: "hello" });
    await idle();
    expect(shown(telegram, telegram.guest.id)).toEqual(["ok"]);
    expect(shown(telegram, telegram.owner.id)).toEqual([expect.stringMatching(/blocked.*\n\nTake the pills$/), "ok"]);
  });
});

test("a secret is masked behind escapes too", () => {
  const secret = "made*up__secret-0123456789";
  const { outbox, store } = openTestApp(makeSettings({}, { MADE_UP_KEY: secret }));
  const id = outbox.post({ to: LOCAL, kind: "notice", markdown: literal(`It is ${secret}`) });
  expect(store.outbox.get(id).markdown).toBe(literal("It is [secret:MADE_UP_KEY]"));
});

test("closing a question that was given up or dismissed does not send it after all", () => {
  const { outbox, store } = openTestApp();
  const buttons = [{ label: "Yes", command: "/yes" }];
  const [givenUp, dismissed, open] = [1, 2, 3].map(() =>
    outbox.post({ to: LOCAL, kind: "notice", markdown: "Well?", buttons }),
  );
  store.outbox.giveUp(store.outbox.get(givenUp), "Blocked");
  store.outbox.dismiss(dismissed);
  outbox.withdraw("/yes");
  expect(store.outbox.due(LOCAL)).toMatchObject([{ id: open, buttons: null }]);
  expect(store.outbox.undelivered(9)).toMatchObject([{ id: givenUp, buttons: null }]);
});
