import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { unreachable } from "../../channels/http.ts";
import { defineTool } from "../../src/agent/tool.ts";
import { asProse } from "../../src/base/messages.ts";
import { listenForDashboard } from "../../src/features/dashboard/listen.ts";
import { shown } from "../faults/support.ts";
import { startGateway } from "../outbox/support.ts";
import { call, waitForMessage } from "../support/limpet.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

async function start({ withSlack = false } = {}) {
  const platforms = await Promise.all([startTelegram(), ...(withSlack ? [startSlack()] : [])]);
  const world = await startGateway(platforms);
  const [telegram, slack] = platforms;
  onTestFinished(() => vi.useRealTimers());
  return Object.assign(world, {
    telegram,
    slack,
    areas: async () => (await world.gateway.health.check()).map(({ area }) => area),
    async ask(text) {
      const from = telegram.messages.length;
      telegram.say({ text });
      await waitForMessage(telegram, "", { from });
      await world.idle();
    },
    /** Only the date moves. */
    passMinutes(minutes) {
      vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + minutes * 60_000, shouldAdvanceTime: true });
    },
  });
}

test("a store that takes no write fails, and the owner hears once without the outbox", async () => {
  const { gateway, store, telegram, areas, ask } = await start();
  expect(await areas()).toEqual([]);
  store.db.sqlite.pragma("query_only = ON");
  expect([await areas(), await areas()]).toEqual([["storage"], ["storage"]]);
  await gateway.health.look();
  expect(shown(telegram)).toEqual([expect.stringMatching(/^Messages cannot be stored.*cannot be written/)]);
  store.db.sqlite.pragma("query_only = OFF");
  expect(await areas()).toEqual([]);
  await ask("hello");
});

test("that alert is in the owner's own language", async () => {
  const { gateway, store, telegram, ask } = await start();
  await ask("/language ja");
  store.db.sqlite.pragma("query_only = ON");
  await gateway.health.check();
  await gateway.health.look();
  store.db.sqlite.pragma("query_only = OFF");
  await waitForMessage(telegram, /メッセージを保存できません/);
});

test("damage that only a message meets fails until one is stored", async () => {
  const { store, telegram, areas } = await start();
  const add = vi.spyOn(store.inbox, "add").mockImplementation(() => {
    throw Object.assign(new Error("malformed"), { code: "SQLITE_CORRUPT" });
  });
  telegram.say({ text: "hello" });
  await waitForMessage(telegram, "The database is damaged");
  expect(await areas()).toEqual(["storage"]);
  add.mockRestore();
  await waitForMessage(telegram, /^ok$/);
  expect(await areas()).toEqual([]);
});

test("sends that keep failing are told on another channel, once, also across a restart", async () => {
  const world = await start({ withSlack: true });
  const { telegram, slack, store, areas } = world;
  telegram.failSends(1000, { status: 502 });
  const id = world.post("news");
  await expect.poll(() => store.outbox.get(id).attempts).toBeGreaterThan(1);
  expect(await areas()).toEqual([]);
  world.passMinutes(3);
  expect(await areas()).toEqual(["delivery"]);
  await world.gateway.health.look();
  await waitForMessage(slack, "Messages cannot be sent on telegram");
  await world.restart();
  await world.gateway.health.look();
  expect(world.notices).toHaveLength(1);
  telegram.failSends(0);
  await waitForMessage(telegram, "news");
  await expect.poll(areas).toEqual([]);
});

test("a channel that stays away fails, however often it tries again", async () => {
  const { gateway, telegram, areas, passMinutes } = await start();
  await telegram.close();
  await expect.poll(() => gateway.channels.status()[0].state).toBe("reconnecting");
  expect(await areas()).toEqual([]);
  passMinutes(3);
  const since = gateway.channels.status()[0].sinceMs;
  await new Promise((resolve) => setTimeout(resolve, 600));
  expect([gateway.channels.status()[0].sinceMs, await areas()]).toEqual([since, ["delivery"]]);
});

test("three turns that fail for our own cause fail it, and a provider's trouble does not", async () => {
  const { model, extensions, notices, areas, ask } = await start();
  model.respondWith(() => ({ status: 400, error: "Bad request" }));
  for (const text of ["one", "two", "three"]) await ask(text);
  expect(await areas()).toEqual([]);

  model.respondWith(() => "ok");
  extensions.all.push({ promptSections: [{ title: "Broken", lines: () => undefined.length }] });
  for (const text of ["one", "two"]) await ask(text);
  expect(await areas()).toEqual([]);
  for (const text of ["three", "four"]) await ask(text);
  expect([await areas(), notices]).toEqual([["turns"], [expect.stringContaining("The last 3 messages")]]);
  extensions.all.pop();
  await ask("five");
  await expect.poll(areas).toEqual([]);
});

test("/healthz names the kinds of trouble, a feature's too, and nothing else", async () => {
  const world = await start();
  const { settings, extensions } = world;
  settings.change([[["dashboard", "port"], 0]]);
  const { url } = (await listenForDashboard(world))("owner");
  const ask = () => fetch(`${url}healthz`).then(async (answer) => [answer.status, await answer.json()]);
  expect(await ask()).toEqual([200, { status: "ok" }]);
  extensions.all.push({ health: () => [{ area: "dice", text: asProse("The dice of Ann are lost.") }] });
  settings.config.channels.telegram.owners.length = 0;
  expect(await ask()).toEqual([503, { status: "failing", failing: ["dice", "owner"] }]);
});

test("a bug in a tool or in a send is logged with its stack", async () => {
  const { gateway, model, extensions, log, telegram, ask } = await start();
  const logged = vi.spyOn(log, "error");
  const tool = (name, run) => defineTool({ name, description: name, input: z.object({}), runs: ["chat"], run });
  const refusing = () => Promise.reject(new Error("There is no such file."));
  extensions.all.push({ tools: [tool("buggy", () => undefined.length), tool("refusing", refusing)] });
  model.script(call("buggy"), call("refusing"), "Done.");
  const channel = await gateway.channels.get("telegram");
  await ask("go");
  await waitForMessage(telegram, "Done.");
  vi.spyOn(channel, "send").mockImplementationOnce(() =>
    Promise.reject(unreachable("Telegram", new RangeError("bad"))),
  );
  await ask("again");
  expect(logged.mock.calls).toEqual([
    [{ err: expect.any(TypeError) }, "The buggy tool failed"],
    [{ err: expect.any(RangeError) }, expect.stringContaining("A message to telegram")],
  ]);
});
