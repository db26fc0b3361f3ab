import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { english, languages, messagesIn } from "../../scripts/catalogues.mjs";
import { problemsOf } from "../../scripts/translation-problems.mjs";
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
  writeFileSync(join(root, "src/messages.de.json"), JSON.stringify({ dice: german }));

  expect(languages(root)).toEqual(["de"]);
  expect(problemsOf("de", root).map((line) => line.replace("src/messages.de.json: dice.", ""))).toEqual([
    "nested has the placeholders (count), and English has (count, sides)",
    "broken does not parse: EXPECT_ARGUMENT_CLOSING_BRACE",
    "pair must be a problem and a fix",
    "code leaves a backtick open",
    "old is not in English",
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
