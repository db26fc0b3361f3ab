// What real models do that a well-behaved one would not.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { convert } from "../../src/agent/arguments.ts";
import { fileMarks, holdsCallMarkup } from "../../src/agent/wording.ts";
import { shown, untilIdle } from "../faults/support.ts";
import { GUEST, OWNER, openScheduler } from "../jobs/support.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { MODEL_KEY, PNG } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";

const ANSWER = "Take the early train, since the later one misses the ferry. ".repeat(9).trim();
const beside = (text) => ({ text, ...call("session_search", { query: "ferry" }) });
const echo = (request) => lastText(request);

async function open(options = {}) {
  const world = await openScheduler(options);
  mkdirSync(world.home.files, { recursive: true });
  const runAs = (origin, ...steps) => {
    world.model.script(...steps);
    return world.agent.runIsolated("Go", { kind: "job", origin, signal: new AbortController().signal });
  };
  return {
    ...world,
    runAs,
    run: (...steps) => runAs(OWNER, ...steps),
    write: (name, data) => writeFileSync(join(world.home.files, name), data),
    results: () =>
      world.model.requests.at(-1).messages.flatMap(({ role, content }) => (role === "tool" ? content : [])),
  };
}

test("a chat gets an answer beside a call once, no word for silence, and the files that a reply names", async () => {
  const telegram = await startTelegram();
  const config = { skills: { learn: false }, terminal: { backend: "local" } };
  const bot = await startLimpet({ platforms: [telegram], config });
  writeFileSync(join(bot.home.files, "chart.png"), PNG);
  bot.model.script(beside("Let me check."), beside(ANSWER), "Saved.\nNO_REPLY");
  await bot.ask(telegram, "which train?", "Saved.");
  bot.model.script({ ...beside(ANSWER), chunkMs: 60 }, "NO_REPLY");
  await bot.ask(telegram, "again, slowly", ANSWER);
  await untilIdle(bot);
  expect(shown(telegram)).toEqual([ANSWER, "Saved.", ANSWER]);

  bot.model.script("Here it is.\nMEDIA:chart.png");
  expect((await bot.ask(telegram, "draw", "Here")).text).toBe("Here it is.");
  await expect.poll(() => telegram.messages.flatMap(({ file }) => file?.data ?? [])).toEqual([PNG]);

  bot.model.script(beside(ANSWER), "Saved.");
  expect((await bot.run("chat", "-q", "which train?")).stdout).toBe(`${ANSWER}\n\nSaved.\n`);
});

const noting = (text) => ({ text, ...call("memory", { action: "add", content: text }) });

test("a short answer beside a note is sent whatever follows, and beside another call if silence follows", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram], config: { skills: { learn: false } } });
  const sentence = "It is 46, and so the early train is the one that you should take if you want to be on the ferry.";
  const turns = [
    [
      [noting("It is 41."), "Saved."],
      ["It is 41.", "Saved."],
    ],
    [[noting("It is 42."), "NO_REPLY"], ["It is 42."]],
    [[noting("It is 43."), "", "", ""], ["It is 43."]],
    [[beside("It is 44."), "NO_REPLY"], ["It is 44."]],
    [[beside("Let me check."), "It is 45."], ["It is 45."]],
    // Slowly, so that a preview shows it.
    [[{ ...beside(sentence), chunkSize: 200, chunkMs: 600 }, "NO_REPLY"], [sentence]],
  ];
  for (const [steps, expected] of turns) {
    const [before, requests] = [shown(telegram).length, bot.model.requests.length];
    bot.model.script(...steps);
    telegram.say({ text: "what is it?" });
    await expect.poll(() => bot.model.requests.length).toBe(requests + steps.length);
    await untilIdle(bot);
    expect.soft(shown(telegram).slice(before)).toEqual(expected);
  }
});

