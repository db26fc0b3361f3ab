import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { discordMarkdown } from "../../channels/discord/format.ts";
import { renderChunks } from "../../channels/markdown/index.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { readDiscordMarkdown } from "../support/platforms/discord-markdown.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { catchingUp, restart, textsOf } from "./socket.ts";

channelContract(startDiscord, { ping: /^(?!.*"allowed_mentions":\{"parse":\[\],"replied_user":false\})/ });
catchingUp(startDiscord, { history: /^GET .*\/messages$/ });

function withinLimit(content) {
  expect(content.length).toBeLessThanOrEqual(2000);
  return content;
}
markdownProperties(
  (markdown) => renderChunks(markdown, discordMarkdown),
  (markup) => readDiscordMarkdown(withinLimit(markup)),
  withinLimit,
);

async function open() {
  const platform = await startDiscord();
  onTestFinished(() => {
    platform.close();
    expect(platform.refused).toEqual([]);
  });
  return openChannel(platform);
}

describe("receiving", () => {
  test("the bot's role is a mention, and other people's mentions become names", async () => {
    const { platform, listen, heard } = await open();
    await listen();
    const mentions = [{ id: platform.guest.id, username: "gus", global_name: "Gus" }];
    const text = `<@&${platform.botRole}> ask <@${platform.guest.id}> today`;
    platform.say({ chat: platform.group, text, fields: { mentions } });
    platform.say({ chat: platform.group, text: "@everyone <@&1> lunch", fields: { mention_everyone: true } });
    expect(await heard("ask")).toMatchObject({ text: "ask @Gus today", addressed: true, sender: platform.owner });
    expect((await heard("lunch")).addressed).toBe(false);
  });

  test("a thread names its parent, also when it was archived while Limpet was down", async () => {
    const { platform, host, listen, heard, stop } = await open();
    await listen();
    const thread = platform.startThread();
    platform.say({ ...thread, text: "before", mention: true });
    await heard("before");
    await stop();
    platform.say({ ...thread, text: `<@&${platform.botRole}> after` });
    platform.archive(thread.chat);
    await restart(platform, host);
    for (const text of ["before", "after"])
      expect(await heard(text)).toMatchObject({ ...thread, text, parentChat: platform.group, addressed: true });
  });

  test("forwards and voice notes arrive, and pins do not", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    platform.say({ text: "pinned", fields: { type: 6 } });
    platform.say({ files: [{ name: "voice-message.ogg", mime: "audio/ogg", data: "OggS" }] });
    const message_snapshots = [{ message: { content: "passed on", attachments: [] } }];
    platform.say({ fields: { message_reference: { type: 1 }, message_snapshots } });
    await heard("passed on");
    expect(host.received).toMatchObject([{ attachments: [{ kind: "voice", bytes: 4 }] }, { forwarded: true }]);
  });

  test("an edit is a new message that can be answered, and a link preview is not", async () => {
    const { platform, host, listen, heard, send } = await open();
    await listen();
    const { id, chat } = platform.say({ text: "at 5" });
    platform.edit(id);
    platform.edit(id, "at 6");
    const edit = await heard("at 6");
    expect(host.received.filter((message) => message.id !== id)).toMatchObject([{ editOf: id }]);
    await send({ chat }, "noted", { replyTo: edit.id });
    expect(platform.messages).toMatchObject([{ replyTo: id }]);
  });

  test("an expired attachment link is renewed", async () => {
    const { platform, channel, listen, heard, signal } = await open();
    await listen();
    platform.say({ text: "photo", files: [{ name: "a.png", mime: "image/png", data: "pixels" }] });
    const [attachment] = (await heard("photo")).attachments;
    platform.expireLinks();
    expect(attachment.kind).toBe("image");
    expect(String(await buffer(await channel.download(attachment, signal)))).toBe("pixels");
  });
});

