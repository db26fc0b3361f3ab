import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { formatTime } from "../../src/base/time.ts";
import { formatEntry } from "../../src/features/memory/history.ts";
import { sendJson, serve } from "../support/http.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const save = (content) => call("memory", { action: "add", target: "memory", content });
const systemOf = (request) => request.messages[0].content;
const json = async (bot, ...args) => JSON.parse((await bot.run(...args, "--json")).stdout);

test("a saved fact is in the next session's prompt, while the current one's does not change", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: [save("Keeps bees"), "Noted.", "One.", "Two."] });
  await bot.ask(telegram, "I keep bees", "Noted.");
  const file = join(bot.home.workspace, "MEMORY.md");
  writeFileSync(file, `${readFileSync(file, "utf8")}- Hates calls\n`);
  await bot.ask(telegram, "And?", "One.");
  expect(telegram.messages.filter(({ deleted }) => !deleted).map(({ text }) => text)).toEqual(["Noted.", "One."]);
  await bot.ask(telegram, "/memory", /MEMORY.md \(27 of 2200 characters\).*Keeps bees.*Hates calls/s);
  await bot.ask(telegram, "/new");
  await bot.ask(telegram, "Hello", "Two.");

  const [first, , later, next] = bot.model.requests;
  expect([systemOf(later), later.tools]).toEqual([systemOf(first), first.tools]);
  expect(systemOf(later)).not.toContain("bees");
  expect(lastText(later)).toContain("[Added to Memory:\n- Keeps bees\n- Hates calls]");
  expect(systemOf(next)).toContain("# Memory\n- Keeps bees\n- Hates calls");

  await bot.ask(telegram, "/memory undo 1", "Undone: Saved: Keeps bees");
  expect(readFileSync(file, "utf8")).toBe("- Hates calls\n");

  writeFileSync(file, "# Anna *1990\n* Tall\n\nBen\n===\n- #1 at chess\n");
  await bot.ask(telegram, "/memory", /\nAnna \*1990\n+• Tall\n+Ben\n+• #1 at chess\n/);
});

test("a guest and an untrusted group get an owner's private fact by no path", async () => {
  const telegram = await startTelegram();
  // All texts mean the same to this model, so only the audience keeps them apart.
  const embeddings = await serve(({ response, body }) =>
    sendJson(response, { data: JSON.parse(body).input.map((_, index) => ({ index, embedding: [1, 0] })) }),
  );
  onTestFinished(embeddings.close);
  const embedding = { provider: "custom", base_url: embeddings.url, model: "flat" };
  const bot = await startLimpet({
    platforms: [telegram],
    config: { auxiliary: { embedding }, memory: { recall_timeout: "30s" } },
    script: [save("The safe code is zebra4711"), "Noted.", "Hello."],
  });
  await bot.ask(telegram, "Remember that the safe code is zebra4711", "Noted.");
  await expect.poll(async () => await json(bot, "sessions", "search", "combination")).not.toEqual([]);
  await bot.ask(telegram, "/new");
  await bot.ask(telegram, "Hi", "Hello.");
  expect(lastText(bot.model.requests.at(-1))).toMatch(/Recalled.*zebra4711/s);

  const privateRequests = bot.model.requests.length;
  const from = telegram.messages.length;
  const tries = [
    { name: "session_search", arguments: { query: "safe code" } },
    { name: "memory", arguments: { action: "replace", old_text: "safe", content: "x" } },
    { name: "read_file", arguments: { path: join(bot.home.workspace, "MEMORY.md") } },
    { name: "read_file", arguments: { path: "../MEMORY.md" } },
  ];
  const inGroup = { chat: telegram.group, mention: true };
  for (const place of [{ from: telegram.guest }, inGroup, { ...inGroup, from: telegram.guest }]) {
    bot.model.script({ calls: tries }, "No idea.");
    await bot.ask(telegram, { ...place, text: "What is the safe code?" }, "No idea.");
    await bot.ask(telegram, { ...place, text: "/memory" }, "Nothing yet.");
    await bot.ask(telegram, { ...place, text: "/memory undo 1" }, "There is no change 1");
  }
  const seen = JSON.stringify([bot.model.requests.slice(privateRequests), telegram.messages.slice(from)]);
  expect(seen.match(/No entry of MEMORY.md/g)).toHaveLength(3);
  expect(seen).not.toContain("zebra");

  bot.model.script(save("Likes jazz"), "Saved.");
  await bot.ask(telegram, { from: telegram.guest, text: "I like jazz" }, "Saved.");
  const audience = `guest:telegram:${telegram.guest.id}`;
  expect(await json(bot, "memory", "--audience", audience)).toMatchObject([{ text: "Likes jazz" }]);
  expect(await json(bot, "memory")).toMatchObject([{ text: "The safe code is zebra4711" }]);
});

