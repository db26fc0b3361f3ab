import { expect, onTestFinished, vi } from "vitest";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { serve } from "../support/http.ts";
import { startModel } from "../support/model.ts";
import { makeSettings, openTestApp } from "../support/settings.ts";

/** A gateway in this process, on real channels and local platforms. */
export async function startGateway(platforms, script = []) {
  const model = await startModel(script);
  const channels = Object.fromEntries(platforms.map(({ name, settings }) => [name, settings]));
  const env = Object.assign({}, ...platforms.map((platform) => platform.env));
  const app = openTestApp(makeSettings({ model: model.settings, channels }, env));
  // The locks on bot tokens are kept there, and other test files use the same tokens.
  vi.stubEnv("LIMPET_HOME", app.settings.home.root);
  const world = {
    ...app,
    model,
    async restart() {
      await world.gateway?.stop();
      world.gateway = new Gateway(app, chatCommands, false);
      world.gateway.channels.follow();
      world.gateway.resume();
      await expect.poll(() => world.gateway.channels.status().every(({ state }) => state === "connected")).toBe(true);
    },
    /** Posts a report to the owner on the first platform, unless `more` says otherwise. */
    post: (markdown, more = {}) =>
      app.outbox.post({
        to: { channel: platforms[0].name, chat: platforms[0].owner.id },
        kind: "report",
        markdown,
        ...more,
      }),
    idle: () => expect.poll(() => app.store.outbox.dueChats()).toEqual([]),
  };
  onTestFinished(async () => {
    await world.gateway.stop();
    await Promise.all([model, ...platforms].map((server) => server.close()));
  });
  await world.restart();
  return world;
}

/** Puts a line before the platform on which each upload lasts until `until` resolves. */
export async function slowUploads(platform, until) {
  const api = new URL(platform.settings.api_url);
  const line = await serve(async ({ request: { method, headers, url }, response, body }) => {
    if (headers["content-type"]?.startsWith("multipart/")) await until;
    const kept = Object.entries(headers).filter(([name]) => /^(authorization|content-type|user-agent)$/.test(name));
    await fetch(api.origin + url, { method, headers: kept, body: body.length > 0 ? body : undefined })
      .then(async (answer) =>
        response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text()),
      )
      .catch(() => response.destroy());
  });
  onTestFinished(line.close);
  platform.settings.api_url = platform.settings.api_url.replace(api.origin, line.url);
}

export const file = (name) => ({ name, kind: "file", data: Buffer.from("a,b") });
