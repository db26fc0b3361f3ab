import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workingFolderOf } from "../../src/access/audiences.ts";
import { column } from "../ops/support.ts";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const asking = { terminal: { backend: "local" } };
const run = (command) => [call("terminal", { command }), (request) => `Result: ${lastText(request)}`];
const ran = (bot) => existsSync(join(bot.home.files, "ran"));

test.each(THREE)("on %s only an owner's button counts, also after a crash", async (_, start) => {
  const platform = await start();
  const bot = await startLimpet({ platforms: [platform], config: asking, script: run("echo once >> ran") });
  const request = await bot.ask(platform, { text: "do it", chat: platform.group, mention: true }, "echo once >> ran");
  await platform.press(request, "Approve once", platform.stranger);
  await platform.press(request, "Approve once", platform.guest);
  await waitForMessage(platform, "Only an owner");
  const file = join(workingFolderOf(bot.home, `group:${platform.name}:${platform.group}`), "ran");
  expect(existsSync(file)).toBe(false);

  await bot.stop("SIGKILL");
  await bot.start();
  await platform.press(request, "Approve once", platform.owner);
  await waitForMessage(platform, "Result:");
  expect(readFileSync(file, "utf8")).toBe("once\n");
  expect(platform.messages.filter(({ text }) => text.includes("Approval needed"))).toHaveLength(1);
  await expect.poll(() => request.buttons ?? []).toEqual([]);
  expect(platform.refused).toEqual([]);
});

test("a yes is bound to one action, and always covers only what a parser vouches for", async () => {
  const telegram = await startTelegram();
  const script = [...run("echo hi"), ...run("echo hi"), ...run("echo hi; touch ran")];
  const bot = await startLimpet({ platforms: [telegram], config: asking, script });
  await bot.ask(telegram, "one", "Approval needed");
  await bot.ask(telegram, "/approve always", "Result: hi");
  await bot.ask(telegram, "two", "Result: hi");
  await bot.ask(telegram, "three", "touch ran");
  await bot.ask(telegram, "/approve 1", "not waiting");
  await bot.ask(telegram, "/deny", "did not approve");
  expect(ran(bot)).toBe(false);
});

test("silence means no, and a script is never asked", async () => {
  const telegram = await startTelegram();
  const config = { ...asking, limits: { approval_time: "200ms" } };
  const bot = await startLimpet({ platforms: [telegram], config, script: [...run("touch ran"), ...run("touch ran")] });
  await bot.ask(telegram, "go", "did not approve");
  expect((await bot.run("chat", "-q", "go")).stdout).toContain("nobody can be asked");
  expect(ran(bot)).toBe(false);
});

test("the request shows the action as it is", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({
    platforms: [telegram],
    config: asking,
    script: run("echo '\n```\n<b>\u202e' && touch ran"),
  });
  const { text } = await bot.ask(telegram, "go", "Approval needed");
  expect(text).toContain("echo '\n```\n<b>\\u{202e}' && touch ran");
});

test("a control word is not taken out of the action that is shown", async () => {
  const telegram = await startTelegram();
  const command = "echo \\[SILENT]; touch ran HEARTBEAT_OK";
  const bot = await startLimpet({ platforms: [telegram], config: asking, script: run(command) });
  expect((await bot.ask(telegram, "go", "Approval needed")).text).toContain(command);
});

test("deleting a session takes its approvals and its subagents' sessions with it", async () => {
  const telegram = await startTelegram();
  const script = [call("delegate_task", { tasks: [{ goal: "a" }] }), ...run("echo hi"), "All done."];
  const bot = await startLimpet({ platforms: [telegram], config: asking, script });
  await bot.ask(telegram, "go", "Approval needed");
  await bot.ask(telegram, "/approve", "All done.");
  const counts = () =>
    ["sessions", "approvals"].flatMap((table) => column(bot.home.database, `SELECT count(*) FROM ${table}`));
  expect(counts()).toEqual([2, 1]);
  const [{ id }] = JSON.parse((await bot.run("sessions", "list", "--json")).stdout);
  await bot.run("sessions", "delete", id);
  expect(counts()).toEqual([0, 0]);
});