describe("answers", () => {
  test("a job's report has a short answer beside a note, unless the job then chooses silence", async () => {
    const world = await open({ script: [noting("Noting that."), "[SILENT]", noting("It is 42."), "Saved."] });
    world.add({ schedule: "every 1h", prompt: "Check" });
    await world.pass("2h");
    expect(world.reports()).toEqual(["It is 42.\n\nSaved."]);
  });

  test("a job's report has what was said beside a call, its files, and a mark if it was cut off", async () => {
    const script = [beside(ANSWER), "Saved.", "![Sales](chart.png)", { text: "The first", finish: "length" }];
    const world = await open({ script });
    world.write("chart.png", PNG);
    world.add({ schedule: "every 1h", prompt: "Check" });
    await world.pass("3h");
    expect(world.reports()).toEqual([`${ANSWER}\n\nSaved.`, "Sales", expect.stringMatching(/^The first.*cut off/s)]);
    expect(world.posts[1].files).toEqual([{ name: "chart.png", kind: "image", data: PNG }]);
    expect(world.statuses()).toEqual(["ok", "ok", "incomplete"]);
  });

  test("a job that answers NO_REPLY sends nothing, and such a word in quotation marks stays", async () => {
    const quoted = 'The log has "[SILENT]" and NO_REPLY in it.';
    const world = await open({ script: ["NO_REPLY", "Nothing new.\nNO_REPLY", quoted] });
    world.add({ schedule: "every 1h", prompt: "Check" });
    await world.pass("3h");
    expect(world.reports()).toEqual([quoted]);
  });

  test("a subagent's answer beside a call reaches its parent, and an empty reply after one is no failure", async () => {
    const { run, model } = await open();
    const delegate = call("delegate_task", { tasks: [{ goal: "plan" }] });
    expect((await run(delegate, beside(ANSWER), "Done.", echo)).text).toContain(ANSWER);
    model.respondWith(() => "");
    expect(await run(beside(ANSWER))).toMatchObject({ end: "answered", text: ANSWER });
  });

  test("a file is attached only where send_message could send it", async () => {
    const { run, runAs, write, home } = await open();
    write("key.txt", MODEL_KEY);
    write("chart.png", PNG);
    const refused = await run(`MEDIA:key.txt\n![x](${join(home.root, "config.yaml")})`);
    expect(refused).toMatchObject({ files: [], text: expect.stringMatching(/holds a secret.*outside the working/s) });
    expect(await runAs(GUEST, "MEDIA:chart.png")).toMatchObject({ files: [], text: "MEDIA:chart.png" });
  });

  test.each([
    ['![a](my%20chart.png "Title") ![b](<b (1).png>)', ["my chart.png", "b (1).png"]],
    ["MEDIA: `out/a b.pdf`\nSee MEDIA:file:///tmp/c.png.", ["out/a b.pdf", "/tmp/c.png"]],
    ["![a](https://example.com/a.png) `![b](b.png)`\n```\nMEDIA:c.png\n```\nSOCIAL MEDIA: up 3.5%", []],
  ])("the files in %j", (text, paths) => {
    expect(fileMarks(text).map(({ path }) => path)).toEqual(paths);
  });
});

describe("calls", () => {
  const MARKUP = '<tool_call>\n{"name": "terminal", "arguments": {"command": "date"}}\n</tool_call>';

  test("one written as text is asked for again, and is never the answer", async () => {
    const { run, model } = await open();
    expect((await run(MARKUP, "It is noon.")).text).toBe("It is noon.");
    expect(await run(MARKUP, MARKUP, MARKUP)).toMatchObject({
      end: "failed",
      text: expect.stringContaining("tool calls as text"),
    });
    expect(model.refused).toEqual([]);
  });

  test.each([
    ["Checking.\n<function=terminal>\n<parameter=command>date</parameter>", true],
    ["<tool_call>terminal\n<arg_key>command</arg_key>", true],
    ['[TOOL_CALLS]terminal[ARGS]{"command": "date"}', true],
    ['<function_calls>\n<invoke name="terminal">', true],
    ["Qwen wraps calls in a <tool_call> tag.", false],
    [`Like this:\n\`\`\`xml\n${MARKUP}\n\`\`\``, false],
  ])("markup in %j: %s", (text, expected) => {
    expect(holdsCallMarkup(text)).toBe(expected);
  });

  test("arguments are converted by the schema, directly and through tool_call", async () => {
    const { run, write, extensions } = await open();
    write("30", "0123456789");
    expect((await run(call("read_file", { path: "30", offset: "7" }), echo)).text).toBe("789");
    const parameters = { type: "object", properties: { all: { type: "boolean" }, id: { type: "string" } } };
    const input = z.record(z.string(), z.unknown());
    const tool = { name: "remote", description: "", summary: "x", runs: ["job"], input, parameters };
    extensions.all.push({ tools: [{ ...tool, run: (args) => JSON.stringify(args) }] });
    const wrapped = call("tool_call", { name: "remote", arguments: { all: "false", id: "007" } });
    expect((await run(wrapped, echo)).text).toBe('{"all":false,"id":"007"}');
  });

  const list = (items) => ({ type: "array", items });
  test.each([
    ['[{"n": "1"}]', list({ type: "object", properties: { n: { type: "integer" } } }), [{ n: 1 }]],
    [{ n: "1" }, { properties: { n: { $ref: "#/$defs/n" } }, $defs: { n: { type: "integer" } } }, { n: 1 }],
    ["1", { $ref: "#/$defs/n", $defs: { n: { $ref: "#/$defs/n" } } }, "1"],
    ["a.txt", list({ type: "string" }), ["a.txt"]],
    ["['a'", list({ type: "string" }), "['a'"],
    ["True", { anyOf: [{ type: "boolean" }, { type: "null" }] }, true],
    ["30", { type: ["number", "string"] }, "30"],
    ["[1]", {}, "[1]"],
    [1001, { type: "string" }, "1001"],
    ["1.5", { type: "integer" }, "1.5"],
    ["", { type: "number" }, ""],
    ["1234567890123456789", { type: "integer" }, "1234567890123456789"],
  ])("%j as %j", (value, schema, expected) => {
    expect(convert(value, schema)).toEqual(expected);
  });

  test("the same check after each of six files is no loop, but a circle of three calls is", async () => {
    const { run, results, model } = await open();
    const check = call("terminal", { command: "echo ok" });
    const steps = [..."abcdef"].flatMap((path) => [call("write_file", { path, content: path }), check]);
    expect((await run(...steps, "Written.")).text).toBe("Written.");
    expect(results().join()).not.toContain("Try another way");
    model.respondWith(() => call("tool_search", { query: `q${model.requests.length % 3}` }));
    expect((await run()).end).toBe("repeats");
  });

  test("another agent's name for a tool leads to ours, if the caller may use it", async () => {
    const { run, runAs } = await open();
    expect((await run(call("web_fetch"), echo)).text).toMatch(/Use web_extract\..*"url"/);
    expect((await run(call("exec"), echo)).text).toMatch(/Use terminal\..*"command"/);
    expect((await runAs(GUEST, call("exec"), echo)).text).not.toContain("terminal");
  });

  test("of 2,000 in one reply 50 run, and the model is told", async () => {
    const { run, model } = await open();
    const calls = Array.from({ length: 2000 }, (_, n) => ({ name: "tool_search", arguments: { query: `q${n}` } }));
    const outcome = await run({ calls, chunkSize: 100 }, echo);
    expect(outcome.calls.filter(({ status }) => status === "ok")).toHaveLength(50);
    expect(outcome.text).toContain("50 calls at most. This one made 2000");
    expect(model.refused).toEqual([]);
  });
});

