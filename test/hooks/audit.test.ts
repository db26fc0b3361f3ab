import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readText } from "../../src/base/files.ts";
import { call, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const HOOK = `import { appendFileSync } from "node:fs";
export const before_tool_call = (event) => (event.arguments.command === "echo forbidden" ? { block: "No." } : undefined);
export const after_tool_call = (event) =>
  appendFileSync(new URL("../logs/calls", import.meta.url), JSON.stringify(event) + "\\n");`;

test("hooks and the audit both have every attempt, with who asked, where, and how it ended", async () => {
  const telegram = await startTelegram();
  const config = {
    terminal: { backend: "local", allow: ["echo", "sleep"] },
    hooks: { timeout: "1m" },
    skills: { learn: false },
  };
  const bot = await startLimpet({ platforms: [telegram], config });
  writeFileSync(join(bot.home.hooks, "watch.mjs"), HOOK);
  writeFileSync(join(bot.home.files, "plan.txt"), "A plan");
  const terminal = (command) => call("terminal", { command });
  bot.model.script(terminal("echo hi"), terminal("echo forbidden"), call("nonesuch"), terminal("touch x"));
  bot.model.script("Done\nMEDIA:plan.txt");
  await bot.ask(telegram, "go", "Approval needed");
  await bot.ask(telegram, "/deny", "Done");
  bot.model.script(terminal("echo guest"), "Sorry");
  await bot.ask(telegram, { text: "go", from: telegram.guest }, "Sorry");
  bot.model.script(terminal("touch y"));
  await bot.ask(telegram, "again", "touch y");
  expect(JSON.parse((await bot.run("audit", "--json")).stdout).at(-1).outcome).toBe("running");
  await bot.ask(telegram, "/stop", "Stopped");
  const beforeJobs = new Date().toISOString();
  for (const name of ["fine", "forbidden"]) {
    await bot.run("cron", "create", "in 9h", "--name", name, "--script", `echo ${name}`);
    expect((await bot.run("cron", "run", name)).status).toBe(name === "fine" ? 0 : 1);
  }

  const [owner, guest] = [telegram.owner.id, telegram.guest.id];
  const expected = [
    ...[
      ["terminal", "ok"],
      ["terminal", "blocked"],
      ["nonesuch", "failed"],
      ["terminal", "denied"],
      ["send_message", "ok"],
    ].map(([tool, outcome]) => ({
      tool,
      outcome,
      person: `telegram:${owner}`,
      role: "owner",
      channel: "telegram",
      chat: owner,
    })),
    {
      outcome: "refused",
      person: `telegram:${guest}`,
      role: "guest",
      chat: guest,
      arguments: { command: "echo guest" },
    },
    { outcome: "stopped", arguments: { command: "touch y" } },
    { outcome: "ok", tool: "terminal", job: "fine", chat: owner, arguments: { command: "echo fine" } },
    { outcome: "blocked", job: "forbidden" },
  ];
  const heard = () =>
    readText(join(bot.home.logs, "calls"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  await expect.poll(heard).toMatchObject(expected);
  const audit = async (...range) => JSON.parse((await bot.run("audit", "--json", ...range)).stdout);
  expect(await audit("--since", "1d")).toMatchObject(expected);
  expect(await audit("--since", "2020-01-01", "--until", beforeJobs)).toMatchObject(expected.slice(0, -2));
  expect((await bot.run("audit", "--since", beforeJobs)).stdout).toMatch(
    /^time.*\n.* fine +terminal +ok .*\n.* blocked .*\n$/,
  );
  expect(await bot.run("audit", "--since", "soon")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not a time"),
  });
});
