import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { renderMatrix } from "../../channels/matrix/format.ts";
import { parseMessage, quoteOf } from "../../channels/matrix/parse.ts";
import { Room } from "../../channels/matrix/rooms.ts";
import { noSynapse, populate, readMatrixHtml, startMatrix } from "../support/platforms/matrix.ts";
import { startSynapse } from "../support/synapse.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";

const within = (text) => (Buffer.byteLength(text) <= 16_000 ? text : expect.unreachable("too long"));
markdownProperties(renderMatrix, (markup) => readMatrixHtml(within(markup)), within);

const ENCRYPTED = { initial_state: [{ type: "m.room.encryption", content: { algorithm: "m.megolm.v1.aes-sha2" } }] };

test("a poll and a sticker are read, also when they are replied to", () => {
  const room = new Room("!a:limpet.test", "@bot:limpet.test");
  const [question, ...answers] = ["Lunch?", "Ramen", "Salad"].map((text) => ({ "org.matrix.msc1767.text": text }));
  const type = "org.matrix.msc3381.poll.start";
  for (const [event, text] of [
    [{ type, content: { [type]: { question, answers } } }, "[Poll: Lunch?, Ramen, Salad]"],
    [{ type: "m.sticker", content: { body: "Wave", url: "mxc://limpet.test/abc" } }, "[Sticker]"],
    [{ type, content: { [type]: { question: 7 } } }, undefined],
  ])
    expect([parseMessage(event, event, room)?.text, quoteOf(event, room)?.text]).toEqual([text, text]);
});

test("a link's target that only the HTML has is read, but not a quote's or a mention's", () => {
  const room = new Room("!a:limpet.test", "@bot:limpet.test");
  const a = (href, label) => `<a href="${href}">${label}</a>`;
  const [one, two] = ["https://one.test/?a=1&b=2", "https://two.test/"];
  const both = `${a(one.replace("&", "&amp;"), "<b>this</b>")} or <A HREF='${two}'>that</A>`;
  const pills = ["https://matrix.to/#/@ann:x", "https://matrix.to/#/%40ann%3Ax", "matrix:u/ann:x"];
  const file = { msgtype: "m.file", filename: "a.txt", url: "mxc://limpet.test/abc" };
  for (const [body, formatted_body, text, more] of [
    ["this or that", both, `this or that\n[Link: this (${one})]\n[Link: that (${two})]`],
    ["from here", `from ${a(two, "here")}`, `from here\n[Link: here (${two})]`, file],
    [`[that](${two})`, a(two, "that"), `[that](${two})`],
    ["mine", `<mx-reply>${a(two, "theirs")}</mx-reply>mine`, "mine"],
    ["Ann", pills.map((href) => a(href, "Ann")).join(""), "Ann"],
    ["deep", "<b>".repeat(20_000) + a(two, "deep"), "deep"],
  ]) {
    const event = { type: "m.room.message", content: { msgtype: "m.text", body, formatted_body, ...more } };
    expect([parseMessage(event, event, room).text, quoteOf(event, room).text]).toEqual([text, text]);
  }
});

test("a reply to an event that is withheld or deleted says so", () => {
  const room = new Room("!a:limpet.test", "@bot:limpet.test");
  const content = { msgtype: "m.text", body: "why?", "m.relates_to": { "m.in_reply_to": { event_id: "$gone" } } };
  const event = { type: "m.room.message", content };
  for (const quoted of [undefined, { type: "m.room.message", content: {} }])
    expect(parseMessage(event, event, room, quoted).replyTo).toMatchObject({
      id: "$gone",
      text: expect.stringContaining("cannot be read"),
    });
});

test("in a room, a skill of any name calls the bot, and a path does not", () => {
  const room = new Room("!a:limpet.test", "@bot:limpet.test");
  const calls = (body) => {
    const event = { type: "m.room.message", sender: "@ann:limpet.test", content: { msgtype: "m.text", body } };
    return parseMessage(event, event, room).addressed;
  };
  expect(["/3d-print it", "/翻译　你好", "／status", "/tmp/a is full"].map(calls)).toEqual([true, true, true, false]);
});

