import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { may } from "../../src/access/policy.ts";
import { specOf } from "../../src/agent/catalog.ts";
import { calendarTool } from "../../src/features/calendar/tool.ts";
import { mailTool } from "../../src/features/mail/tool.ts";
import { TERMINAL_ORIGIN } from "../../src/store/origin.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { makeRun } from "../support/settings.ts";
import { startWorld, until, waitingFor } from "./support.ts";

/** What the model gets back from one call. */
async function resultOf({ model, ask }, step, where = {}) {
  model.script(step, "It is over.");
  await ask({ text: "go", ...where }, "is over.");
  return lastText(model.requests.findLast(({ messages }) => messages.at(-1).role === "tool"));
}

test("status tells each chat what its audience may know", async () => {
  const world = await startWorld();
  const { telegram } = world;
  const status = (where) => resultOf(world, call("tool_call", { name: "status", arguments: {} }), where);
  await resultOf(world, call("process", { action: "start", command: waitingFor("taxes") }));
  for (const where of [{ chat: telegram.group, mention: true }, { from: telegram.guest }]) {
    const seen = await status(where);
    expect(seen).toMatch(/Model: custom:test-model.*Today in this chat: 1 model calls/s);
    expect(seen).not.toMatch(new RegExp(`taxes|in all|book-club|telegram:${telegram.owner.id}\\b`));
  }
  expect(await status()).toMatch(
    new RegExp(
      `Process 1, running for.*taxes.*in all: 7 model calls.*telegram: connected.*#book-club is telegram:${telegram.group}`,
      "s",
    ),
  );
});

test("a job stores a named chat by its id, and a name that fits two is refused with both", async () => {
  const world = await startWorld();
  const { app, telegram } = world;
  const create = (deliver, where) =>
    resultOf(
      world,
      call("cronjob", { action: "create", name: "news", schedule: "@daily", prompt: "News", deliver }),
      where,
    );
  expect(await create("telegram:#book-club")).toContain("No chat is known");
  await world.ask({ text: "/status", chat: telegram.group, mention: true }, "Model");
  expect(await create("telegram:#Book Club")).toContain("/trust");
  expect(app.jobs.require("news").spec.deliver).toEqual([`telegram:${telegram.group}`]);

  app.people.names.remember({ channel: "telegram", chat: "-77" }, "book club!");
  expect(await create("#book-club")).toMatch(
    new RegExp(`more than one chat: telegram:${telegram.group}, telegram:-77`),
  );
  expect(await create("#other")).toContain("telegram:#book-club");
  const inGroup = { ...TERMINAL_ORIGIN, audience: "group:telegram:-77" };
  expect(() => app.people.resolve("#other", inGroup)).toThrow(/shows there\.$/);
  expect(() => app.people.resolve("#book-club", { ...inGroup, role: "guest" })).toThrow("own chat");
});

test("a job gets its model, a new secret needs a yes, and its prompt names no tool that it lacks", async () => {
  const world = await startWorld();
  const { app, model, telegram } = world;
  world.settings.change([[["fallback_models"], [{ model: "small" }]]]);
  const job = { name: "news", schedule: "@daily", prompt: "News", model: "small" };
  await resultOf(world, call("cronjob", { action: "create", ...job }));
  const update = { action: "update", name: "news", secrets: Object.keys(telegram.env) };
  expect(String(app.requests.approval(update, makeRun()).reason)).toContain("secrets");

  app.jobs.runNow("news");
  const request = await until(() => model.requests.find((each) => each.model === "small"));
  const lacking = app.extensions.tools().filter((tool) => !may.callTool(tool, "job", TERMINAL_ORIGIN));
  expect(lacking.map(({ name }) => name)).toContain("cronjob");
  for (const { name } of lacking)
    expect(JSON.stringify(request)).not.toMatch(new RegExp(`["\`]${name}["\`]|- ${name}:`));
});

test("no argument is dropped in silence", async () => {
  const world = await startWorld();
  const reminder = { action: "create", name: "tea", schedule: "in 1h", reminder: "Tea" };
  for (const [name, args, expected] of [
    ["terminal", { command: "touch ran", workdir: "sub" }, "has no argument workdir"],
    ["terminal", { command: "echo fine", workdir: null }, /^fine/],
    ["delegate_task", { tasks: [{ goal: "a", toolsets: ["web"] }] }, "has no argument tasks.0.toolsets"],
    ["tool_call", { name: "status", verbose: true }, "tool_call takes"],
    ["cronjob", { ...reminder, model: "small" }, "no use for model"],
    ["cronjob", reminder, "Created"],
    ["cronjob", { action: "resume", name: "tea", schedule: "in 2h", prompt: "" }, "resume does not use schedule,"],
  ])
    expect(await resultOf(world, call(name, args))).toMatch(expected);
  expect(existsSync(join(world.settings.home.files, "ran"))).toBe(false);
});

test("a deferred tool's line names only its own arguments and actions", async () => {
  const { app } = await startWorld();
  const deferred = [...app.extensions.tools(), mailTool(app), calendarTool(app)].filter(({ summary }) => summary);
  expect(deferred.length).toBeGreaterThan(12);
  for (const tool of deferred) {
    const schema = JSON.stringify(specOf(tool).parameters);
    const hints = tool.summary.match(/\{.*?\}/g).join(" ");
    for (const word of hints.match(/\b(?!true|md)[a-z]+/g) ?? []) expect(schema, tool.name).toContain(`"${word}"`);
  }
});

test("a deferred tool that is called from its line is described with its first result, and only once", async () => {
  const world = await startWorld();
  const use = (name, args) => resultOf(world, call("tool_call", { name, arguments: args }));
  expect(await use("process", { action: "list" })).toMatch(/no background commands.*For further calls.*"pty"/s);
  expect(await use("process", { action: "list" })).toBe("This chat has no background commands.");
  await resultOf(world, call("tool_search", { query: "people" }));
  expect(await use("people", { action: "list" })).not.toContain("For further calls");
});

test("limpet send reaches chats by name, with a gateway and without", async () => {
  const platforms = await Promise.all(THREE.map(([, start]) => start()));
  const [telegram, discord, slack] = ["telegram", "discord", "slack"].map((name) =>
    platforms.find((each) => each.name === name),
  );
  const bot = await startLimpet({ platforms });
  await expect.poll(async () => (await bot.run("send", "#general", "Which?")).stderr).toMatch(/discord:\d+, slack:C/);
  await bot.run("send", "slack:#general", "Queued words");
  await waitForMessage(slack, "Queued words", { chat: slack.group });
  await bot.stop();

  const path = join(bot.home.root, "draft.txt");
  writeFileSync(path, "A draft");
  const sent = await Promise.all([
    bot.run("send", "discord:#general", "Direct words"),
    bot.run("send", `telegram:${telegram.owner.id}`, "--file", path),
  ]);
  expect(sent.map(({ stdout }) => stdout)).toEqual(Array(2).fill(expect.stringContaining("Sent to")));
  await waitForMessage(discord, "Direct words", { chat: discord.group });
  expect(JSON.stringify(telegram.messages)).toContain("draft.txt");
  expect((await bot.run("send", "slack:#general", "--file", `${path}.gone`)).stderr).toContain("is not a file");
  expect(bot.model.requests).toEqual([]);
});
