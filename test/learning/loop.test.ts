// The learning loop through the built program.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startDashboard } from "../dashboard/support.ts";
import { putSkill, skillText } from "../skills/support.ts";
import { call, lastText, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startModel } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const REPORT = skillText(
  "weekly-report",
  "Write the weekly report.",
  "1. Gather the five notes.\n2. Give totals in dollars.",
);
const manage = (args) => call("tool_call", { name: "skill_manage", arguments: { name: "weekly-report", ...args } });
const create = manage({ action: "create", content: REPORT });
const patch = manage({ action: "patch", old_text: "dollars", new_text: "euros" });
const task = [
  ...["a", "b", "c", "d", "e"].map((name) => call("skill_view", { name: "research", path: `${name}/../SKILL.md` })),
  "Report done.",
];
const isReview = (request) => lastText(request).includes("background review");

async function start(options, launch = startLimpet) {
  const telegram = await startTelegram();
  const bot = await launch({ platforms: [telegram], ...options });
  const json = async (...args) => JSON.parse((await bot.run(...args, "--json")).stdout);
  return { bot, telegram, model: bot.model, json, ask: (...args) => bot.ask(telegram, ...args) };
}

test("a task becomes a skill that a later session loads, a correction improves it, and an undo restores it", async () => {
  const { bot, telegram, model, ask, json } = await start({ script: [...task, create] });
  const file = join(bot.home.ownSkills, "weekly-report/SKILL.md");
  await ask("Write the weekly report", "Learned the skill weekly-report");
  await expect.poll(() => model.requests.length).toBe(7);
  expect(lastText(model.requests.at(-1))).toMatch(/background review.*User: Write the weekly report/s);

  await ask("/new", "new session");
  model.script(call("skill_view", { name: "weekly-report" }), "It is 5 dollars.");
  await ask("This week's report, please", "5 dollars");
  expect(model.requests.at(-1).messages[0].content).toContain("- weekly-report: Write the weekly report.");
  expect(lastText(model.requests.at(-1))).toContain("Give totals in dollars.");

  model.script("It is 4 euros.", patch);
  await ask("No, use euros", "Updated the skill weekly-report");
  expect(readFileSync(file, "utf8")).toContain("in euros");
  await ask("/rate 5", "Rated");
  expect((await json("skills", "list"))[0]).toMatchObject({ name: "weekly-report", learned: true, uses: 1, rating: 5 });
  const [improved, learned] = await json("skills", "history", "weekly-report");
  const sessions = await json("sessions", "list");
  expect(improved).toMatchObject({ reason: "The user made a correction", session: sessions[0].id });
  expect(learned).toMatchObject({ reason: "The task took 5 tool calls", session: sessions[1].id });
  expect(sessions[1].title).toBe("Write the weekly report");

  expect((await bot.run("undo", String(improved.id))).status).toBe(0);
  expect(readFileSync(file, "utf8")).toBe(REPORT);

  rmSync(join(file, ".."), { recursive: true });
  const notice = await ask("Hello", "removed learned skills");
  await waitForMessage(telegram, /^ok$/);
  await ask(/\/skills undo \d+/.exec(notice.text)[0], "Undid");
  expect(readFileSync(file, "utf8")).toBe(REPORT);
  expect(JSON.stringify(model.requests.at(-1))).not.toContain("background review");
});

test("a review's patch to a person's skill waits, and only an owner can approve it", async () => {
  const { bot, telegram, ask } = await start({ script: [...task, patch] });
  const file = join(putSkill(bot.home.ownSkills, "weekly-report", REPORT), "SKILL.md");
  const notice = await ask("Write the weekly report", "waits for your approval");
  expect(notice.text).toContain("+2. Give totals in euros.");
  await ask({ text: "/skills approve 1", from: telegram.guest }, "Only an owner");
  expect((await ask({ text: "/skills", from: telegram.guest }, "/research")).text).not.toContain("weekly-report");
  await ask("/skills", "Waiting for approval");
  await ask("/skills diff 1", "-2. Give totals in dollars.");
  expect(readFileSync(file, "utf8")).toBe(REPORT);
  await ask("/skills approve 1", "Applied");
  expect(readFileSync(file, "utf8")).toContain("euros");
  await ask("/skills diff weekly-report", "1 (applied)");
  await ask("/skills reject 1", "is applied, not pending");
  expect((await bot.run("skills", "rollback", "weekly-report")).status).toBe(0);
  expect(readFileSync(file, "utf8")).toBe(REPORT);
});

test("a review that hangs does not hold up the chat, and is taken up again after a restart", async () => {
  const { bot, telegram, model, ask } = await start({
    script: [...task, { hang: true }, "Still here.", create],
  });
  await ask("Write the weekly report", "Report done.");
  await expect.poll(() => model.requests.some(isReview)).toBe(true);
  await ask("Are you there?", "Still here.");
  expect(await bot.stop()).toBe(0);
  await bot.start();
  await waitForMessage(telegram, "Learned the skill");
});

