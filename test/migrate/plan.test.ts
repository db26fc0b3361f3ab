import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { windowOf } from "../../src/features/migrate/plan/heartbeat.ts";
import { startModel } from "../support/model.ts";
import { openLimpet, skill, snapshot, writeTables, writeTree } from "./support.ts";

const longUser = Array.from({ length: 220 }, (_, index) => `- Fact ${index} is about topic${index}x.`).join("\n");
const full = {
  "openclaw.json": {
    agents: { defaults: { model: "openai/gpt", userTimezone: "Europe/Oslo" } },
    channels: { telegram: { botToken: "77:old-bot-token", allowFrom: [42] } },
    mcp: { servers: { home: { url: "http://127.0.0.1:1", headers: { Authorization: "Bearer made-up-token" } } } },
  },
  ".env": "OPENAI_API_KEY=sk-old-key-0123",
  "cron/jobs.json": { jobs: [{ id: "j", name: "bins", schedule: { everyMs: 60_000 }, payload: { message: "Old" } }] },
  "workspace/SOUL.md": "Old soul.",
  "workspace/MEMORY.md": "## Sam\n\n- Likes tea.\n- Has a cat.\n",
  "workspace/HEARTBEAT.md": "- Pump?\n- Only on Saturday from 10:00 to 10:59: draft a post",
  "workspace/memory/2026-01-01.md": "A note.",
  "workspace/list.txt": "old",
  "workspace/skills/tides/SKILL.md": skill("tides"),
  "agents/main/sessions/s.jsonl": JSON.stringify({ message: { role: "user", content: "Hello", timestamp: 5 } }),
};

test("a second run changes nothing, and brings back nothing that was changed or removed since", async () => {
  const { take, settings, store, jobs, history, memory } = openLimpet({});
  const root = writeTree(full);
  const state = () => [snapshot(settings.home.root), store.db.get("SELECT total_changes() AS count")];
  expect((await take("openclaw", root)).steps).toHaveLength(15);
  let before = state();
  expect((await take("openclaw", root)).steps).toEqual([]);
  expect(state()).toEqual(before);

  settings.change([
    [["channels", "telegram", "owners"], []],
    [["mcp_servers", "home"], undefined],
    [["model", "default"], "new"],
  ]);
  jobs.remove("bins");
  history.delete(history.list()[0].id);
  memory.remove({ audience: "private", target: "memory" }, "tea");
  for (const path of ["workspace/SOUL.md", "workspace/files/list.txt", "workspace/skills/tides"])
    rmSync(join(settings.home.root, path), { recursive: true });
  before = snapshot(settings.home.workspace);
  expect((await take("openclaw", root)).steps).toEqual([]);
  expect(snapshot(settings.home.workspace)).toEqual(before);
});

test("a key that is written out in a job's command goes only to .env", async () => {
  const { take, job } = openLimpet();
  const jobs = [{ name: "ping", schedule: { everyMs: 60_000 }, payload: { argv: ["ping-it", "sk-old-key-0123"] } }];
  await take("openclaw", writeTree({ ...full, "cron/jobs.json": { jobs } }));
  expect(job("ping").spec.script).toBe("ping-it [secret:OPENAI_API_KEY]");
  expect(job("ping").paused).toBeTruthy();
});

test("what Limpet already has stays, and is named", async () => {
  const config = { timezone: "UTC", model: { provider: "xai" }, mcp_servers: { home: { command: "mine" } } };
  const env = { TELEGRAM_BOT_TOKEN: "88:own-bot-token", OPENAI_API_KEY: "sk-own-key-0123" };
  const { take, settings, jobs, read, job } = openLimpet(config, env);
  const own = {
    "workspace/SOUL.md": "Own.",
    "workspace/files/list.txt": "own",
    "skills/tides/SKILL.md": skill("tides", "Own."),
  };
  writeTree({ ...own, "workspace/MEMORY.md": "- Has a cat.\n" }, settings.home.root);
  jobs.create({ name: "bins", schedule: "every 1h", prompt: "Own" });
  const before = ["config.yaml", ".env", ...Object.keys(own)].map(read);

  const { left } = await take("openclaw", writeTree(full));
  expect(["config.yaml", ".env", ...Object.keys(own)].map(read)).toEqual(before);
  expect(job("bins").spec.prompt).toBe("Own");
  expect(read("workspace/MEMORY.md")).toBe("- Has a cat.\n\n## Sam\n\n- Likes tea.\n- Has a cat.\n");
  expect(Object.keys(left).filter((what) => left[what].includes("Limpet has its own"))).toEqual([
    ...["Setting timezone", "Key OPENAI_API_KEY", "Model", "Channel telegram", "MCP server home", "Skill tides"],
    ...["SOUL.md", "Job bins", "workspace/list.txt"],
  ]);
});

test("the imported persona and memory can be undone", async () => {
  const { take, store, read } = openLimpet();
  const before = ["workspace/SOUL.md", "workspace/MEMORY.md"].map(read);
  await take("openclaw", writeTree(full));
  for (const { id } of store.journey.list()) store.journey.undo(id);
  expect(["workspace/SOUL.md", "workspace/MEMORY.md"].map(read)).toEqual(before);
});

