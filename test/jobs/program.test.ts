import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const json = async (bot, ...args) => JSON.parse((await bot.run(...args, "--json")).stdout);
const PLATFORMS = [
  ["Telegram", startTelegram],
  ["Discord", startDiscord],
  ["Slack", startSlack],
];

test.each(PLATFORMS)(
  "on %s, a follow-up finds the report: direct, in a group, and in a thread under it",
  async (_, start) => {
    const platform = await start();
    const bot = await startLimpet({ platforms: [platform] });
    let answers = 0;
    bot.model.respondWith((request) => {
      const [, number] = /Report on invoice (\d+)/.exec(lastText(request)) ?? [];
      return number ? `Invoice ${number} is late, chase it?` : `Answer ${++answers}`;
    });
    async function report(number, ...options) {
      await bot.run("cron", "create", "in 1s", `Report on invoice ${number}`, ...options);
      return waitForMessage(platform, `Invoice ${number} is late`);
    }
    async function contextOf(message) {
      await bot.ask(platform, { text: "yes", ...message }, `Answer ${answers + 1}`);
      return lastText(bot.model.requests.findLast((request) => lastText(request).endsWith("yes")));
    }
    const toGroup = ["--deliver", `${platform.name}:${platform.group}`];

    expect((await report(41)).chat).toBe(platform.directChat(platform.owner));
    expect(await contextOf({})).toContain("Invoice 41 is late");
    const inGroup = await report(42, ...toGroup);
    expect(await contextOf({ chat: platform.group, mention: true })).toContain("Invoice 42 is late");
    await report(43, ...toGroup);
    // On Telegram, what hangs under a message is a reply.
    const under =
      platform.name === "telegram"
        ? { chat: platform.group, replyTo: inGroup.id }
        : { ...platform.startThread(inGroup.id), mention: true };
    const context = await contextOf(under);
    expect(context).toContain("Invoice 42 is late");
    expect(context).not.toContain("Invoice 41");
    expect([bot.model.refused, platform.refused]).toEqual([[], []]);
  },
);

test.each(PLATFORMS)("without a gateway, cron run delivers to %s, and leaves other jobs alone", async (_, start) => {
  const platform = await start();
  const bot = await startLimpet({ platforms: [platform], script: ["Three ideas"], start: false });
  const file = join(bot.home.root, "jobs.yaml");
  writeFileSync(
    file,
    "jobs:\n- {name: due, schedule: in 0s, reminder: Due}\n- {name: draft, schedule: 0 10 29 2 *, prompt: Draft}",
  );
  expect((await bot.run("cron", "apply", file)).stdout).toBe("due: created\ndraft: created\n");
  expect(await bot.run("cron", "run", "draft")).toEqual({ status: 0, stdout: "Three ideas\n", stderr: "" });
  expect(platform.messages).toMatchObject([{ text: "Three ideas", chat: platform.directChat(platform.owner) }]);
});

test("a kill during a run leaves a record and one delivery", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: [{ hang: true }, "The report"] });
  await bot.run("cron", "create", "in 1s", "Report", "--name", "once");
  await expect.poll(() => bot.model.requests.length).toBe(1);
  await bot.stop("SIGKILL");
  await bot.start();
  await waitForMessage(telegram, "The report");
  expect(await json(bot, "cron", "history")).toMatchObject([
    { status: "ok", late: true, deliveries: [{ status: "sent" }] },
    { status: "interrupted", deliveries: [] },
  ]);
  expect(telegram.messages).toHaveLength(1);
});