describe("long texts", () => {
  const transcript = (lines) =>
    Array.from({ length: lines }, (_, n) => `Ann ${n}: we should move the meeting to another day, I think.\n`).join("");
  const FOOTER = /\n\[\d+ characters in all.* (\d+)\.\]$/;
  const readOn = (name, args) => (request) => {
    const offset = FOOTER.exec(lastText(request))?.[1];
    return offset ? call(name, { ...args, offset }) : "Read.";
  };

  test("264 kB take two calls on 128,000 tokens", async () => {
    const { run, write, model, results } = await open();
    const text = transcript(4300).slice(0, 264_000);
    write("talk", text);
    model.respondWith(readOn("read_file", { path: "talk" }));
    expect((await run(call("read_file", { path: "talk" }))).calls).toHaveLength(2);
    expect(results().reduce((all, page) => all + page.replace(FOOTER, ""), "") === text).toBe(true);
  });

  test("17 pages in one step say that they were shortened", async () => {
    const { run, write, results } = await open();
    write("talk", transcript(6000));
    const page = (n) => ({ name: "read_file", arguments: { path: "talk", offset: n * 20_000, length: 20_000 } });
    await run({ calls: Array.from({ length: 17 }, (_, n) => page(n)) }, "Read.");
    expect(results().filter((result) => /shortened to \d+.*Read on/.test(result))).toHaveLength(17);
  });

  test("a long skill comes whole, or in pages from its start", async () => {
    const { run, home, model, results } = await open();
    const body = transcript(540);
    mkdirSync(join(home.workspace, "skills/long"), { recursive: true });
    writeFileSync(join(home.workspace, "skills/long/SKILL.md"), `---\nname: long\ndescription: Long\n---\n${body}`);
    const view = call("skill_view", { name: "long" }).calls[0];
    await run({ calls: [view] }, "Read.");
    expect(results()[0].includes(body.trim())).toBe(true);
    await run(
      {
        calls: Array(8)
          .fill(0)
          .map((_, offset) => ({ ...view, arguments: { name: "long", offset } })),
      },
      "Read.",
    );
    expect(results()[0]).toMatch(/Ann 0:.*Ann 270:.*Read on with offset/s);
    expect(model.refused).toEqual([]);
  });

  test("another encoding is read when it is named, and never guessed", async () => {
    const { run, write } = await open();
    write("gbk", Buffer.from("bcdbcbb0", "hex"));
    write("wide", Buffer.from("\ufeffa\r\nb", "utf16le"));
    const read = async (path, encoding) => (await run(call("read_file", { path, encoding }), echo)).text;
    expect(await read("gbk")).toMatch(/not UTF-8 text.*encoding/);
    expect(await read("gbk", "gbk")).toBe("价税");
    expect(await read("wide", "utf-16le")).toBe("a\nb");
    expect(await read("gbk", "klingon")).toContain("not a known encoding");
  });
});
