import { onTestFinished } from "vitest";
import { completeHome } from "../../src/config/home.ts";
import { chatCommands } from "../../src/gateway/commands/index.ts";
import { Gateway } from "../../src/gateway/gateway.ts";
import { until } from "../access/world.ts";
import { answerLikeHomeAssistant } from "../mcp/rig.ts";
import { serve } from "../support/http.ts";
import { call, lastText } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { openTestApp, settingsOf, withoutSearch, writeHome } from "../support/settings.ts";

/** An MCP server with one lamp. `switched` has the arguments of each call. */
export async function startLamp() {
  const switched = [];
  const server = await serve((request) => {
    const { method, params } = JSON.parse(String(request.body) || "{}");
    if (method === "tools/call") switched.push(params.arguments);
    return answerLikeHomeAssistant(request);
  });
  onTestFinished(() => server.close());
  return { url: `${server.url}/mcp`, switched };
}

/** A gateway in this process, with the owner Ann, the guest Gus and the stranger Sid. */
export async function startHousehold(configFor = (_telegram) => ({})) {
  const [telegram, model] = await Promise.all([startTelegram(), startModel()]);
  const channels = { telegram: { ...telegram.settings, streaming: false } };
  const config = { model: model.settings, channels, skills: { learn: false }, ...configFor(telegram) };
  const home = writeHome(withoutSearch({ dashboard: { port: 0 }, ...config }), telegram.env);
  completeHome(home);
  const app = openTestApp(settingsOf(home));
  const gateway = new Gateway(app, chatCommands, false);
  gateway.channels.follow();
  await Promise.all(app.extensions.all.map((feature) => feature.start?.(gateway)));
  await until(() => gateway.channels.status()[0].state === "connected");
  const posts = [];
  app.outbox.on("posted", (post) => posts.push(post));
  onTestFinished(async () => {
    await Promise.all([...app.extensions.all.map((feature) => feature.stop?.()), gateway.stop()]);
    await app.close();
    await Promise.all([telegram.close(), model.close()]);
  });

  let lastId = 0;
  /** Resolves to what the chat is told next, or to nothing if the message was not taken. */
  async function say(text, from = telegram.owner, chat = from.id, addressed = true) {
    const known = posts.length;
    const message = { id: String(++lastId), chat, direct: chat === from.id, addressed, sender: from, text };
    const answer = () => posts.slice(known).find(({ to }) => to.chat === chat)?.markdown;
    if (gateway.receive("telegram", { ...message, sentAtMs: Date.now() })) await until(answer);
    return answer();
  }

  /** Has the model call a tool, says yes if the owner is asked, and resolves to the result. */
  async function use(name, args, from?, chat?) {
    const known = posts.length;
    model.script(call(name, args), "Over");
    await say("Go on", from, chat);
    if (posts.slice(known).some(({ kind }) => kind === "approval")) await say("/approve");
    await until(() => posts.slice(known).some(({ markdown }) => markdown === "Over"));
    return lastText(model.requests.at(-1));
  }
  return { ...app, home, telegram, model, posts, say, use };
}
