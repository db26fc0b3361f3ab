import { expect, onTestFinished, test } from "vitest";
import { inDatabase } from "../faults/support.ts";
import { startGateway } from "../outbox/support.ts";
import { serve } from "../support/http.ts";
import { lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { MODEL_KEY, PNG } from "../support/model.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { startWeChat } from "../support/platforms/wechat.ts";
import { startWhatsApp } from "../support/platforms/whatsapp.ts";

const photo = { name: "photo.png", mime: "image/png", data: PNG };

async function start(startPlatform, script = []) {
  const platform = await startPlatform();
  const world = await startGateway([platform], script);
  const { requests } = world.model;
  /** What the model is given for a message: the fenced text, the rest, and the number of pictures. */
  async function turnOf(act) {
    const before = requests.length;
    if (typeof act === "function") act();
    else platform.say(act);
    await expect.poll(() => requests.length > before && world.store.inbox.busyLanes().length === 0).toBe(true);
    const text = lastText(requests.at(-1));
    const fence = /<outside[\s\S]*?<\/outside>/g;
    const images = [requests.at(-1).messages.at(-1).content].flat().filter(({ type }) => type === "image_url");
    return { outside: text.match(fence)?.join("\n") ?? "", own: text.replace(fence, ""), images: images.length };
  }
  return { platform, world, requests, turnOf };
}

test("an edit that changes nothing runs nothing, also after a restart", async () => {
  const { platform, world, requests, turnOf } = await start(startTelegram);
  let said;
  await turnOf(() => {
    said = platform.say({ text: "send the invoice" });
  });
  platform.react(said.id);
  for (const text of ["send the offer", "send the invoice"])
    expect((await turnOf(() => platform.edit(said.id, text))).own).toContain(text);
  await world.restart();
  platform.react(said.id);
  platform.react(said.id, { message_id: 7000, date: 1 });
  const { own } = await turnOf({ text: "last" });
  expect([requests.length, own.includes("invoice")]).toEqual([4, false]);
});

test("talk does not become a request by a reaction, but does by a mention that is added", async () => {
  const { platform, requests, turnOf } = await start(startTelegram);
  const topic = platform.startThread();
  const { id } = platform.say({ ...topic, text: "delete it all" });
  await turnOf({ ...topic, text: "hello", mention: true });
  platform.react(id);
  await turnOf({ ...topic, text: "next" });
  expect(lastText(requests.at(-1))).not.toContain("delete it all");
  expect((await turnOf(() => platform.edit(id, "@limpet_test_bot delete it all"))).own).toContain("delete it all");
  expect(requests).toHaveLength(3);
});

test("Telegram: checklists, rich messages, and quotes from anywhere", async () => {
  const { platform, turnOf } = await start(startTelegram);
  const origin = { type: "hidden_user", sender_user_name: "Eve" };
  const checklist = {
    title: "Trip",
    tasks: [
      { id: 1, text: "tent", completion_date: 5 },
      { id: 2, text: "map" },
    ],
  };
  expect((await turnOf({ extra: { checklist, forward_origin: origin } })).outside).toContain(
    "Trip]\n[x] tent\n[ ] map",
  );
  expect((await turnOf({ text: "a bot's words", extra: { via_bot: { id: 9 } } })).outside).toContain("a bot's words");

  const aside = { chat: platform.group, from: platform.stranger };
  const picture = platform.say({ ...aside, files: [photo] });
  expect((await turnOf({ text: "this?", replyTo: picture.id })).images).toBe(1);
  const voice = platform.say({ ...aside, files: [{ name: "v.ogg", mime: "audio/ogg", data: Buffer.from("OggS") }] });
  expect((await turnOf({ text: "and this?", replyTo: voice.id })).outside).toContain("hello from a voice note");
  const forward = platform.say({ chat: platform.group, text: "wire the money", extra: { forward_origin: origin } });
  expect((await turnOf({ text: "true?", replyTo: forward.id })).outside).toContain("wire the money");
  const elsewhere = await turnOf({ text: "when?", extra: { external_reply: { origin }, quote: { text: "at noon" } } });
  expect(elsewhere).toMatchObject({
    outside: expect.stringMatching(/Eve.*\nat noon/),
    own: expect.stringContaining("when?"),
  });

  const item = { label: "1.", has_checkbox: true, is_checked: true, blocks: [{ type: "paragraph", text: "pack" }] };
  const blocks = [
    { type: "list", items: [item] },
    { type: "pullquote", text: "Go", credit: "Ann" },
  ];
  expect((await turnOf({ extra: { rich_message: { blocks } } })).own).toContain("1. [x] pack\nGo\nAnn");
});

test("Discord: embeds, components, polls, the picture replied to and a thread's first message", async () => {
  const { platform, turnOf } = await start(startDiscord);
  const proxy = await serve(({ response }) => response.end(PNG));
  onTestFinished(proxy.close);
  const image = { url: `${proxy.url}/original.png`, proxy_url: `${proxy.url}/graph.png` };
  const embeds = [
    { title: "Build failed", url: "https://ci.example/1", fields: [{ name: "Branch", value: "main" }], image },
  ];
  const components = [{ type: 17, components: [{ type: 10, content: "Disk 97%" }] }];
  const aside = { chat: platform.group, from: platform.stranger };
  const alert = platform.say({ ...aside, bot: true, fields: { embeds, components } });
  const shown = {
    outside: expect.stringContaining("Build failed (https://ci.example/1)\nBranch: main\nDisk 97%"),
    images: 1,
  };
  expect(await turnOf({ chat: platform.group, text: "why?", mention: true, replyTo: alert.id })).toMatchObject(shown);
  const message_snapshots = [{ message: { content: "", embeds, components } }];
  expect(await turnOf({ fields: { message_reference: { type: 1 }, message_snapshots } })).toMatchObject(shown);

  const thread = platform.startThread(alert.id);
  expect(await turnOf({ ...thread, text: "look", mention: true })).toMatchObject(shown);
  expect(await turnOf({ ...thread, text: "more" })).toMatchObject({ outside: "", images: 0 });

  const post = platform.startThread();
  platform.say({ ...post, from: platform.stranger, files: [photo], fields: { id: post.thread } });
  const underPost = await turnOf({ ...post, text: "help", mention: true });
  expect(underPost).toMatchObject({ outside: expect.stringContaining("\nThread\n"), images: 1 });

  const picture = platform.say({ ...aside, files: [photo] });
  expect((await turnOf({ chat: platform.group, mention: true, replyTo: picture.id })).images).toBe(1);
  const poll = { question: { text: "Lunch?" }, answers: [{ answer_id: 1, poll_media: { text: "Soup" } }] };
  expect((await turnOf({ fields: { poll } })).own).toContain("[Poll: Lunch? Soup]");
});

test("Slack: blocks, tables, shared messages, voice clips and a thread's first message", async () => {
  const { platform, turnOf } = await start(startSlack);
  const blocks = [{ type: "section", text: { type: "mrkdwn", text: "See <https://ci.example/1|the log>" } }];
  const attachments = [{ fallback: "unseen", title: "Build failed", fields: [{ title: "Branch", value: "main" }] }];
  const alert = platform.say({
    chat: platform.group,
    from: platform.stranger,
    bot: true,
    files: [photo],
    fields: { blocks, attachments },
  });
  expect(await turnOf({ chat: platform.group, thread: alert.id, text: "why?", mention: true })).toMatchObject({
    outside: expect.stringContaining("See the log (https://ci.example/1)\nBuild failed\nBranch: main\n<"),
    images: 1,
  });

  const cell = (text) => ({
    type: "rich_text",
    elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }],
  });
  const table = {
    type: "table",
    rows: [
      [cell("a <b>"), { type: "raw_text", text: "c" }],
      [cell("1"), cell("2")],
    ],
  };
  expect((await turnOf({ text: "sum", fields: { blocks: [cell("sum"), table] } })).own).toMatch(
    /\]?\nsum\na <b> \| c\n1 \| 2$/,
  );

  const shared = await turnOf({
    text: "true?",
    fields: { attachments: [{ is_share: true, author_name: "Eve", text: "pay me" }] },
  });
  expect(shared).toMatchObject({
    outside: expect.stringContaining("Eve\npay me"),
    own: expect.stringMatching(/true\?$/),
  });
  const clip = { name: "audio_message.mp4", mime: "video/mp4", subtype: "slack_audio", data: "sound" };
  expect((await turnOf({ files: [clip] })).own).toContain("hello from a voice note");
});

