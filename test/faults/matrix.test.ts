import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { formatAddress } from "../../channels/address.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { noSynapse, populate, startMatrix } from "../support/platforms/matrix.ts";
import { startSynapse } from "../support/synapse.ts";
import { latch, onNextSend, shown, untilIdle } from "./support.ts";

const [MESSAGES, KILLS] = [200, 10];

/** The bot's messages as an app shows them, read from the server itself. */
async function answersIn(room, reader, bot) {
  const events = (await reader.history(room)).filter(
    ({ type, sender }) => type === "m.room.message" && sender === bot.id,
  );
  const texts = new Map();
  for (const { event_id, content } of events)
    if (content["m.new_content"]) texts.set(content["m.relates_to"].event_id, content["m.new_content"].body);
    else if (content.body) texts.set(event_id, content.body);
  return [...texts.values()];
}

describe.skipIf(noSynapse())("a gateway on Synapse", () => {
  let synapse;
  beforeAll(async () => {
    synapse = await startSynapse();
  });
  afterAll(() => synapse?.close());

  test(`${MESSAGES} messages through ${KILLS} kills are each answered exactly once`, { timeout: 600_000 }, async () => {
    const matrix = await startMatrix(await populate(synapse));
    const bot = await startLimpet({ platforms: [matrix] });
    // Messages that wait together are one turn, whose answer names them all.
    bot.model.respondWith(
      (request) =>
        `Heard ${lastText(request)
          .match(/\bq\d+\b/g)
          .join(" ")}`,
    );
    const direct = { chat: matrix.directChat(matrix.owner) };
    const inGroup = { chat: matrix.group, mention: true };
    const places = [direct, inGroup, { ...inGroup, ...(await matrix.startThread()) }];
    const asked = new Map([direct.chat, matrix.group].map((chat) => [chat, []]));
    let count = 0;
    async function ask(times) {
      for (let left = times; left > 0; left--) {
        const [place, text] = [places[count % places.length], `q${count++}`];
        asked.get(place.chat).push(text);
        await matrix.say({ ...place, text });
      }
    }

    const kill = () => void bot.stop("SIGKILL");
    const moments = [
      // Synapse has taken an answer, and Limpet has not heard so.
      () => onNextSend(matrix, kill),
      // The model has been asked.
      () => bot.model.script(() => kill() ?? { hang: true }),
      // Messages are on their way in.
      () => ask(1).then(kill),
    ];
    for (let round = 0; round < KILLS; round++) {
      const until = (round + 1) * (MESSAGES / KILLS);
      await ask(10);
      await moments[round % moments.length]();
      await ask(4);
      await bot.gateway.exited;
      expect(bot.gateway.child.signalCode).toBe("SIGKILL");
      await ask(until - count);
      await bot.start();
    }

    const namedIn = (texts) => texts.flatMap((text) => text.match(/q\d+/g) ?? [text]);
    await expect
      .poll(() => new Set(namedIn(shown(matrix))).size, { timeout: 120_000 })
      .toBeGreaterThanOrEqual(MESSAGES);
    await untilIdle(bot);
    await bot.stop();
    for (const [chat, texts] of asked)
      expect(namedIn(await answersIn(chat, matrix.owner, matrix.bot)).sort()).toEqual(texts.sort());
    expect([count, matrix.refused]).toEqual([MESSAGES, []]);
  });

  test("a newcomer pairs in a room of the bot's, and a preview cut off by a kill becomes the answer", async () => {
    const matrix = await startMatrix(await populate(synapse));
    const { stranger: from } = matrix;
    const bot = await startLimpet({ platforms: [matrix] });
    const [code] = /\w{4}-\w{4}/.exec((await bot.run("pair")).stdout);
    const own = await from.createRoom([matrix.bot], { is_direct: true });
    const { chat } = await waitForMessage(matrix, "pairing code");
    await from.join(chat);
    await bot.ask(matrix, { text: code, from, chat }, "Paired");
    expect(await matrix.bot.rooms()).not.toContain(own);

    bot.model.script(
      { text: "The first half of an answer that never comes to its end", hang: true },
      "The whole answer",
    );
    onNextSend(matrix, () => void bot.stop("SIGKILL"));
    await matrix.say({ text: "tell me", from, chat });
    await bot.gateway.exited;
    await bot.start();
    await waitForMessage(matrix, "The whole answer");
    await bot.run("send", formatAddress({ channel: "matrix", chat: from.id }), "A report");
    await untilIdle(bot);
    expect((await answersIn(chat, from, matrix.bot)).slice(2)).toEqual(["The whole answer", "A report"]);
  });

  test.each([
    ["to the new room", false],
    ["to a room of the two alone, if the new one is shared", true],
  ])("the jobs of a direct room that is upgraded report %s", async (_, isShared) => {
    const matrix = await startMatrix(await populate(synapse));
    const { owner, stranger } = matrix;
    const job = { action: "create", name: "bins", schedule: "0 9 29 2 *", reminder: "Green bin" };
    const bot = await startLimpet({ platforms: [matrix], script: [call("cronjob", job), "Set"] });
    const { chat: old } = await bot.ask(matrix, "remind me", "Set");
    const { replacement_room: next } = await owner.call("POST", `/rooms/${old}/upgrade`, { new_version: "11" });
    for (const { id } of isShared ? [stranger, matrix.bot] : [matrix.bot])
      await owner.call("POST", `/rooms/${next}/invite`, { user_id: id });
    await expect.poll(() => matrix.bot.rooms()).toContain(next);
    await matrix.say({ text: "/cron run bins" });
    const { chat } = await waitForMessage(matrix, /^Green bin$/);
    expect([chat === old, chat === next]).toEqual([false, !isShared]);
  });

  test("a direct room that gains a member while Limpet is down gets no private answer", async () => {
    const matrix = await startMatrix(await populate(synapse));
    const bot = await startLimpet({ platforms: [matrix] });
    bot.model.script(latch());
    bot.model.respondWith((request) => (JSON.stringify(request).includes("my PIN") ? "It is 4711" : "ok"));
    const { chat } = await matrix.say({ text: "what is my PIN?" });
    await expect.poll(() => bot.model.requests).toHaveLength(1);
    await bot.stop("SIGKILL");
    await matrix.owner.call("POST", `/rooms/${chat}/invite`, { user_id: matrix.stranger.id });
    await bot.start();
    await bot.ask(matrix, { text: "hello", mention: true }, /^ok$/);
    await untilIdle(bot);
    expect(shown(matrix, chat).join()).not.toContain("4711");
  });
});
