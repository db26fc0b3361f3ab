import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { english, languages, messagesIn } from "../../scripts/catalogues.mjs";
import { problemsOf } from "../../scripts/translation-problems.mjs";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { scratch } from "../support/system.ts";

// `node scripts/translate.mjs LANGUAGE` prints what is missing.
test.each([...new Set(["ja", "zh", ...languages()])])("%s has each message, with its placeholders", (language) => {
  expect(problemsOf(language)).toEqual([]);
});

test("no two messages share a key", () => {
  const keys = messagesIn(english("xx")).map(({ area, key }) => `${area}.${key}`);
  expect(keys).toContain("jobs.late");
  expect(keys.filter((key, at) => keys.indexOf(key) !== at)).toEqual([]);
});

test("each kind of mistake in a translation is named", () => {
  const root = mkdtempSync(join(tmpdir(), "limpet-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const top of ["src", "channels"]) mkdirSync(join(root, top));
  const count = "{count, plural, one {# die} other {# dice of {sides}}}";
  const dice = { fine: count, nested: count, broken: "{n}", pair: ["No.", "Try."], code: "`a`", absent: "Gone" };
  writeFileSync(join(root, "src/dice.ts"), `const say = defineMessages("dice", ${JSON.stringify(dice)});\n`);
  const german = { fine: "{count} W{sides}", nested: "{count}", broken: "{n", pair: "Nein.", code: "`a", old: "Alt" };
  const heard = 'definePhrases("dice", "whole", {\n roll: [/roll/], keep: [/keep/], end: [/end/],\n});\n';
  writeFileSync(join(root, "src/heard.ts"), heard);
  const phrases = { roll: "wu{1,2}rf", keep: "halt|", end: "(ende" };
  writeFileSync(join(root, "src/messages.de.json"), JSON.stringify({ dice: german, "phrases.dice": phrases }));

  expect(languages(root)).toEqual(["de"]);
  expect(problemsOf("de", root).map((line) => line.replace("src/messages.de.json: dice.", ""))).toEqual([
    "nested has the placeholders (count), and English has (count, sides)",
    "broken does not parse: EXPECT_ARGUMENT_CLOSING_BRACE",
    "pair must be a problem and a fix",
    "code leaves a backtick open",
    "old is not in English",
    "src/messages.de.json: phrases.dice.keep matches an empty text",
    expect.stringContaining("phrases.dice.end does not parse"),
    "absent is missing",
  ]);
});

test("adding translations keeps the order of the keys, and leaves other files as they are", () => {
  const root = scratch();
  const write = (path, text) => writeFileSync(join(root, path), text);
  const read = (path) => readFileSync(join(root, path), "utf8");
  for (const top of ["src", "channels"]) {
    mkdirSync(join(root, top));
    write(`${top}/say.ts`, `const say = defineMessages("${top}", { one: "1", two: "2", three: "3" });\n`);
  }
  write("src/messages.de.json", JSON.stringify({ src: { three: "Drei", old: "Alt", one: "Ein" } }));
  write("channels/messages.de.json", '{ "channels": { "two": "Zwei" } }');
  write("new.json", JSON.stringify({ "src/messages.de.json": { src: { two: "Zwei", three: "Drei!" } } }));
  execFileSync(process.execPath, [resolve("scripts/translate.mjs"), "de", "--add", "new.json"], { cwd: root });
  expect(read("src/messages.de.json").replace(/\s/g, "")).toBe('{"src":{"three":"Drei!","one":"Ein","two":"Zwei"}}');
  expect(read("channels/messages.de.json")).toBe('{ "channels": { "two": "Zwei" } }');
});

test("message files alone add a language, whose yes works for any reader", async () => {
  const root = scratch();
  for (const part of ["package.json", "tsconfig.json", "src", "channels", "scripts", "workspace", "config.yaml"])
    cpSync(part, join(root, part), { recursive: true });
  symlinkSync(realpathSync("node_modules"), join(root, "node_modules"));
  const german = english("de");
  german["src/gateway/messages.de.json"]["phrases.plain"] = { approve: "ja|jawohl|no", deny: "nein", stop: "halt" };
  german["src/gateway/commands/messages.de.json"].commands.nothingRunning = "Es läuft nichts.";
  for (const [path, areas] of Object.entries(german)) writeFileSync(join(root, path), JSON.stringify(areas));
  expect(problemsOf("de", root)).toEqual([]);
  execFileSync(process.execPath, ["scripts/build.mjs"], { cwd: root });

  const telegram = await startTelegram();
  const config = { language: "de", terminal: { backend: "local" }, skills: { learn: false } };
  const bot = await startLimpet({ platforms: [telegram], config, start: false });
  await bot.start({ program: join(root, "dist/limpet.js") });
  await bot.ask(telegram, "/stop", "Es läuft nichts.");
  await bot.ask(telegram, "/language ja", "de (Deutsch)");
  // A word that is one language's yes and another's no approves nothing.
  for (const [answer, result] of Object.entries({ "Jawohl!": /^42/, no: /did not approve/ })) {
    bot.model.script(call("terminal", { command: "expr 6 '*' 7" }), lastText);
    await bot.ask(telegram, "run it", "/approve");
    await bot.ask(telegram, answer, result);
  }
});
