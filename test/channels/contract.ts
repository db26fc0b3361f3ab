import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import pino from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { ChannelError } from "../../channels/contract.ts";
import { manifests } from "../../channels/table.ts";
import { importExtra } from "../../src/config/extras.ts";
import { makeSettings } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

/** A gateway's stand-in that keeps whatever a channel hands it. While `full`, it can store nothing. */
export function recordingHost(known = [], { dropsRepeats = false } = {}) {
  const values = new Map();
  let folder;
  const host = {
    ...{ received: [], rejected: [], warnings: [], moves: [], logged: [], connections: 0, full: false },
    receive(message) {
      if (dropsRepeats && host.received.some(({ chat, id }) => chat === message.chat && id === message.id)) return;
      (host.full ? host.rejected : host.received).push(message);
      if (host.full) throw new Error("database or disk is full");
    },
    knows: (id) => known.includes(id),
    state: { get: (key) => values.get(key), set: (key, value) => void values.set(key, value) },
    connected: () => void host.connections++,
    warn: (problem) => void host.warnings.push(String(problem)),
    chatNamed: () => {},
    chatShared: () => {},
    wordsFor: (_, text) => String(text),
    isOwner: () => false,
    isPairing: () => false,
    chatMoved: (from, to) => void host.moves.push([from, to]),
    deliveries: { failed() {}, arrived() {}, release() {}, held: () => [] },
    folder: () => (folder ??= scratch()),
    importExtra: (name) => importExtra({ root: host.folder() }, name),
    log: pino({ level: "debug" }, { write: (line) => void host.logged.push(line) }),
  };
  return host;
}

/** With each message as its English. */
export const inEnglish = (value) => JSON.parse(JSON.stringify(value));

/** A message may reach these both live and from the history, depending on timing. The gateway drops the repeat. */
const READ_HISTORY = ["discord", "feishu", "slack"];

/** Opens the real channel on a local platform, for the length of one test. `env` overrides the platform's. */
export async function openChannel(
  platform,
  {
    env = {},
    host = recordingHost([platform.owner.id, platform.guest.id], {
      dropsRepeats: READ_HISTORY.includes(platform.name),
    }),
  } = {},
) {
  const settings = makeSettings({ channels: { [platform.name]: platform.settings } }, { ...platform.env, ...env });
  const manifest = manifests[platform.name];
  platform.furnish?.(host.folder(), host.folder());
  const channel = await manifest.open(settings.config.channels[platform.name], host);
  const check = channel.check.bind(channel);
  channel.check = async (signal) => inEnglish(await check(signal));
  const life = new AbortController();
  let [listening, keys] = [Promise.resolve(), 0];
  const errors = [];
  const stop = () => {
    life.abort();
    return listening;
  };
  onTestFinished(stop);

  /** Listens as the gateway does, again after each failure, and resolves once connected. */
  async function listen() {
    const before = host.connections;
    listening = (async () => {
      while (!life.signal.aborted) await channel.listen(life.signal).catch((error) => sleep(25, errors.push(error)));
    })();
    await expect.poll(() => host.connections > before && platform.isConnected()).toBe(true);
  }

  /** The first message handed over whose text holds `text`. */
  async function heard(text) {
    const find = () => host.received.find((message) => message.text.includes(text));
    await expect.poll(find).toBeDefined();
    return find();
  }

  const outgoing = (chunk, rest = {}) => ({ chunk, asPlain: false, key: `k${Date.now()}n${++keys}`, ...rest });
  const message = (markdown, rest = {}) => outgoing(channel.render(markdown)[0], rest);

  /** Renders and sends, resolving to the ids. */
  async function send(place, markdown, rest = {}) {
    const ids = [];
    for (const chunk of channel.render(markdown))
      ids.push(await channel.send(place, outgoing(chunk, rest), life.signal));
    return ids;
  }

  return { platform, manifest, channel, host, errors, signal: life.signal, listen, stop, heard, message, send };
}

const placeOf = ({ chat, thread }) => ({ chat, thread });
export const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable("it should have failed"),
    (error) => error,
  );

/**
 * What every channel must do. `start` gives a local platform as test/support/platforms/README.md describes.
 * Cases for an ability that the platform or the channel lacks are skipped. `options`:
 * - `skip`: `{ "part of a case's name": "why this platform cannot" }`
 * - `ping`: a pattern that a sent payload matches if it would ping
 * - `badCredentials`: lines of `.env` that the platform refuses; by default each secret, with its end changed
 */
