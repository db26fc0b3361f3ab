import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clip } from "../../src/agent/room.ts";
import { keepEnd, shorten } from "../../src/base/text.ts";
import { completeHome } from "../../src/config/home.ts";
import { call, lastText, startLimpet } from "../support/limpet.ts";
import { makeSettings, writeHome } from "../support/settings.ts";

const LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "zEfYyjiWA4R4"];
const ENV = {
  DB_PASSWORD: "hunter2",
  DOOR_PIN: "4711",
  KEY: `"-----BEGIN PRIVATE KEY-----\n${LINES.join("\n")}\n-----END PRIVATE KEY-----"`,
  DATABASE_URL: "postgres://app:p%40ss-w0rd@db.invalid/app",
  LM_API_KEY: "lm-studio",
  POSTGRES_PASSWORD: "postgres",
  NODE_EXTRA_CA_CERTS: "/etc/ssl/company.pem",
  PROJECT: "greenhouse",
};

test("commands print no secret, run as the model wrote them, and never run a mask", async () => {
  const terminal = (command) => call("terminal", { command });
  const bot = await startLimpet({
    start: false,
    env: ENV,
    config: { terminal: { backend: "local", approval: "never", env: Object.keys(ENV) } },
    script: [
      terminal("env | sort; echo $KEY; echo app p@ss-w0rd"),
      terminal("echo lm-studio postgres greenhouse > words"),
      terminal("echo [secret:PROJECT] > words"),
      "Done.",
    ],
  });
  expect((await bot.run("chat", "-q", "Go")).stdout).toContain("Done.");
  const [, printed, , refused] = bot.model.requests.map(lastText);
  for (const secret of [...LINES, "hunter2", "ss-w0rd", "DOOR_PIN="]) expect(printed).not.toContain(secret);
  for (const shown of ["=[secret:DB_PASSWORD]", "=lm-studio", "=postgres\n", "=/etc/ssl/company.pem"])
    expect(printed).toContain(shown);
  expect(refused).toContain("Nothing was done: [secret:PROJECT]");
  expect(readFileSync(join(bot.home.files, "words"), "utf8")).toBe("lm-studio postgres greenhouse\n");
});

test("a short secret is masked only as a word, and JSON stays JSON", () => {
  const { secrets } = makeSettings({}, { DB_PASSWORD: "summer", BANK_PIN: "471100", REGION: "europe" });
  expect(secrets.mask("summer, midsummers, europe")).toBe("[secret:DB_PASSWORD], midsummers, europe");
  expect(JSON.parse(secrets.maskInJson('{"summer": 471100, "b": "a\\nsummer"}'))).toEqual({
    summer: "[secret:BANK_PIN]",
    b: "a\n[secret:DB_PASSWORD]",
  });
});

test("wherever a key was cut, at most five of its characters show", () => {
  const key = "QZ7XK2WJ9VB4QX8ZK3JW6VY1QZ5XK0WJ2VB7QX4ZK";
  const { secrets } = makeSettings({}, { SOME_KEY: key });
  const text = `a ${key} ${"and so on ".repeat(20)}${key} b`;
  for (let chars = 1; chars < text.length; chars++)
    for (const cut of [shorten(text, chars), keepEnd(text, chars), clip(text, chars)])
      expect(secrets.mask(cut)).not.toMatch(/[A-Z\d]{6}/);
});

test.each([
  ["terminl: { approval: always }", "terminal"],
  ["terminal: { Network: false }", "terminal.network"],
  ["terminal: { docker: { approval: always } }", "terminal.approval"],
  ["approval: always", "terminal.approval"],
  ["terminal.approval: always", "terminal.approval"],
  ["limits: { usd-per-day: 1 }", "limits.usd_per_day"],
  ["mcp_servers: { a: { command: a, tools: { exlcude: [rm] } } }", "mcp_servers.a.tools.exclude"],
])("a near miss of a guard is an error: %s", (config, guard) => {
  expect(() => makeSettings(config)).toThrow(`would leave ${guard} at its default`);
});

test("a home that others can read is closed", () => {
  const home = writeHome();
  for (const path of [home.root, home.env]) chmodSync(path, 0o755);
  completeHome(home);
  for (const path of [home.root, home.env]) expect(statSync(path).mode & 0o077).toBe(0);
});