test.each([
  ["a model summarises it", ["- Is called Ann.\n- Keeps bees."], /^- Is called Ann.\n- Keeps bees.\n$/],
  ["the summary is too long", [longUser.replaceAll("Fact", "Point")], /^- Point 0 /],
  ["the model refuses", [{ status: 401 }], /^- Fact 0 /],
  ["there is no model", undefined, /^- Fact 0 /],
])("a long USER.md is made to fit and is archived whole, when %s", async (_, script, expected) => {
  const model = script && (await startModel(script));
  onTestFinished(() => model?.close());
  const { take, read, find, memory } = openLimpet({ model: model?.settings });
  const { left } = await take("openclaw", writeTree({ "openclaw.json": {}, "workspace/USER.md": longUser }));
  expect(left).toEqual({});
  expect(read("workspace/USER.md")).toMatch(expected);
  expect(read("workspace/USER.md").length).toBeLessThanOrEqual(1375);
  expect(memory.passages.archived("private")).toMatchObject([{ source: "USER.md from OpenClaw", text: longUser }]);
  expect((await find("topic219x"))[0].text).toContain("Fact 219");
  if (model) expect(JSON.stringify(model.requests[0])).toContain("topic219x");
});

test.each([
  ["Draft a post, only on Saturday from 10:00 to 10:59", "0 10 * * 6"],
  ["Weekdays between 7:30 and 8:00, send the forecast", "30 7 * * 1,2,3,4,5"],
  ["Every day at 9pm: ask about Monday's plans", "0 21 * * *"],
  ["Fri-Mon 18:00–19:00: water the plants", "0 18 * * 0,1,5,6"],
  ["On Tuesdays and Thursdays at 12:15 am, rotate the logs", "15 0 * * 2,4"],
  ["Only from 09:00 to 17:00, look at the inbox", "0 9-16 * * *"],
  ["Once between 08:00 and 12:00 each day, say hello", "0 8 * * *"],
  ["Every Saturday. Only from 10:00 to 10:59, draft a post", "0 10 * * 6"],
  ["Only at 12:00, see if the sun is out", "0 12 * * *"],
  ["Check the inbox", undefined],
  ["Warn me if a meeting is at 9:00", undefined],
  ["Never write between 13:00 and 15:00 on weekdays", undefined],
  ["Only between 23:00 and 06:00, watch the backup", undefined],
  ["On the first Monday at 09:00, send invoices", undefined],
  ["Every other Friday at 16:00, tidy up", undefined],
  ["Daily at 09:00 America/Chicago, check prices", undefined],
])("the window of %j is %s", (task, schedule) => expect(windowOf(task)).toBe(schedule));

test("heartbeat tasks with their own time become jobs, and leave the list", async () => {
  const { take, read, jobs } = openLimpet({});
  const checks = `# Checks

- Is the pump on?
- Only on Saturday from 10:00 to 10:59: draft a blog post
  - Keep it short

tasks:
  - name: inbox
    interval: 2h
    prompt: "Triage the inbox"

## Weekly review

Only on Sunday from 18:00 to 18:59.

- List what is open
`;
  await take(
    "openclaw",
    writeTree({
      "openclaw.json": { agents: { defaults: { userTimezone: "Asia/Tokyo" } } },
      "workspace/HEARTBEAT.md": checks,
    }),
  );
  expect(read("workspace/HEARTBEAT.md")).toBe("# Checks\n\n- Is the pump on?\n");
  expect(Object.fromEntries(jobs.table.list().map(({ spec }) => [spec.name, spec]))).toMatchObject({
    inbox: { schedule: "every 2h", prompt: "Triage the inbox" },
    "draft-blog-post": {
      schedule: "0 10 * * 6",
      timezone: "Asia/Tokyo",
      prompt: expect.stringContaining("Keep it short"),
    },
    "weekly-review": { schedule: "0 18 * * 0", prompt: expect.stringContaining("List what is open") },
  });
});

test("a long conversation is written in batches, and a later run adds only what is new", async () => {
  const { take, store, find } = openLimpet();
  const root = writeTree({ "config.yaml": "" });
  const rows = (from, count) =>
    Array.from({ length: count }, (_, index) => ({
      id: from + index,
      session_id: "s",
      role: "user",
      content: `word${from + index}x`,
      timestamp: 9,
    }));
  writeTables(join(root, "state.db"), {
    sessions: [{ id: "s", source: "cli", started_at: 1 }],
    messages: rows(0, 1000),
  });
  const logged = () => store.db.get("SELECT count(*) AS count FROM log").count;
  const seen = new Set();
  const watcher = setInterval(() => seen.add(logged()), 1);
  await take("hermes", root).finally(() => clearInterval(watcher));
  expect([...seen]).toEqual(expect.arrayContaining([200, 400, 600, 800, 1000]));

  writeTables(join(root, "state.db"), { messages: rows(1000, 2) });
  await take("hermes", root);
  expect(logged()).toBe(1002);
  expect(await find("word1001x")).toHaveLength(1);
});