export function channelContract(start, { skip = {}, ping = undefined, badCredentials = undefined } = {}) {
  function scenario(name, run) {
    test(name, async (context) => {
      const reason = Object.entries(skip).find(([part]) => name.includes(part))?.[1];
      if (reason) context.skip(reason);
      const platform = await start();
      onTestFinished(() => platform.close());
      const needs = (ability, what) => ability || context.skip(`no ${what}`);
      const opened = await openChannel(platform);
      /** Starts listening, and gives the place of a direct chat in which the owner has written. */
      const greet = async () => {
        await opened.listen();
        await platform.say({ text: "hello" });
        return placeOf(await opened.heard("hello"));
      };
      await run({ ...opened, needs, greet });
      expect(platform.refused).toEqual([]);
    });
  }

  describe("contract: receiving", () => {
    scenario("a direct message arrives as it was written", async ({ platform, manifest, listen, heard }) => {
      await listen();
      const text = "Is 1 < 2 & 3 > 2? 你好 👩‍👩‍👧";
      const said = await platform.say({ text });
      const inbound = await heard("Is 1");
      expect(inbound).toMatchObject({ text, direct: true, addressed: true, sender: { id: platform.owner.id } });
      expect(placeOf(inbound)).toEqual(placeOf(said));
      expect(Math.abs(inbound.sentAtMs - Date.now())).toBeLessThan(3600_000);
      expect(inbound.chat.replaceAll(":", "%3A")).toMatch(manifest.address.pattern);
    });

    scenario("a message that could not be stored is offered again", async ({ platform, host, greet, heard }) => {
      await greet();
      host.full = true;
      await platform.say({ text: "keep me" });
      await expect.poll(() => host.rejected.some(({ text }) => text === "keep me")).toBe(true);
      host.full = false;
      await platform.dropConnections();
      expect((await heard("keep me")).id).toBe(host.rejected.find(({ text }) => text === "keep me").id);
    });

    scenario("a redelivered message keeps its id", async ({ platform, host, listen, heard, needs }) => {
      needs(platform.redeliver, "redelivery");
      await listen();
      const said = await platform.say({ text: "same" });
      await heard("same");
      await platform.redeliver(said.id);
      await platform.say({ text: "same" });
      await platform.say({ text: "last" });
      await heard("last");
      const ids = () => new Set(host.received.filter(({ text }) => text === "same").map(({ id }) => id));
      await expect.poll(() => ids().size).toBe(2);
    });

    scenario("messages missed while stopped are picked up in order", async ({ platform, host, greet, stop }) => {
      await greet();
      await stop();
      await expect.poll(() => platform.isConnected()).toBe(false);
      for (const text of ["missed 1", "missed 2"]) await platform.say({ text });
      await (await openChannel(platform, { host })).listen();
      const missed = () => [...new Set(host.received.map(({ text }) => text).filter((text) => text !== "hello"))];
      await expect.poll(missed).toEqual(["missed 1", "missed 2"]);
    });

    scenario("a dropped connection loses nothing", async ({ platform, greet, heard, errors }) => {
      await greet();
      await platform.dropConnections();
      await platform.say({ text: "after the drop" });
      await heard("after the drop");
      for (const error of errors) expect(error).toMatchObject({ failure: "transient" });
    });

    scenario("bots are dropped, and so are its own messages", async ({ platform, host, greet, heard, send, needs }) => {
      needs(platform.group, "groups");
      await send(await greet(), "my own words");
      await platform.say({
        text: "beep",
        from: platform.addPerson("Bot"),
        chat: platform.group,
        mention: true,
        bot: true,
      });
      await platform.say({ text: "a person", chat: platform.group, mention: true });
      await heard("a person");
      expect(new Set(host.received.map(({ text }) => text))).toEqual(new Set(["hello", "a person"]));
    });

    scenario(
      "in a group, a mention is addressed and other talk is not",
      async ({ platform, host, listen, heard, needs }) => {
        needs(platform.group, "groups");
        await listen();
        await platform.say({ text: "small talk", chat: platform.group });
        await platform.say({ text: "a question", chat: platform.group, mention: true, from: platform.guest });
        const sender = { id: platform.guest.id };
        expect(await heard("a question")).toMatchObject({ text: "a question", direct: false, addressed: true, sender });
        expect(host.received.filter(({ text, addressed }) => text === "small talk" && addressed)).toEqual([]);
      },
    );

    scenario(
      "a reply to the bot is addressed and names its message",
      async ({ platform, listen, heard, send, needs }) => {
        needs(platform.group, "groups");
        await listen();
        await platform.say({ text: "a question", chat: platform.group, mention: true });
        const place = placeOf(await heard("a question"));
        const [id] = await send(place, "an answer");
        await platform.say({ ...place, text: "why?", replyTo: platform.messages[0].id });
        expect(await heard("why?")).toMatchObject({
          addressed: true,
          replyTo: { id, text: "an answer", fromBot: true },
        });
      },
    );

    scenario("a thread's answer goes to that thread", async ({ platform, listen, heard, send, needs }) => {
      needs(platform.startThread, "threads");
      await listen();
      const said = await platform.say({ ...(await platform.startThread()), text: "in here", mention: true });
      const inbound = await heard("in here");
      await send(placeOf(inbound), "here too", { replyTo: inbound.id });
      expect(placeOf(inbound)).not.toEqual({ chat: platform.group, thread: undefined });
      expect(platform.messages.map(placeOf)).toEqual([placeOf(said)]);
    });

    scenario(
      "an attached file can be downloaded after a restart",
      async ({ platform, channel, host, listen, heard, needs }) => {
        needs(channel.download, "downloads");
        await listen();
        const data = Buffer.from([0, 255, 13, 10, 128]);
        await platform.say({ text: "see this", files: [{ name: "notes.pdf", mime: "application/pdf", data }] });
        // Where a file has no caption, the words quote it.
        const { attachments, replyTo } = await heard("see this");
        const stored = JSON.stringify(replyTo?.attachments ?? attachments);
        expect(JSON.parse(stored)).toMatchObject([{ kind: "file", name: "notes.pdf" }]);
        for (const secret of secretsOf(platform)) expect(stored).not.toContain(secret);
        const next = await openChannel(platform, { host });
        expect(await buffer(await next.channel.download(JSON.parse(stored)[0], next.signal))).toEqual(data);
      },
    );

    scenario("listening ends without an error when aborted", async ({ platform, channel }) => {
      const life = new AbortController();
      const listening = channel.listen(life.signal);
      await expect.poll(() => platform.isConnected()).toBe(true);
      life.abort();
      await listening;
      await expect.poll(() => platform.isConnected()).toBe(false);
    });
  });

  describe("contract: sending", () => {
    scenario("sending works without listening", async ({ platform, greet, host, stop }) => {
      const place = await greet();
      await stop();
      await (await openChannel(platform, { host })).send(place, "a report");
      expect(platform.messages).toMatchObject([{ chat: place.chat, text: expect.stringContaining("a report") }]);
    });

    scenario("text that looks like markup is shown literally", async ({ platform, channel, greet, send }) => {
      const place = await greet();
      await send(place, "**From:** Ann <ann@example.com> & co <b>x</b>");
      await send(place, "**From:** Ann <ann@example.com> & co <b>x</b>", { asPlain: true });
      const literal = { text: expect.stringContaining("Ann <ann@example.com> & co <b>x</b>") };
      expect(platform.messages).toMatchObject([literal, literal]);
      expect(channel.render(" \n\t")).toEqual([]);
    });

    scenario("a long reply is accepted whole and in order", async ({ platform, greet, send }) => {
      const words = Array.from({ length: 2400 }, (_, index) => `w${index}x`);
      const [prose, code] = [words.slice(0, 1200).join(" 語 "), words.slice(1200).join(" < 1;\n")];
      const ids = await send(await greet(), `**${prose}**\n\n\`\`\`js\n${code}\n\`\`\``);
      expect(platform.messages.flatMap(({ text }) => text.match(/w\d+x/g) ?? [])).toEqual(words);
      expect(new Set(ids).size).toBe(platform.messages.length);
    });

    scenario("no text can ping", async ({ platform, greet, send, needs }) => {
      needs(ping, "mass mentions");
      const calls = "@everyone @here @channel @room @all <!channel> <!here> <!subteam^S1> <@&123> <@U123> <@123>";
      const place = await greet();
      for (const asPlain of [false, true])
        await send(place, `${calls}\n\n\`${calls}\`\n\n[${calls}](https://example.com)`, { asPlain });
      expect(platform.messages).toHaveLength(2);
      for (const { raw } of platform.messages) expect(JSON.stringify(raw)).not.toMatch(ping);
    });

    scenario(
      "a button press is a message from whoever pressed",
      async ({ platform, manifest, host, greet, send, heard, needs }) => {
        needs(manifest.hasButtons, "buttons");
        const place = await greet();
        const buttons = [
          { label: "Yes", command: "/approve 7" },
          { label: "No", command: "/deny 7" },
        ];
        await send(place, "May I?", { buttons });
        expect(platform.messages[0].buttons).toEqual(["Yes", "No"]);
        await platform.press(platform.messages[0], "No", platform.owner);
        await platform.press(platform.messages[0], "Yes", platform.guest);
        expect(await heard("/deny 7")).toMatchObject({
          chat: place.chat,
          addressed: true,
          sender: { id: platform.owner.id },
        });
        expect((await heard("/approve 7")).sender.id).toBe(platform.guest.id);
        expect(new Set(host.received.map(({ id }) => id)).size).toBe(3);
      },
    );

    scenario(
      "an edit replaces text and buttons, and may be repeated",
      async ({ platform, channel, greet, send, message, signal, needs }) => {
        needs(channel.edit, "edits");
        const place = await greet();
        const [id] = await send(place, "draft", { buttons: [{ label: "Stop", command: "/stop" }] });
        await channel.edit(place, id, message("final"), signal);
        await channel.edit(place, id, message("final"), signal);
        expect(platform.messages).toMatchObject([{ text: "final" }]);
        expect(platform.messages[0].buttons ?? []).toEqual([]);
      },
    );

    scenario("a message can be removed", async ({ platform, channel, greet, send, signal, needs }) => {
      needs(channel.remove, "deleting");
      const place = await greet();
      await channel.remove(place, (await send(place, "working"))[0], signal);
      expect(platform.messages).toMatchObject([{ deleted: true }]);
    });

    scenario("files arrive byte for byte", async ({ platform, channel, greet, signal, needs }) => {
      needs(channel.sendFile, "uploads");
      const place = await greet();
      const data = Buffer.from([137, 80, 78, 71, 13, 10, 0, 255]);
      for (const [kind, name] of [
        ["file", "रिपोर्ट_𠮷.pdf"],
        ["image", "chart.png"],
        ["voice", "note.ogg"],
      ])
        await channel.sendFile(place, { name, kind, data, key: kind }, signal);
      expect(platform.messages.map(({ file }) => Buffer.from(file.data))).toEqual([data, data, data]);
      expect(platform.messages[0]).toMatchObject({ chat: place.chat, file: { name: "रिपोर्ट_𠮷.pdf" } });
    });

    scenario(
      "the typing sign is accepted and leaves no message",
      async ({ platform, channel, greet, heard, signal, needs }) => {
        needs(channel.showTyping, "typing sign");
        const place = await greet();
        const { id } = await heard("hello");
        await channel.showTyping(place, id, signal);
        await channel.hideTyping?.(place, id, signal);
        expect(platform.messages).toEqual([]);
      },
    );
  });

  describe("contract: failing", () => {
    const faults = [
      [
        "a rate limit is transient and names its wait",
        { status: 429, retryAfter: 149 },
        { failure: "transient", retryAfterMs: 149_000 },
      ],
      ["a server error is transient", { status: 500 }, { failure: "transient" }],
      ["a forbidden chat is permanent", { status: 403 }, { failure: "permanent" }],
    ];
    for (const [name, fault, expected] of faults)
      scenario(name, async ({ platform, greet, send }) => {
        const place = await greet();
        platform.failSends(1, fault);
        const error = await failureOf(send(place, "tried once"));
        expect(error).toBeInstanceOf(ChannelError);
        expect(error).toMatchObject(expected);
        expect(platform.messages).toEqual([]);
      });

    scenario("an unreachable platform is transient and shows no secret", async ({ platform, host, greet, stop }) => {
      const place = await greet();
      await stop();
      const next = await openChannel(platform, { host });
      await platform.close();
      const error = await failureOf(next.send(place, "lost"));
      expect(error).toMatchObject({ failure: "transient" });
      expectNoSecret(secretsOf(platform), [error, host.logged, host.warnings]);
    });

    scenario("an aborted send is not made", async ({ platform, channel, greet, message }) => {
      await failureOf(channel.send(await greet(), message("too late"), AbortSignal.abort()));
      expect(platform.messages).toEqual([]);
    });

    scenario("good credentials pass the check, which takes no message", async ({ platform, channel, host, signal }) => {
      await platform.say({ text: "waiting" });
      expect(new Set((await channel.check(signal)).map(({ ok }) => ok))).toEqual(new Set([true]));
      expect(host.received).toEqual([]);
    });

    scenario("bad credentials are fatal, and the check names the fix", async ({ platform, manifest, needs }) => {
      const secrets = manifest.credentials.filter(({ secret }) => secret).map(({ variable }) => variable);
      const env = badCredentials ?? Object.fromEntries(secrets.map((name) => [name, `${platform.env[name]}0`]));
      needs(Object.keys(env).length, "secret");
      const { channel, host, signal } = await openChannel(platform, { env });
      const [error, findings] = [await failureOf(channel.listen(signal)), await channel.check(signal)];
      expect(error).toMatchObject({ failure: "fatal" });
      expect(findings).toContainEqual({ ok: false, text: expect.any(String), fix: expect.any(String) });
      expectNoSecret(Object.values(env), [error, findings, host.logged]);
    });
  });
}

const secretsOf = ({ name, env }) =>
  manifests[name].credentials.filter(({ secret }) => secret).flatMap(({ variable }) => env[variable] ?? []);

function expectNoSecret(secrets, values) {
  for (const secret of secrets) expect(inspect(values, { depth: 8, maxStringLength: null })).not.toContain(secret);
}
