import { describe, expect, onTestFinished, test } from "vitest";
import { SCOPES } from "../../channels/slack/check.ts";
import { renderMrkdwn } from "../../channels/slack/format.ts";
import "../../src/base/languages.ts";
import { toPlain } from "../../src/base/messages.ts";
import { serve } from "../support/http.ts";
import { appManifest, readMrkdwn, startSlack } from "../support/platforms/slack.ts";
import { channelContract, failureOf, openChannel } from "./contract.ts";
import { markdownProperties } from "./markdown-property.ts";
import { catchingUp, restart, textsOf } from "./socket.ts";

channelContract(startSlack, {
  ping: /<[!@]|link_names|"parse":"full"/,
  skip: { "a reply to the bot": "a reply belongs to a thread, not to one message in it" },
});
catchingUp(startSlack, { history: /^conversations\.history/ });
markdownProperties(renderMrkdwn, readMrkdwn, (plain) => readMrkdwn(plain, false));

async function open(options = undefined) {
  const platform = await startSlack();
  onTestFinished(() => {
    platform.close();
    expect([platform.refused, platform.pings]).toEqual([[], []]);
  });
  return openChannel(platform, options);
}

describe("receiving", () => {
  test("an event is acknowledged only once it is stored, and an ignored one too", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    platform.say({ text: "beep", bot: true, chat: platform.group });
    platform.say({ text: "kept" });
    await heard("kept");
    await expect.poll(() => platform.unacknowledged.size).toBe(0);
    host.full = true;
    platform.command({ name: "new" });
    await expect.poll(() => host.connections).toBe(2);
    expect([...platform.unacknowledged.values()]).toMatchObject([{ payload: { command: "/new" } }]);
  });

  test("a mention in a channel opens a thread and is one message; in a direct chat it opens none", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    const { id } = platform.say({ text: "public", chat: platform.group, mention: true });
    platform.say({ text: "private", mention: true });
    expect(await heard("public")).toMatchObject({ id, thread: id });
    expect((await heard("private")).thread).toBeUndefined();
    expect(textsOf(host).sort()).toEqual(["private", "public"]);
  });

  test("the first reply under the bot's report is addressed, and the report can be read", async () => {
    const { platform, channel, listen, heard, send, signal } = await open();
    const [id] = await send({ chat: platform.group }, "Sales & costs");
    await listen();
    platform.say({ text: "why?", chat: platform.group, replyTo: id });
    const reply = await heard("why?");
    expect(reply).toMatchObject({ thread: id, addressed: true });
    expect(await channel.threadStart(reply, signal)).toMatchObject({ id, text: "Sales & costs", fromBot: true });
  });

  test("links, mentions and shared messages become plain text", async () => {
    const { platform, listen, heard } = await open();
    await listen();
    const text = "see <http://a.example|a.example> <https://b.example?x=1&amp;y|docs> <#C1|ops> <!here> &amp;lt;";
    platform.say({ fields: { text, attachments: [{ is_share: true, text: "passed on" }, { text: "a preview" }] } });
    expect(await heard("see")).toMatchObject({
      text: "see a.example docs (https://b.example?x=1&y) #ops @here &lt;",
      embedded: { text: "passed on\na preview" },
    });
  });

  test("a link keeps its address when that ends in its label", async () => {
    const { platform, listen, heard } = await open();
    await listen();
    platform.say({ fields: { text: "see <https://a.example/docs|docs> <mailto:ann@a.example|ann@a.example>" } });
    expect((await heard("see")).text).toBe("see docs (https://a.example/docs) ann@a.example");
  });

  test("an edit is a new message, and a link preview is not", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    const { id } = platform.say({ text: "at 5" });
    platform.edit(id);
    platform.edit(id, "at 6");
    platform.edit(id);
    platform.say({ text: "end" });
    await heard("end");
    expect(host.received.filter(({ editOf }) => editOf)).toMatchObject([{ text: "at 6", editOf: id }]);
  });

  test("senders are named once Slack has said who they are", async () => {
    const { platform, host, listen } = await open();
    await listen();
    const nameNow = () => platform.say({ text: "hi", from: platform.guest }) && host.received.at(-1)?.sender.name;
    await expect.poll(nameNow).toBe("Gus");
  });

  test("optional calls that never answer hold no message back", async () => {
    const { platform, listen, heard } = await open();
    platform.failCalls(/^users\.|^conversations\.replies/, Infinity, { hang: true });
    await listen();
    platform.say({ text: "direct" });
    await heard("direct");
    platform.say({ text: "top", chat: platform.group });
    await heard("top");
    platform.say({ text: "below", ...platform.startThread(), mention: true });
    expect((await heard("below")).sender.name).toBe(platform.owner.id);
  });

  test("a history that never answers holds no message back", async () => {
    const { platform, host, listen } = await open();
    platform.failCalls(/^conversations\.history/, Infinity, { hang: true });
    await listen();
    platform.say({ text: "live" });
    await expect.poll(() => textsOf(host), { timeout: 20_000 }).toEqual(["live"]);
  });

  test("replies in a joined thread are caught up on when its start has scrolled away", async () => {
    const { platform, host, listen, heard, stop } = await open();
    await listen();
    const { chat, thread } = platform.say({ text: "start", chat: platform.group, mention: true });
    for (let count = 1; count <= 1250; count++) platform.say({ text: `talk ${count}`, chat });
    await heard("talk 1250");
    await stop();
    for (const text of ["late 1", "late 2"]) platform.say({ text, chat, thread });
    await restart(platform, host);
    expect(await heard("late 2")).toMatchObject({ thread });
    expect(textsOf(host).slice(-2)).toEqual(["late 1", "late 2"]);
  });

  test("of many joined threads, the old one with news is found without asking each", async () => {
    const { platform, host, listen, heard, send, stop } = await open();
    await listen();
    const ask = (_, index) => platform.say({ text: `question ${index}`, chat: platform.group, mention: true });
    const places = Array.from({ length: 250 }, ask);
    await heard("question 249");
    await send(places[0], "an answer");
    await stop();
    platform.say({ ...places[0], text: "late" });
    platform.requests.length = 0;
    await restart(platform, host);
    expect(await heard("late")).toMatchObject({ thread: places[0].id });
    expect(platform.requests.filter((method) => method === "conversations.replies").length).toBeLessThan(25);
  });

  test.each([
    ["replies", "access_denied", 1],
    ["history", "access_denied", 1],
    ["replies", "thread_not_found", 0],
    ["history", "not_in_channel", 0],
  ])("%s refused with %s gives %i warning", async (method, error, count) => {
    const { platform, host, listen, heard, stop } = await open();
    await listen();
    const place = platform.say({ text: "start", chat: platform.group, mention: true });
    await heard("start");
    await stop();
    platform.say({ ...place, text: "missed" });
    platform.failCalls(new RegExp(`^conversations.${method}`), 1, { status: 403, error, chat: platform.group });
    await restart(platform, host);
    platform.say({ text: "live", chat: platform.group });
    await heard("live");
    expect(host.warnings).toEqual(Array(count).fill(expect.stringMatching(/access_denied.*send it again/)));
  });

  test("a listing of channels that fails is asked for again", async () => {
    const { platform, host, listen, heard, stop } = await open();
    await listen();
    await stop();
    platform.say({ text: "missed", chat: platform.group, mention: true });
    platform.failCalls(/^users\.conversations/, 1);
    await restart(platform, host);
    await heard("missed");
  });

  test("a rate limit among the threads costs no second history, and live replies keep their place", async () => {
    const { platform, host, listen, heard, stop } = await open();
    await listen();
    const places = ["a", "b", "c"].map((text) => platform.say({ text, chat: platform.group, mention: true }));
    await heard("c");
    await stop();
    for (const [index, place] of places.entries()) platform.say({ ...place, text: `missed ${index}` });
    platform.groupHistoryReads = platform.requests.length = host.received.length = 0;
    platform.failCalls(/^conversations\.replies/, 1, { retryAfter: 4 });
    await restart(platform, host);
    await expect.poll(() => platform.requests).toContain("conversations.replies");
    platform.say({ ...places[2], text: "live reply" });
    platform.say({ text: "new question", chat: platform.group, mention: true });
    await heard("live reply");
    expect(textsOf(host)).toEqual(["new question", "missed 0", "missed 1", "missed 2", "live reply"]);
    expect(platform.groupHistoryReads).toBe(1);
  });

  test("a renewed socket loses nothing, and is no fault", async () => {
    const { platform, listen, heard, errors } = await open();
    await listen();
    platform.refresh();
    platform.say({ text: "between" });
    await heard("between");
    expect(errors).toEqual([]);
  });

  test("stopping does not wait for a silent peer", async () => {
    const { platform, listen, stop } = await open();
    await listen();
    const heldSockets = platform.freezeConnections();
    expect(heldSockets()).toBe(1);
    await stop();
    await expect.poll(heldSockets, { timeout: 10_000 }).toBe(0);
  });
});