describe("the connection", () => {
  test("a drop costs no login, and a lost session is made up for from the history", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    platform.dropConnections();
    platform.say({ text: "resumed" });
    await heard("resumed");
    expect(platform.logins).toBe(1);
    platform.expireSessions();
    platform.say({ text: "read back" });
    await heard("read back");
    expect([platform.logins, textsOf(host)]).toEqual([2, ["resumed", "read back"]]);
  });

  test("a client stopped while it waits to resume stays away", async () => {
    const { platform, host, listen, stop } = await open();
    await listen();
    platform.dropConnections();
    await expect.poll(() => host.logged.join()).toContain("will be resumed");
    await stop();
    // A client that drops later and has resumed shows that the library's wait is over.
    const witness = await open();
    await witness.listen();
    witness.platform.dropConnections();
    await expect.poll(() => witness.host.connections).toBe(2);
    expect([platform.isConnected(), platform.logins, host.connections]).toEqual([false, 1, 1]);
  });

  test("stopping does not wait for a silent peer", async () => {
    const { platform, listen, stop, errors } = await open();
    await listen();
    const heldSockets = platform.freezeConnections();
    expect(heldSockets()).toBe(1);
    await stop();
    // Left to itself, the library waits 30 seconds.
    await expect.poll(heldSockets, { timeout: 10_000 }).toBe(0);
    expect(errors).toEqual([]);
  });

  test("the history of a channel that the bot may not view is not asked for", async () => {
    const { platform, listen, heard } = await open();
    const closed = platform.addClosedChannel();
    await listen();
    platform.say({ text: "hi", chat: platform.group });
    await heard("hi");
    expect(platform.requests.join()).toContain(platform.group);
    expect(platform.requests.join()).not.toContain(closed);
  });

  test("without Read Message History, the owner is told once there is something to miss", async () => {
    const { platform, host, listen, stop } = await open();
    platform.historyPermission = false;
    await listen();
    await stop();
    await expect.poll(platform.isConnected).toBe(false);
    expect(host.warnings).toEqual([]);
    platform.say({ text: "missed", chat: platform.group, mention: true });
    platform.say({ text: "missed too", ...platform.startThread(), mention: true });
    await restart(platform, host);
    await expect.poll(() => host.warnings).toEqual([expect.stringMatching(/in #general while.*Read Message History/)]);
  });

  test("a reply to a deleted message says that it is one", async () => {
    const { platform, listen, heard } = await open();
    await listen();
    platform.say({ text: "why?", replyTo: "123" });
    expect((await heard("why?")).replyTo).toMatchObject({ id: "123", text: expect.stringContaining("cannot be read") });
  });

  test("a crash loop is slowed before Discord resets the token", async () => {
    const { platform, channel, host } = await open();
    platform.logins = 900;
    const life = new AbortController();
    const listening = channel.listen(life.signal);
    await expect.poll(() => host.warnings).toEqual([expect.stringMatching(/100 more logins.*864 s/)]);
    life.abort();
    await listening;
    expect(platform.logins).toBe(900);
  });

  test("without the content intent, mentions still work and the fix is named", async () => {
    const { platform, channel, host, listen, heard, signal } = await open();
    platform.contentIntent = false;
    await listen();
    platform.say({ text: "still here?", chat: platform.group, mention: true });
    await heard("still here?");
    expect(host.warnings).toEqual([expect.stringContaining("Turn on Message Content Intent")]);
    const invite = expect.stringMatching(/oauth2\/authorize\?client_id=\d+&scope=bot\+applications.commands/);
    expect(await channel.check(signal)).toMatchObject([{ text: invite }, { fix: expect.stringContaining("Intent") }]);
    expect(host.logged).toContainEqual(invite);
  });
});

describe("commands", () => {
  test("the menu leaves out what Discord would refuse", async () => {
    const { platform, channel, signal } = await open();
    const names = ["new", "new", "Bad Name", ...Array.from({ length: 120 }, (_, index) => `skill-${index}`)];
    const commands = names.map((name, index) => ({ name, description: "long ".repeat(index) }));
    await channel.setCommands(commands, signal);
    expect(platform.commands.map(({ name }) => name)).toEqual(["new", ...names.slice(3, 102)]);
  });

  test("a command is not offered, and not run, in a chat with other people", async () => {
    const { platform, channel, host, listen, signal } = await open();
    await channel.setCommands([{ name: "memory", description: "Memory" }], signal);
    expect(platform.commands).toMatchObject([{ contexts: [0, 1], integration_types: [0] }]);
    await listen();
    for (const others of [[platform.guest], [platform.guest, platform.stranger]]) {
      const interaction = platform.command({
        name: "memory",
        chat: platform.addPrivateChat(platform.owner, ...others),
      });
      await expect.poll(() => interaction).toMatchObject({ response: 4, data: { flags: 64 } });
    }
    expect(host.received).toEqual([]);
  });

  test("the first chunk of the answer fills the placeholder, once, even after a failure", async () => {
    const { platform, channel, listen, heard, message, send, signal } = await open();
    await listen();
    const interaction = platform.command({ name: "model", text: "small", chat: platform.group });
    const inbound = await heard("/model small");
    const first = message("one", { replyTo: inbound.id });
    platform.failSends(1);
    await failureOf(channel.send(inbound, first, signal));
    const id = await channel.send(inbound, first, signal);
    await send(inbound, "two", { replyTo: inbound.id });
    await channel.edit(inbound, id, message("one!"), signal);
    expect(interaction).toMatchObject({ response: 5, answer: id });
    expect(platform.messages.map(({ text }) => text)).toEqual(["one!", "two"]);
  });

  test("a command whose placeholder failed is answered all the same", async () => {
    const { platform, listen, heard, send } = await open();
    await listen();
    platform.failCalls(/callback/, 1);
    platform.command({ name: "status" });
    const inbound = await heard("/status");
    await send(inbound, "fine", { replyTo: inbound.id });
    expect(platform.messages).toMatchObject([{ text: "fine" }]);
  });

  test("neither a stranger's command nor an unstored one is acknowledged", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    const foreign = platform.command({ name: "usage", from: platform.stranger });
    await heard("/usage");
    host.full = true;
    const unstored = platform.command({ name: "new" });
    await expect.poll(() => host.connections).toBe(2);
    expect([foreign.response, unstored.response]).toEqual([undefined, undefined]);
  });
});

describe("sending", () => {
  test("a repeated try makes one message", async () => {
    const { platform, channel, message, signal } = await open();
    const [place, outgoing] = [{ chat: await channel.directChat(platform.guest.id, signal) }, message("once")];
    expect(await channel.send(place, outgoing, signal)).toBe(await channel.send(place, outgoing, signal));
    expect(platform.messages).toMatchObject([{ chat: platform.directChat(platform.guest) }]);
  });

  test.each([
    [40003, "transient", "slow down"],
    [50278, "permanent", "share a server"],
  ])("refusal %i is %s", async (code, failure, fix) => {
    const { platform, send } = await open();
    platform.failSends(1, { code });
    const error = await failureOf(send({ chat: platform.group }, "hi"));
    expect(error).toMatchObject({ failure, message: expect.stringContaining(fix) });
    // A cause is logged as a bug of Limpet's.
    expect(error.cause).toBeUndefined();
  });

  test("a reply goes out when its target is gone or may not be read", async () => {
    const { platform, send } = await open();
    await send({ chat: platform.group }, "one", { replyTo: "123" });
    platform.historyPermission = false;
    await send({ chat: platform.group }, "two", { replyTo: "123" });
    expect(platform.messages).toHaveLength(2);
  });

  test.each([
    ["这是**重点**内容", "这是**重点**内容"],
    ["a\\*b \\|\\|c\\|\\| snake_case", "a\\*b \\|\\|c\\|\\| snake\\_case"],
    ["\\# no heading\n\\> no quote", "\\# no heading\n\\> no quote"],
    ["[site](https://example.com/a_b) `` a`b ``", "[site](<https://example.com/a_b>) `` a`b ``"],
    ["````md\n```js\n````", "```md\n`\u200b`\u200b`js\n```"],
  ])("%j is written %j", async (markdown, markup) => {
    expect((await open()).channel.render(markdown)).toMatchObject([{ markup }]);
  });

  test("a code block with a very long first line keeps its fences and its code", async () => {
    const { platform, send } = await open();
    const code = `${"a".repeat(1990)}\n${"b = 1;\n".repeat(430)}`;
    await send({ chat: platform.group }, `\`\`\`js\n${code}\`\`\``);
    for (const { raw } of platform.messages) expect(raw.content).toMatch(/^```js\n[^`]+\n```$/);
    expect(platform.messages.flatMap(({ text }) => text.split("\n")).join("")).toBe(code.replaceAll("\n", ""));
  });
});
