import { expect, test } from "vitest";
import * as z from "zod";
import { toPlain } from "../../src/base/messages.ts";
import { jsonSchemaOf } from "../../src/config/json-schema.ts";
import { coreOf } from "../../src/config/keys.ts";
import { YamlFile } from "../../src/config/yaml.ts";
import { makeSettings, RULES } from "../support/settings.ts";

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");
const jobs = (count) => `jobs:\n${lines(count, (at) => `- name: j${at}\n  schedule: every 1d\n  reminder: Tea`)}`;

test.each([
  ["brackets", "[".repeat(40_000), "64 levels"],
  ["dashes", "- ".repeat(40_000), "64 levels"],
  ["indents", lines(100, (at) => `${" ".repeat(at)}a:`), "64 levels"],
  ["many jobs", jobs(20_000), "60,000 keys"],
  ["a long text", `a: ${"x".repeat(2_000_000)}`, "2,000,000 characters"],
  ["an alias without an anchor", "\nreminder: *Pills*", 'file:2: "*Pills*" reads as an alias'],
  ["an alias in its own anchor", "a: &a [*a]", "reads as an alias"],
  [
    "aliases that multiply",
    `a0: &a0 [x]\n${lines(9, (at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`)}`,
    "repeat too much",
  ],
  ["a key twice", "a: 1\na: 2", 'file:2: "a" is there twice'],
])("YAML is refused with the cause: %s", (_, source, cause) => {
  expect(() => new YamlFile("file", source).read()).toThrow(cause);
});

test("as many jobs as are allowed can be read", () => {
  expect(new YamlFile("file", jobs(2000)).read().jobs).toHaveLength(2000);
});

test.each([
  ["channels: { discord: { guests: [anna] } }", "guests.0 must be an account id"],
  ["channels: { telegram: { owners: ['@ann'] } }", "owners.0 must be an account id"],
  ["channels: { slack: { trusted_chats: ['#general'] } }", "must be a chat id"],
  ["people: { ann: ['telegrm:1001'] }", "must begin with a channel"],
  ["people: { ann: ['telegram:ann'] }", "ann.0 must be an account id"],
  ["channels: { discord: { chats: { general: { persona: Terse } } } }", "general must be a chat id"],
  ["shares: { 'group:telegram:family': [GH_TOKEN] }", "must be a chat id"],
  ["shares: { family: [GH_TOKEN] }", "shares.family must be an audience"],
  ["timezone: BST", "not an abbreviation"],
  ["timezone: est", "not an abbreviation"],
])("what would be misread is refused: %s", (config, reason) => {
  expect(() => makeSettings(config)).toThrow(reason);
});

test("the JSON Schema allows what the loader does, and no unknown key", () => {
  const fits = (config) => z.fromJSONSchema(jsonSchemaOf(RULES)).safeParse(config).success;
  expect(fits({ model: null, limits: { usd_per_day: "${CAP}" }, channels: { telegram: { owners: 1001 } } })).toBe(true);
  expect(fits({ terminal: { backend: "docker", env: ["GH_TOKEN"] } })).toBe(true);
  for (const terminal of [{ backend: "jail" }, { aproval: "always" }]) expect(fits({ terminal })).toBe(false);
});

/** Settings that hold `value` at one place each, for every place that there is. */
function* placing(schema, value) {
  const core = coreOf(schema);
  if (core instanceof z.ZodObject)
    for (const [key, inner] of Object.entries(core.shape))
      for (const each of [value, ...placing(inner, value)]) yield { [key]: each };
  if (core instanceof z.ZodRecord) for (const each of [value, ...placing(core.valueType, value)]) yield { "!": each };
  if (core instanceof z.ZodArray) for (const each of placing(core.element, value)) yield [each];
}

test("whatever is wrong with a value is said in the reader's language", () => {
  const file = new YamlFile("file", "");
  const said = new Set();
  for (const value of ["!", "", -1.5, 70_000, [[]]])
    for (const data of placing(RULES.schema, value))
      try {
        file.check(RULES.schema, data, () => {});
      } catch ({ text }) {
        for (const line of toPlain(text, { language: "ja" }).split("\n")) said.add(line.replace(/^\S+ \S+ /, ""));
      }
  expect(said.size).toBeGreaterThan(30);
  expect([...said].filter((line) => !/\p{sc=Hiragana}/u.test(line))).toEqual([]);
});

test.each([
  ["http://127.0.0.1:1/", "http://127.0.0.1:1"],
  ["https://127.0.0.1:1/api//", "https://127.0.0.1:1/api"],
  ["ws://127.0.0.1:1/socket/", "ws://127.0.0.1:1/socket/"],
])("a channel gets the api_url %s as %s", (api_url, read) => {
  expect(makeSettings({ channels: { wecom: { api_url } } }).config.channels.wecom.api_url).toBe(read);
});