describe("commands", () => {
  test("slash commands, with /limpet for any name", async () => {
    const { platform, host, listen, heard } = await open();
    await listen();
    for (const [name, text] of [
      ["model", "small"],
      ["limpet", "status"],
      ["limpet", ""],
    ])
      platform.command({ name, text });
    await heard("/help");
    expect(textsOf(host)).toEqual(["/model small", "/status", "/help"]);
  });

  test("in a thread they are typed with ! or after a mention", async () => {
    const { platform, channel, listen, heard, signal } = await open();
    await channel.setCommands([{ name: "stop", description: "Stop" }], signal);
    await listen();
    const thread = platform.startThread();
    platform.say({ ...thread, text: "!stop" });
    platform.say({ ...thread, text: "/new", mention: true });
    platform.say({ ...thread, text: "!important news" });
    for (const text of ["/stop", "/new"]) expect(await heard(text)).toMatchObject({ ...thread, text, addressed: true });
    expect((await heard("!important")).addressed).toBe(false);
  });

  test("a skill that is in no menu is called with ! wherever the bot is spoken to", async () => {
    const { platform, channel, listen, heard, signal } = await open();
    await channel.setCommands([{ name: "stop", description: "Stop" }], signal);
    await listen();
    const thread = platform.startThread();
    platform.say({ text: "!brew direct" });
    platform.say({ text: "!1 thing" });
    platform.say({ ...thread, text: "!brew before" });
    platform.say({ ...thread, text: "!brew mentioned", mention: true });
    for (const text of ["/brew direct", "!1 thing", "!brew before", "/brew mentioned"])
      expect((await heard(text)).text).toBe(text);
  });

  test("the app manifest has the scopes that are checked, and no name that Slack reserves", () => {
    expect(appManifest.oauth_config.scopes.bot).toEqual(SCOPES.toSorted());
    const reserved = /^\/(status|help|me|join|away|dnd|remind|msg|feed|who|leave|open|search|topic|mute|commands)$/;
    expect(appManifest.features.slash_commands.filter(({ command }) => reserved.test(command))).toEqual([]);
  });
});