test("the command line manages the jobs of a running gateway", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["0 9 29 2 *"] });
  const deliver = `telegram:${telegram.group}`;
  const created = await bot.run(
    "cron",
    "create",
    "am Schalttag um neun",
    "Check",
    "--name",
    "leap",
    "--tz",
    "Europe/Berlin",
    "--deliver",
    deliver,
  );
  expect(created.stdout).toContain("At 09:00, on day 29 of the month, only in February");
  expect(await json(bot, "cron", "list")).toMatchObject([
    {
      name: "leap",
      schedule: "0 9 29 2 *",
      timezone: "Europe/Berlin",
      deliver,
      next_run: expect.stringMatching(/-02-29T08:00:00/),
    },
  ]);
  expect((await bot.run("status")).stdout).toMatch(/leap.*-02-29 09:00/);

  bot.model.respondWith(() => ({ status: 500, error: "Out of order", headers: { "retry-after": "0" } }));
  expect(await bot.run("cron", "run", "leap")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Out of order"),
  });
  await waitForMessage(telegram, 'Job "leap" failed');
  expect(telegram.messages).toHaveLength(1);

  bot.model.respondWith(() => "Fine");
  telegram.failSends(1, { status: 403, chat: telegram.group });
  expect((await bot.run("cron", "run", "leap")).stdout).toBe("Fine\n");
  await waitForMessage(telegram, "could not be delivered");
  expect((await bot.run("cron", "history", "leap")).stdout).toMatch(
    /ok, manual; delivery to \S+ failed.*\n.*failed, manual/,
  );

  expect((await bot.run("cron", "create", "* * * * * *", "Tick", "--reminder", "--name", "leap")).stdout).toContain(
    "Updated",
  );
  await expect.poll(() => telegram.messages.filter(({ text }) => text === "Tick").length).toBeGreaterThan(1);
  expect((await bot.run("cron", "remove", "leap")).status).toBe(0);
  expect(await bot.run("cron", "pause", "leap")).toMatchObject({ status: 1, stderr: 'There is no job "leap".\n' });
});

test("a job asked for in chat arrives there, and /cron manages it", async () => {
  const telegram = await startTelegram();
  const script = [
    call("cronjob", { action: "create", schedule: "in 1s", reminder: "Take the bread out" }),
    call("cronjob", { action: "create", name: "bin day", schedule: "0 9 29 2 *", reminder: "Green bin" }),
    "Both are set",
  ];
  const bot = await startLimpet({ platforms: [telegram], script });
  await bot.ask(telegram, "Remind me", "Both are set");
  await waitForMessage(telegram, "Take the bread out");
  expect(telegram.messages.filter(({ deleted }) => !deleted)).toHaveLength(2);
  await bot.ask(telegram, "/cron pause “bin day”", "Paused");
  await bot.ask(telegram, "/cron", "bin day: 0 9 29 2 *; paused");
  await bot.ask(telegram, { text: "/cron", from: telegram.guest }, "There are no jobs");
  await bot.ask(telegram, "/cron resume bin day", "-02-29 09:00");
  await bot.ask(telegram, "/cron run bin day", /^Green bin$/);
  await bot.ask(telegram, "/cron history bin day", "ok, manual");
  await bot.ask(telegram, "/cron remove bin day", "Removed");
  await bot.ask(telegram, "/cron", "There are no jobs");
});

test("the heartbeat can be run and paused before any gateway has started, and says when it is off", async () => {
  const bot = await startLimpet({ script: ["The disk is full"], start: false });
  expect((await bot.run("cron", "pause", "heartbeat")).stdout).toBe('Paused job "heartbeat".\n');
  await bot.run("config", "set", "heartbeat.every", "0s");
  expect((await bot.run("cron", "run", "heartbeat")).stderr).toContain("The heartbeat is off");
  await bot.run("config", "unset", "heartbeat.every");
  writeFileSync(join(bot.home.workspace, "HEARTBEAT.md"), "- Is the disk full?\n");
  expect(await bot.run("cron", "run", "heartbeat")).toMatchObject({ status: 0, stdout: "The disk is full\n" });
});

test("the hints under a script's output are in the reader's language", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { language: "ja", terminal: { approval: "never" } } });
  await bot.run("cron", "create", "in 1s", "--script", "echo tides & wait", "--name", "tides");
  const { text } = await waitForMessage(telegram, "警告：引用符のない");
  expect(text).not.toContain("Warning");
});