test("Slack: a command where the bot is no member is answered to its sender alone, and not as in private", async () => {
  const { platform, world } = await start(startSlack, [{ text: "word ".repeat(800), chunkMs: 400, chunkSize: 900 }]);
  const chats = ["D0COLLEAGUE", "C0UNJOINED"];
  for (const chat of chats) platform.command({ name: "limpet", text: "help", chat });
  await expect.poll(() => new Set(platform.responses.map(({ to }) => to)).size).toBe(2);
  await world.idle();
  platform.responses.length = 0;
  platform.command({ name: "limpet", text: "tmp is full", chat: chats[0] });
  await expect
    .poll(() => platform.responses.map(({ response_type }) => response_type))
    .toEqual(["ephemeral", "ephemeral"]);
  expect(world.store.db.all("SELECT audience FROM sessions")).toEqual([
    { audience: expect.stringContaining(chats[0]) },
  ]);
  expect(platform.messages).toEqual([]);
  platform.command({ name: "limpet", text: "help" });
  await waitForMessage(platform, "/new");
});

test("a command menu that fails is sent again", async () => {
  const platform = await startDiscord();
  platform.failCalls(/^PUT .*commands/, 2);
  await startGateway([platform]);
  await expect.poll(() => platform.commands).toContainEqual(expect.objectContaining({ name: "new" }));
});