describe("sending", () => {
  test("a message with buttons keeps its whole text, and a press comes from its thread", async () => {
    const { platform, listen, heard, send } = await open();
    await listen();
    const thread = platform.startThread();
    await send(thread, "Run **this**, @here?", { buttons: [{ label: "Yes", command: "/approve 1" }] });
    expect(platform.messages[0].raw.text).toBe("Run *this*, @here?");
    platform.press(platform.messages[0], "Yes");
    expect(await heard("/approve 1")).toMatchObject(thread);
  });

  test("the working sign is added once, and removed despite a rate limit", async () => {
    const { platform, channel, signal } = await open();
    const place = platform.say({ text: "hi" });
    for (const id of [place.id, place.id, "slash-1"]) await channel.showTyping(place, id, signal);
    expect([platform.requests, [...platform.reactions.values()]]).toEqual([["reactions.add"], ["eyes"]]);
    platform.failCalls(/^reactions\.remove/, 1, { status: 429 });
    await channel.hideTyping(place, place.id, signal);
    expect(platform.reactions.size).toBe(0);
  });

  test.each([
    ["这是**重点**内容", "这是\u200b*重点*\u200b内容"],
    ["# Title\n\n***a***, ~~b~~ (`c<d`)", "*Title*\n\n_*a*_, ~b~ (`c&lt;d`)"],
    ["[a > b](https://example.com/?x&y)", "<https://example.com/?x&amp;y|a &gt; b>"],
    ["snake_case 2 * 3 \\*x\\*", "snake_case 2 * 3 \u00ad*\u00adx\u00ad*\u00ad"],
    ["```js\na && b\n```", "```\na &amp;&amp; b\n```"],
  ])("%j is written %j", (markdown, markup) => expect(renderMrkdwn(markdown)).toMatchObject([{ markup }]));
});

describe("setup problems", () => {
  test("missing scopes are named with the fix, and messages still flow", async () => {
    const { platform, channel, host, listen, heard, signal } = await open();
    platform.scopes = platform.scopes.filter((scope) => !/files:read|channels:read|im:write|users/.test(scope));
    await listen();
    platform.say({ text: "look", files: [{ name: "a.m4a", mime: "audio/mp4", data: "sound" }] });
    const [attachment] = (await heard("look")).attachments;
    expect(attachment.kind).toBe("voice");
    expect((await failureOf(channel.download(attachment, signal))).message).toContain("files:read");
    expect(host.warnings).toEqual([
      expect.stringMatching(/files:read, users:read, channels:read, im:write.*reinstall/),
    ]);
    expect(await channel.check(signal)).toMatchObject([{ ok: true }, { ok: false }, { ok: true }]);
  });

  test("the warning of missing scopes is in its reader's language", async () => {
    const { platform, host, listen } = await open();
    platform.scopes = platform.scopes.filter((scope) => scope !== "files:read");
    host.warn = (problem) => host.warnings.push(toPlain(problem, { language: "ja" }));
    await listen();
    expect(host.warnings).toEqual([expect.stringMatching(/スコープ.*files:read/)]);
  });

  test("a bad app-level token is told from a bad bot token", async () => {
    const { channel, signal } = await open({ env: { SLACK_APP_TOKEN: "xapp-wrong" } });
    const error = await failureOf(channel.listen(signal));
    expect(error).toMatchObject({ failure: "fatal", message: expect.stringContaining("SLACK_APP_TOKEN") });
  });

  test("the token is not sent to another host that holds a file", async () => {
    const { channel, signal } = await open();
    const seen = [];
    const other = await serve(({ request, response }) => response.end(String(seen.push(request.headers))));
    onTestFinished(other.close);
    const error = await failureOf(channel.download({ kind: "file", name: "plan", ref: other.url }, signal));
    expect([error.failure, seen]).toEqual(["permanent", []]);
  });
});
