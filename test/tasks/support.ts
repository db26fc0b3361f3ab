// A gateway with its features in this process, which can be restarted on the same home.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { LOCAL, shown } from "../faults/support.ts";
import { waitForMessage } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

export const until = (isDone) => vi.waitUntil(isDone, { timeout: 20_000, interval: 10 });

/** A command that ends once `world.release(name)` is called. */
export const waitingFor = (name, then = "true") => `until [ -e ${name} ]; do sleep 0.02; done; ${then}`;

export async function startWorld(config = {}, modelOptions = {}) {
  const [telegram, model] = await Promise.all([startTelegram(), startModel(modelOptions)]);
  const channels = { telegram: { ...telegram.settings, streaming: false } };
  const base = { ...LOCAL, model: model.settings, channels, skills: { learn: false }, dashboard: { port: 0 } };
  const settings = makeSettings({ ...base, ...config }, telegram.env);
  vi.stubEnv("LIMPET_HOME", settings.home.root);

  const world = {
    telegram,
    model,
    settings,
    async start() {
      const app = openTestApp(settings);
      const gateway = new Gateway(app, chatCommands);
      Object.assign(world, { app, gateway, tasks: app.tasks });
      gateway.channels.follow();
      gateway.resume();
      await Promise.all(app.extensions.all.map((feature) => feature.start?.(gateway)));
      await until(() => gateway.channels.status().every(({ state }) => state === "connected"));
    },
    async stop() {
      await Promise.all([...world.app.extensions.all.map((feature) => feature.stop?.()), world.gateway.stop()]);
      await world.app.close();
    },
    restart: () => world.stop().then(world.start),
    /** Says something, and resolves to the text of the next message in that chat that matches. */
    async ask(message, expected) {
      const from = telegram.messages.length;
      const { chat } = telegram.say(typeof message === "string" ? { text: message } : message);
      return (await waitForMessage(telegram, expected, { from, chat })).text;
    },
    told: async (expected, chat) => (await waitForMessage(telegram, expected, { chat })).text,
    shown: (chat) => shown(telegram, chat),
    release: (name, folder = settings.home.files) => writeFileSync(join(folder, name), ""),
    statuses: () => world.app.store.db.all("SELECT status FROM background_tasks ORDER BY id").map((row) => row.status),
    /** Every turn has ended, and every message is out. */
    idle: () => until(() => world.app.store.inbox.busyLanes().length + world.app.store.outbox.dueChats().length === 0),
  };
  onTestFinished(async () => {
    await world.stop();
    await Promise.all([telegram.close(), model.close()]);
  });
  await world.start();
  return world;
}
