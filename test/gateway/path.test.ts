import { expect, test } from "vitest";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing } from "../support/system.ts";

const promptOf = (request) => request.messages[0].content;

test.skipIf(missing("bwrap"))("one gateway serves Telegram, Slack, Discord and a schedule", async () => {
  const platforms = await Promise.all([startTelegram(), startSlack(), startDiscord()]);
  const [telegram, slack, discord] = platforms;
  const bot = await startLimpet({ platforms });
  const { model } = bot;
  const requestFor = (text) => model.requests.find((request) => lastText(request).endsWith(text));

  model.script(
    call("terminal", { command: `echo $((6 * 7)); cat ${bot.home.env}` }),
    (request) => `It says ${lastText(request)}`,
  );
  await bot.ask(telegram, "compute", /It says 42.*No such file/s);

  model.script(call("memory", { action: "add", target: "user", content: "Keeps bees" }), "Noted.");
  await bot.ask(slack, "I keep bees", "Noted.");
  await bot.ask(slack, "same session", "ok");
  expect(promptOf(requestFor("same session"))).toBe(promptOf(requestFor("I keep bees")));
  await bot.ask(slack, "/new", "new session");
  await bot.ask(slack, "next session", "ok");
  expect(promptOf(requestFor("same session"))).not.toContain("Keeps bees");
  expect(promptOf(requestFor("next session"))).toContain("Keeps bees");

  await discord.say({ text: "chatter before", chat: discord.group });
  await bot.ask(discord, { text: "hello bot", chat: discord.group, mention: true }, "ok");
  await discord.say({ text: "chatter after", chat: discord.group });

  model.respondWith((request) => (lastText(request).includes("Draft three") ? "Three ideas" : "ok"));
  await bot.run(
    "cron",
    "create",
    "in 2s",
    "Draft three blog ideas",
    "--name",
    "draft",
    "--deliver",
    `slack:${slack.group}`,
  );
  await waitForMessage(slack, "Three ideas", { chat: slack.group });

  expect(discord.messages).toHaveLength(1);
  expect([model, ...platforms].flatMap(({ refused }) => refused)).toEqual([]);
  expect(await bot.stop()).toBe(0);
});

test("the terminal joins a running gateway, works without one, and keeps its session", async () => {
  const bot = await startLimpet({ script: ["one", "two", { status: 401 }] });
  expect(await bot.run("chat", "-q", "first")).toMatchObject({ status: 0, stdout: "one\n" });
  await bot.stop();
  expect(await bot.run("chat", "-q", "second")).toMatchObject({ status: 0, stdout: "two\n" });
  expect(bot.model.requests[1].messages).toHaveLength(4);
  expect(await bot.run("chat", "-q", "third")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("key"),
  });
});

test("the first request of a new home offers the contract's tools in at most 8,000 bytes", async () => {
  const bot = await startLimpet({ start: false });
  await bot.run("chat", "-q", "hello");
  const [request] = bot.model.requests;
  expect(
    request.tools
      .map((tool) => tool.function.name)
      .sort()
      .join(" "),
  ).toBe(
    "cronjob edit_file memory read_file session_search skill_view terminal tool_call tool_search web_extract web_search write_file",
  );
  for (const name of [
    "skill_manage",
    "send_message",
    "delegate_task",
    "mixture_of_agents",
    "settings",
    "vision",
    "image_generate",
    "process",
  ])
    expect(promptOf(request)).toContain(`- ${name}: `);
  expect(Buffer.byteLength(JSON.stringify(request))).toBeLessThanOrEqual(8000);
});