describe.skipIf(noSynapse())("on Synapse", () => {
  let world;
  beforeAll(async () => {
    world = await populate(await startSynapse());
  });
  afterAll(() => world?.synapse.close());

  channelContract(() => startMatrix(world), { ping: /^(?!.*"m\.mentions":\{\})/ });

  async function start() {
    const platform = await startMatrix(world);
    onTestFinished(platform.close);
    const opened = await openChannel(platform);
    await opened.listen();
    /** The texts handed over, once the channel has read all that happened so far. */
    async function texts() {
      for (const step of ["messages", "invitations"]) {
        const text = `mark ${step} ${opened.host.received.length}`;
        await platform.say({ text });
        await opened.heard(text);
      }
      return opened.host.received.map(({ text }) => text).filter((text) => !text.startsWith("mark "));
    }
    const restart = async () => {
      const next = await openChannel(platform, { host: opened.host });
      await next.listen();
    };
    return { ...opened, ...platform, texts, restart };
  }

  describe("rooms", () => {
    test("a guest's invitation is accepted, with what was said since, and a stranger's once they are known", async () => {
      const { bot, guest, stranger, host, say, heard, texts, stop, restart } = await start();
      await stop();
      const [chat, strangers] = [await guest.createRoom([]), await stranger.createRoom([bot], { is_direct: true })];
      await say({ text: "before", from: guest, chat });
      await guest.call("POST", `/rooms/${chat}/invite`, { user_id: bot.id });
      await say({ text: "after", from: guest, chat });
      await restart();
      expect(await heard("after")).toMatchObject({ chat, direct: true, sender: { name: "Gus" } });
      expect(await texts()).toEqual(["after"]);
      expect(await bot.rooms()).not.toContain(strangers);
      host.knows = () => true;
      await texts();
      expect(await bot.rooms()).toContain(strangers);
    });

    test("an encrypted room is told once, and given a room that the bot can read", async () => {
      const { bot, guest, messages, say, heard, texts, stop, restart } = await start();
      const secret = await guest.createRoom([bot], ENCRYPTED);
      await expect.poll(() => messages).toMatchObject([{ chat: secret, text: expect.stringContaining("encrypted") }]);
      await stop();
      await guest.send(secret, { algorithm: "m.megolm.v1.aes-sha2", ciphertext: "AAAA" }, "m.room.encrypted");
      await restart();
      const [, chat] = /matrix\.to\/#\/(\S+),/.exec(messages[0].text);
      await guest.join(chat);
      await say({ text: "readable", from: guest, chat });
      expect(await heard("readable")).toMatchObject({ direct: true });
      expect([await texts(), messages.length]).toEqual([["readable"], 1]);
    });

    test("a room of two that anyone may join is no direct chat", async () => {
      const { bot, owner, say, heard } = await start();
      const chat = await owner.createRoom([bot], { preset: "public_chat" });
      await say({ text: "in the open", chat });
      expect(await heard("in the open")).toMatchObject({ direct: false, addressed: false });
    });

    test("a group that an owner upgrades moves once, and no other room does", async () => {
      const { bot, owner, guest, host, say, heard, texts, stop, restart } = await start();
      host.isOwner = (id) => id === owner.id;
      async function upgrade(by, others, replace = undefined) {
        const old = await by.createRoom([bot, ...others]);
        await bot.join(old);
        const made = await (replace?.(old) ?? by.call("POST", `/rooms/${old}/upgrade`, { new_version: "11" }));
        await by.call("POST", `/rooms/${made.replacement_room}/invite`, { user_id: bot.id });
        return [old, made.replacement_room];
      }
      const entomb = async (old, replacement_room) => {
        await owner.call("PUT", `/rooms/${old}/state/m.room.tombstone/`, { body: "Moved", replacement_room });
        return { replacement_room };
      };
      await upgrade(guest, [owner]);
      await upgrade(owner, []);
      await upgrade(owner, [guest], async (old) => entomb(old, await owner.createRoom([])));
      const late = await upgrade(owner, [guest], async (room_id) => ({
        replacement_room: await owner.createRoom([], { creation_content: { predecessor: { room_id } } }),
      }));
      const [old, chat] = await upgrade(owner, [guest]);
      await say({ text: "moved in", chat });
      expect(await heard("moved in")).toMatchObject({ direct: false });
      await texts();
      expect(host.moves).toEqual([[old, chat]]);
      await stop();
      await entomb(...late);
      await restart();
      await say({ text: "still a group", chat });
      expect(await heard("still a group")).toMatchObject({ direct: false });
      await expect.poll(() => host.moves).toEqual([[old, chat], late]);
    });

    test("a room that nobody else is in yet is not taken for a shared one", async () => {
      const { bot, guest, host, send } = await start();
      const chat = await bot.createRoom([]);
      host.state.set(`peer:${chat}`, guest.id);
      host.chatShared = () => expect.unreachable("it is not shared");
      expect(await send({ chat }, "a report")).toHaveLength(1);
    });

    test("an outage longer than a sync holds is read whole, and nothing from before the first start", async () => {
      await world.owner.send(world.direct, { msgtype: "m.text", body: "long ago" });
      const { say, texts, stop, restart } = await start();
      await stop();
      const missed = Array.from({ length: 105 }, (_, index) => `missed ${index}`);
      for (const text of missed) await say({ text });
      await restart();
      expect(await texts()).toEqual(missed);
    });
  });

  describe("messages", () => {
    test("an edit keeps its thread, and only its author can make one", async () => {
      const { platform, owner, guest, group, say, heard, texts, channel, signal } = await start();
      const { id, thread } = await say({ ...(await platform.startThread()), text: "teh plan" });
      const edit = (body) => ({
        ...{ msgtype: "m.text", body: `* ${body}`, "m.new_content": { msgtype: "m.text", body } },
        "m.relates_to": { rel_type: "m.replace", event_id: id },
      });
      await guest.send(group, edit("not mine"));
      await owner.send(group, edit("the plan"));
      const edited = await heard("the plan");
      expect(edited).toMatchObject({ editOf: id, thread, replyTo: undefined });
      expect(await channel.threadStart(edited, signal)).toMatchObject({ text: "a topic", senderName: "Ann" });
      expect(await texts()).toEqual(["a topic", "teh plan", "the plan"]);
    });

    test("older apps' mentions and quotes are understood, and malformed parts block nothing", async () => {
      const { bot, owner, group, host, heard } = await start();
      const pill = `<a href="https://matrix.to/#/${bot.id}">Limpet</a>`;
      for (const content of [
        { body: "Limpet: pill", formatted_body: `${pill}: pill` },
        { body: `${bot.id}: typed`, "m.mentions": {} },
        { body: `> <${bot.id}> quoted\n> more\n\nown words`, formatted_body: `<mx-reply>${pill}</mx-reply>own words` },
        { body: "odd", "m.mentions": {}, info: 7, "m.relates_to": { "m.in_reply_to": { event_id: ".." } } },
        { msgtype: "m.file", body: "a.txt", url: "mxc://../.." },
        { msgtype: "m.audio", body: "v.ogg", url: "mxc://limpet.test/abc", "org.matrix.msc3245.voice": {} },
        { body: "Limpets cling" },
      ])
        await owner.send(group, { msgtype: "m.text", ...content });
      await heard("cling");
      expect(host.received).toMatchObject([
        { text: "pill", addressed: true },
        { text: "typed", addressed: true },
        { text: "own words", addressed: false },
        { text: "odd", replyTo: undefined },
        { text: expect.stringContaining("cannot be read"), attachments: [] },
        { text: "", attachments: [{ kind: "voice", name: "v.ogg" }] },
        { text: "Limpets cling", addressed: false },
      ]);
    });

    test("a repeated send shows once, and takes the place of a preview whose receipt was lost", async () => {
      const { channel, message, messages, group: chat, say, heard, signal } = await start();
      const send = (text) => channel.send({ chat }, message(text, { slot: "one", key: text }), signal);
      const id = await send("prev");
      expect([await send("prev"), await send("whole")]).toEqual([id, id]);
      expect(messages).toMatchObject([{ text: "whole", edits: 1 }]);
      await say({ text: "why?", chat, replyTo: id });
      expect((await heard("why?")).replyTo.text).toBe("whole");

      await world.owner.call("PUT", `/rooms/${chat}/redact/${id}/1`, {});
      expect(await failureOf(channel.edit({ chat }, id, message("more"), signal))).toMatchObject({
        failure: "permanent",
      });
      expect(await send("more")).not.toBe(id);
    });

    test("the largest edit fits an event", async () => {
      const { channel, message, send, messages, group: chat, signal } = await start();
      const [id] = await send({ chat }, "short");
      await channel.edit({ chat }, id, message('"'.repeat(20_000)), signal);
      expect(messages[0].text.length).toBeGreaterThan(7000);
    });
  });

  test("the check names a homeserver that is no address, and a token that is the owner's own", async () => {
    const platform = await startMatrix(world);
    onTestFinished(platform.close);
    const check = async (env) => {
      const { channel, signal } = await openChannel(
        { ...platform, settings: { owners: [platform.owner.id] } },
        { env },
      );
      return channel.check(signal);
    };
    expect(await check({})).toEqual([{ ok: true, text: expect.stringContaining(platform.bot.id) }]);
    expect(await check({ MATRIX_HOMESERVER: "127.0.0.1" })).toMatchObject([
      { ok: false, text: expect.stringContaining("full address") },
    ]);
    expect(await check({ MATRIX_TOKEN: await platform.owner.logIn() })).toMatchObject([
      { ok: false, text: expect.stringContaining("own account") },
    ]);
  });
});