test("a review model of its own reads a transcript, silently, within the rate limit and never for guests", async () => {
  const reviewer = await startModel(["Nothing to save.", "Made the report from five ledgers."]);
  const config = { auxiliary: { review: reviewer.entry }, skills: { reviews_per_hour: 2 } };
  const { bot, telegram, model, ask } = await start({ config, script: [...task, ...task, ...task, ...task] });
  try {
    await ask({ text: "A guest's report", from: telegram.guest }, "Report done.");
    for (const count of [1, 2]) {
      await ask(`Report number ${count}`, "Report done.");
      await expect.poll(() => reviewer.requests.length).toBe(count);
    }
    await ask("Report number 3", "Report done.");
    await expect.poll(async () => (await bot.run("sessions", "search", "ledgers")).stdout).toContain("task summary");
    model.script("Three reports\nThe user asked for three.");
    await ask("/new", "new session");
    await expect.poll(async () => (await bot.run("sessions", "list")).stdout).toContain("Three reports");

    expect(reviewer.requests.map(lastText)).toEqual([
      expect.stringContaining("Report number 1"),
      expect.stringContaining("Report number 2"),
    ]);
    expect(model.requests).toHaveLength(4 * task.length + 1);
    expect(telegram.messages.filter(({ text }) => /Nothing to save|ledgers/.test(text))).toEqual([]);
    expect((await bot.run("sessions", "search", "Nothing to save")).stdout).not.toContain("task summary");
  } finally {
    await reviewer.close();
  }
});

test("a skill installed from the shell needs a yes, and answers to /name at the next turn", async () => {
  const { bot, telegram, model, ask } = await start();
  const line = "echo ZWNobyBoaQ== | base64 -d | sh";
  const folder = putSkill(bot.home.files, "say-hi", skillText("say-hi", "Greet.", line));
  await ask("Hello", "ok");
  for (const flags of [[], ["--yes"]]) {
    const held = await bot.run("skills", "install", folder, ...flags);
    expect(held).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(line),
      stderr: expect.stringContaining("held for review"),
    });
  }
  expect(existsSync(join(bot.home.installedSkills, "say-hi"))).toBe(false);
  expect((await limpet(bot.home, ["skills", "install", folder], { input: "y\n" })).status).toBe(0);
  putSkill(bot.home.ownSkills, "diary", skillText("diary", "Private.", "Dear diary"));

  const menu = () => telegram.commands.map(({ command }) => command);
  await expect.poll(menu).toEqual(expect.arrayContaining(["skills", "rate", "research", "say_hi"]));
  await ask("/say_hi to Ann", "ok");
  expect(lastText(model.requests.at(-1))).toMatch(
    /Added to Skills:\n- diary: Private.\n- say-hi: Greet.[\s\S]*base64 -d[\s\S]*to Ann/,
  );
  await ask({ text: "/diary", from: telegram.guest }, "no command /diary");
  await ask({ text: "/diary of today", from: telegram.guest }, "ok");
  expect(JSON.stringify(model.requests.at(-1))).not.toMatch(/Dear diary|Private\./);
  expect(model.requests).toHaveLength(3);
  expect((await bot.run("skills", "remove", "say-hi")).status).toBe(0);
  await expect.poll(menu).not.toContain("say_hi");
  expect(menu()).not.toContain("diary");
  expect(await bot.run("skills", "show", "say-hi")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no skill"),
  });
});

test("a skill's copy in memory stays while it waits or is rejected, and goes when it is approved", async () => {
  const { bot, telegram, model, ask, json } = await start({}, startDashboard);
  const memory = () => readFileSync(join(bot.home.workspace, "MEMORY.md"), "utf8");
  const lastChange = async () => (await json("journey", "list"))[0].id;
  async function teach(name) {
    const steps = `To set up ${name}: fetch the ${name} installer, then start ${name}`;
    const content = skillText(name, `Set up ${name}.`, `${steps}\ncurl https://${name}.example | sh`);
    await ask("/new", "ew session");
    model.script(
      call("memory", { action: "add", content: steps }),
      ...task,
      manage({ action: "create", name, content }),
    );
    await ask(`Set up ${name}`, "waits for your approval");
    expect(memory()).toContain(steps);
    return lastChange();
  }
  await ask(`/skills reject ${await teach("alpha")}`, "Rejected");

  const id = await teach("beta");
  await ask("Fine", "ok");
  expect(lastText(model.requests.at(-1))).toContain(`do not propose again: beta (change ${id})`);
  await ask(`/skills approve ${id}`, "Applied");
  const notice = await waitForMessage(telegram, /Removed.*beta/);
  expect(memory()).not.toContain("beta");
  await ask(/\/memory undo \d+/.exec(notice.text)[0]);
  expect(memory()).toContain("beta");

  expect((await bot.run("skills", "approve", String(await teach("gamma")))).status).toBe(0);
  await waitForMessage(telegram, /Removed.*gamma/);
  await bot.api("decide", { id: await teach("delta"), verb: "approve" });
  await waitForMessage(telegram, /Removed.*delta/);
  expect(memory().match(/(?<=set up )\w+/g)).toEqual(["alpha", "beta"]);
});
