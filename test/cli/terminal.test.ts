import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, environmentOf, lastText, launch, PROGRAM, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing } from "../support/system.ts";
import { openTerminal } from "./terminal.ts";

const local = (approval) => ({ terminal: { backend: "local", approval } });
const count = (text, part) => text.split(part).length - 1;

function putFile(home, name, content) {
  mkdirSync(home.files, { recursive: true });
  writeFileSync(join(home.files, name), content);
}

describe.skipIf(missing("tmux"))("the terminal chat", () => {
  test("shows Markdown, tools and files in order, and leaves the terminal as it found it", async () => {
    const bot = await startLimpet({ start: false, config: local("never") });
    putFile(bot.home, "plan.txt", "oats");
    bot.model.script(
      {
        text: "Let me look at the working folder first.",
        chunkSize: 4,
        chunkMs: 40,
        ...call("terminal", { command: "ls" }),
      },
      call("send_message", { files: ["plan.txt"] }),
      "# Plan\n\nIt is **ready**:\n\n- one [link](https://example.com/a)\n\n```sh\nls *.txt\n```",
    );
    const terminal = openTerminal(bot.home);
    await terminal.ready();
    terminal.enter("what is there?");
    await terminal.sees(/ls \*\.txt\n\n>$/);
    const saved = join(bot.home.root, "received", "plan.txt");
    expect(terminal.text().split("\n").filter(Boolean).slice(2)).toEqual([
      ...["> what is there?", "Let me look at the working folder first.", "• terminal ls", "• send_message"],
      ...[`Saved ${saved}`, "Plan", "It is ready:", "• one link (https://example.com/a)", "ls *.txt", ">"],
    ]);
    expect(readFileSync(saved, "utf8")).toBe("oats");
    await expect.poll(terminal.raw).toContain("\x1b[1mready\x1b[22m");

    terminal.press("C-d");
    await terminal.sees("[exit 0]");
    await expect.poll(terminal.stty).toMatch(/ icanon .* echo /s);
    await expect.poll(terminal.raw).toContain("\x1b[?2004l");
    expect(JSON.parse((await bot.run("status", "--json")).stdout).running).toBe(false);
  });

  test("streams an answer taller than the screen around what is being typed, and keeps one copy of it", async () => {
    const lines = Array.from({ length: 40 }, (_, at) => `row-${at}. ${"潮 tide ".repeat(at % 9)}end`);
    const text = `${lines.join("\n")}\n\n${"long ".repeat(200)}finis`;
    const bot = await startLimpet({ script: [{ text, chunkSize: 40, chunkMs: 25 }] });
    const terminal = openTerminal(bot.home, ["chat"], { columns: 50, rows: 12 });
    await terminal.ready();
    terminal.enter("go");
    terminal.type("next question");
    await terminal.sees(/finis\n\n> next question$/);
    expect(terminal.text().split("> go\n\n")[1].replaceAll(" ", "")).toBe(
      `${text}\n\n> next question`.replaceAll(" ", ""),
    );
  });

  test("Ctrl-C stops a turn, clears a line, and leaves when pressed twice; the gateway goes on", async () => {
    const bot = await startLimpet({ script: [{ text: "The first words come before the rest does", hang: true }] });
    const terminal = openTerminal(bot.home);
    await terminal.ready();
    terminal.enter("go");
    await terminal.sees("The first words");
    terminal.press("C-c");
    await terminal.sees(/The first words come before the rest does\n\nStopped\./);
    terminal.type("never mind");
    terminal.press("C-c");
    terminal.enter("again");
    await terminal.sees(/\nok\n\n>$/);
    expect(lastText(bot.model.requests[1])).toMatch(/\nagain$/);
    terminal.press("C-c", "C-c");
    await terminal.sees("[exit 0]");
    expect(await bot.run("chat", "-q", "still there?")).toMatchObject({ stdout: "ok\n" });
    expect(bot.gateway.child.exitCode).toBeNull();

    const second = openTerminal(bot.home, ["chat"]);
    await second.ready();
    await bot.stop();
    await second.sees("The gateway has stopped.\n[exit 1]");
  });

  test("a paste is one message, and history brings it back in the next run, without secrets", async () => {
    const bot = await startLimpet();
    bot.model.respondWith(() => `answer ${bot.model.requests.length}`);
    const pasted = "def f():\n\treturn '↵ [#1 x]'\n\n/new";
    const first = openTerminal(bot.home, ["chat"]);
    await first.ready();
    first.type("Fix this:");
    first.press("M-Enter");
    first.paste(pasted);
    await first.sees("4 lines]");
    expect(bot.model.requests).toEqual([]);
    first.enter();
    await first.sees("answer 1");
    first.enter(`my key is ${MODEL_KEY}`);
    await first.sees("answer 2");
    first.enter("/exit");
    await first.sees("[exit 0]");
    expect(readFileSync(join(bot.home.root, "chat-history.json"), "utf8")).not.toContain(MODEL_KEY);

    const second = openTerminal(bot.home, ["chat"]);
    await second.ready();
    second.press("Up", "Up", "Enter");
    await second.sees("answer 3");
    for (const at of [0, 2]) expect(lastText(bot.model.requests[at]).endsWith(`\nFix this:\n${pasted}`)).toBe(true);
  });

  test("closing the terminal ends the gateway that ran in it", async () => {
    const bot = await startLimpet({ start: false });
    const terminal = openTerminal(bot.home);
    await terminal.ready();
    const isRunning = async () => JSON.parse((await bot.run("status", "--json")).stdout).running;
    expect(await isRunning()).toBe(true);
    terminal.close();
    await expect.poll(isRunning).toBe(false);
  });

  test("answers approvals", async () => {
    const touch = (name) => call("terminal", { command: `touch ${name}` });
    const bot = await startLimpet({ config: local("always"), script: [touch("one"), touch("two"), "Finished"] });
    const terminal = openTerminal(bot.home, ["chat"]);
    await terminal.ready();
    terminal.enter("go");
    await terminal.sees(/\ntouch one\n[^•]*Allow\? \[y\]es, .*\[n\]o >$/);
    terminal.enter("y");
    await terminal.sees(/\ntouch two\n[^•]*\[n\]o >$/);
    terminal.enter("no");
    await terminal.sees(/Finished\n\n>$/);
    expect(["one", "two"].map((name) => existsSync(join(bot.home.files, name)))).toEqual([true, false]);
    expect(["Approval needed", "Approved.", "Denied."].map((part) => count(terminal.text(), part))).toEqual([2, 1, 1]);
  });

  test("under NO_COLOR nothing is styled, and no control code of the model's gets through", async () => {
    const codes = "\x1b]0;title\x07 \x1b[31m \x9b2J \x1b]52;c;eA==\x07 &#27;[41m \r\b";
    const script = [
      call("read_file", { path: `a${codes}` }),
      `# h\n**b** \`c\` ${codes}\n\n\`\`\`\n${codes}\n\`\`\`\nend`,
    ];
    const bot = await startLimpet({ script });
    const terminal = openTerminal(bot.home, ["chat"], { env: { NO_COLOR: "1" } });
    await terminal.ready();
    terminal.enter("go");
    await terminal.sees(/b `c`.*end\n\n>$/s);
    await expect.poll(terminal.raw).toContain("end\r\n");
    const [, ...sequences] = terminal.raw().split("\x1b");
    expect(sequences.filter((sequence) => !/^\[(\d*[ABCDGJ]|\?2004h)/.test(sequence))).toEqual([]);
    expect(terminal.raw().replaceAll("\x1b", "")).not.toMatch(/[^\P{Cc}\r\n]/u);
  });
});

test("-q saves the files that it is sent, and never over another", async () => {
  const bot = await startLimpet({ config: local("never") });
  for (const [content, name] of [
    ["first", "bashrc.txt"],
    ["second", "bashrc-2.txt"],
  ]) {
    putFile(bot.home, ".bashrc.txt", content);
    bot.model.script(call("send_message", { files: [".bashrc.txt"] }), "Sent");
    const path = join(bot.home.root, "received", name);
    expect(await bot.run("chat", "-q", "send it")).toEqual({ status: 0, stdout: "Sent\n", stderr: `Saved ${path}\n` });
    expect(readFileSync(path, "utf8")).toBe(content);
  }
});

test("without a terminal, limpet answers its input and goes on as a gateway", async () => {
  const telegram = await startTelegram();
  const script = [{ status: 400, error: "Not this one" }, "one", "two"];
  const bot = await startLimpet({ platforms: [telegram], script, start: false });
  bot.gateway = launch(bot.home, [], { input: "a\n\nb\n" });
  await expect.poll(() => bot.gateway.stdout).toBe("one\n");
  expect(bot.gateway.stderr).toContain("Not this one");
  await bot.ask(telegram, "c", "two");
  expect(await bot.stop()).toBe(0);
});

test("a piped chat ends at SIGTERM while its input is still open", async () => {
  const bot = await startLimpet({ start: false });
  const child = spawn(process.execPath, [PROGRAM, "chat"], { env: environmentOf(bot.home) });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.write("hello\n");
  expect(String(await once(child.stdout, "data"))).toBe("ok\n");
  child.kill();
  expect(await once(child, "exit")).toEqual([0, null]);
});