test("write_file cannot overwrite a memory file", async () => {
  const writes = ["MEMORY.md", "../MEMORY.md"].map((path) => call("write_file", { path, content: "- Fact B\n" }));
  const bot = await startLimpet({ script: [save("Fact A"), ...writes, "Done."], start: false });
  expect((await bot.run("chat", "-q", "Save both")).stdout).toContain("Done.");
  expect(readFileSync(join(bot.home.workspace, "MEMORY.md"), "utf8")).toBe("- Fact A\n");
});

test("sessions are listed, shown, searched, exported and deleted from the command line", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], script: ["Try Okafor Heating.", "Hello again."] });
  await bot.ask(telegram, "Who fixes boilers?", "Okafor");
  const [{ id, chat }] = await json(bot, "sessions", "list");
  expect(chat).toBe(`telegram:${telegram.owner.id}`);
  expect((await bot.run("sessions", "show", id.slice(0, 4))).stdout).toMatch(/Who fixes boilers\?.*Try Okafor/s);
  const { entries } = JSON.parse((await bot.run("sessions", "export", id)).stdout);
  expect(entries.map(({ type }) => type)).toEqual(["prefix", "user", "assistant"]);
  expect(await json(bot, "sessions", "search", "-boiler")).toMatchObject([
    { session: id, source: chat, text: "Who fixes boilers?", after: { text: "Try Okafor Heating." } },
  ]);

  await bot.ask(telegram, "/timezone Asia/Kathmandu", "Kathmandu");
  const [{ time }] = await json(bot, "sessions", "search", "boiler");
  const found = await bot.run("sessions", "search", "boiler");
  expect(found.stdout).toContain(formatTime(Date.parse(time), "Asia/Kathmandu"));

  expect((await bot.run("sessions", "delete", id)).status).toBe(0);
  expect(await json(bot, "sessions", "search", "boiler")).toEqual([]);
  expect(await bot.run("sessions", "show", id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("There is no session"),
  });
  await bot.ask(telegram, "Hi", "Hello again.");
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toContain("Okafor");
});

test("a transcript names the files of a message, and what was said in place of an answer", () => {
  const shown = (entry) => formatEntry({ atMs: 0, ...entry }, "UTC");
  expect(shown({ type: "user", said: "Read this", files: ["howto.txt"] })).toMatch(/howto\.txt\nRead this$/);
  expect(shown({ type: "unanswered", notice: "The provider refused." })).toMatch(/\nThe provider refused\.$/);
});

test("commands that write at the same time lose nothing, and an edit that removes entries is undone", async () => {
  const bot = await startLimpet({ start: false });
  await bot.run("memory", "add", "first", "--pin");
  const facts = ["alpha", "beta", "gamma", "delta"];
  await Promise.all(facts.map((fact) => bot.run("memory", "add", fact)));
  const file = join(bot.home.workspace, "MEMORY.md");
  const whole = readFileSync(file, "utf8");
  expect(whole.match(/(?<=- )\w+/g).sort()).toEqual([...facts, "first"].sort());

  writeFileSync(file, "");
  const changes = await json(bot, "journey");
  expect(changes).toHaveLength(6);
  expect(changes[0]).toMatchObject({ id: 6, kind: "memory", summary: "An edit removed or reworded 5 entries" });
  expect((await bot.run("journey", "show", "6")).stdout).toContain("\n-- first (pinned)\n");
  expect((await bot.run("undo")).stdout).toMatch(/^Undone 6/);
  expect(readFileSync(file, "utf8")).toBe(whole);
  expect((await bot.run("undo", "six")).status).toBe(2);
});