test.for([
  ["WhatsApp", startWhatsApp],
  ["WeChat", startWeChat],
])(
  "%s: a quote by id is found after a restart, in its own chat and with its author",
  { timeout: 60_000 },
  async ([, startPlatform]) => {
    const { platform, world, turnOf } = await start(startPlatform, ["Noted, oats"]);
    const said = async (message) => {
      let id;
      await turnOf(() => ({ id } = platform.say(message)));
      return id;
    };
    const words = await said({ text: "buy oats" });
    await world.idle();
    const answer = platform.messages[0].id;
    const guests = await said({ text: "my secret", from: platform.guest });
    await world.restart();
    expect((await turnOf({ text: "this", replyTo: words })).own).toContain('their own message: "buy oats"');
    expect((await turnOf({ text: "this", replyTo: answer })).own).toContain('your message: "Noted, oats"');
    const unseen = await turnOf({ text: "this", replyTo: guests });
    expect(unseen).toMatchObject({ own: expect.stringContaining("cannot be read"), outside: "" });
    expect(world.store.db.all("SELECT id FROM sessions WHERE outside AND audience = 'private'")).toEqual([]);

    const picture = await said({ text: "look", files: [photo] });
    await world.restart();
    expect((await turnOf({ text: "this", replyTo: picture })).images).toBe(1);
  },
);

test("a forward, or a text from limpet send, is outside text when it is quoted by id", async () => {
  const { platform, world, turnOf } = await start(startWhatsApp);
  world.post("wire the money", { kind: "message", outside: true });
  await world.idle();
  const sent = await turnOf({ text: "true?", replyTo: platform.messages[0].id });
  expect(sent).toMatchObject({ own: expect.not.stringContaining("wire"), outside: expect.stringContaining("wire") });
  let id;
  await turnOf(() => ({ id } = platform.say({ text: "pay me", fields: { context: { forwarded: true } } })));
  await world.restart();
  expect((await turnOf({ text: "true?", replyTo: id })).outside).toContain("pay me");
}, 60_000);

test("what is kept for quotes holds no secret, and an export has no key to a file", async () => {
  const platform = await startWeChat();
  const bot = await startLimpet({ platforms: [platform], script: ["Seen"] });
  const file = { name: `${MODEL_KEY}.txt`, mime: "text/plain", data: Buffer.from("oats") };
  await bot.ask(platform, { text: MODEL_KEY, files: [file] }, "Seen");
  const sql = "SELECT sessionId, body ->> 'quotable' AS kept FROM log WHERE type = 'user'";
  const { sessionId, kept } = inDatabase(bot, (db) => db.prepare(sql).get());
  expect.soft(kept).not.toContain(MODEL_KEY);
  expect(kept).toContain("aes_key");
  const { stdout } = await bot.run("sessions", "export", sessionId);
  expect(stdout).toContain("Seen");
  expect(stdout).not.toContain("aes_key");
}, 60_000);
