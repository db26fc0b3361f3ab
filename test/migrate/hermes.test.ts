import { createHash } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openLimpet, skill, writeTables, writeTree } from "./support.ts";

async function take(files) {
  const limpet = openLimpet({});
  const result = await limpet.take("hermes", writeTree({ "config.yaml": "", ...files }));
  return { ...limpet, ...result, config: limpet.settings.config };
}

describe("settings", () => {
  test("Telegram's listed users become owners, and its paired ones guests", async () => {
    const { config, read } = await take({
      ".env": 'export TELEGRAM_BOT_TOKEN="77:bot-secret"\r\nTELEGRAM_ALLOWED_USERS=42, 43\r\n',
      "platforms/pairing/telegram-approved.json": { 44: { user_name: "Ada" } },
    });
    expect(config.channels.telegram).toMatchObject({ token: "77:bot-secret", owners: ["42", "43"], guests: ["44"] });
    expect(read("config.yaml")).not.toContain("bot-secret");
  });

  test("a long Discord id keeps its digits", async () => {
    const { config } = await take({
      "config.yaml": "platforms: { discord: { extra: { allow_from: [123456789012345678901] } } }",
      ".env": "DISCORD_BOT_TOKEN=discord-secret",
    });
    expect(config.channels.discord.owners).toEqual(["123456789012345678901"]);
  });

  test("access for everyone stays behind", async () => {
    const { left } = await take({ ".env": "DISCORD_BOT_TOKEN=discord-secret\nDISCORD_ALLOW_ALL_USERS=true" });
    expect(left).toHaveProperty("Access for everyone on discord");
  });

  test("a channel that was off stays off", async () => {
    const { config, left } = await take({
      "config.yaml": "platforms: { slack: { enabled: off } }",
      ".env": "SLACK_BOT_TOKEN=a\nSLACK_APP_TOKEN=b",
    });
    expect(config.channels.slack.token).toBeUndefined();
    expect(left).toHaveProperty("Channel slack");
  });

  test("an allowed command comes over only if it would allow no more", async () => {
    const { config, left } = await take({
      "config.yaml": `command_allowlist: ["git fetch *", "docker ps", "recursive delete", "npm*", "git force push (rewrites remote history)"]`,
    });
    expect(config.terminal.allow).toEqual(["git fetch", "docker ps $"]);
    expect(left).toHaveProperty("Allowed command recursive delete");
    expect(left).toHaveProperty("Allowed command npm*");
  });

  test("approvals stay on though they were off", async () => {
    expect((await take({ "config.yaml": "approvals: { mode: off }" })).config.terminal.approval).toBe("auto");
  });

  test.each([
    ['approvals: { mode: off, deny: ["Git push --force*"] }', ["git fetch", "ls"]],
    ['approvals: { deny: ["*--force*"] }', []],
    ["agent: { disabled_toolsets: [terminal] }", []],
  ])("what %j forbade is asked", async (ban, allow) => {
    const { config } = await take({ "config.yaml": `${ban}\ncommand_allowlist: [git *, git fetch *, ls *]` });
    expect(config.terminal).toMatchObject({ approval: "always", allow });
  });

  test("what PyYAML reads as text stays as it is written", async () => {
    const texts = ["N", "y", "n", "Y", "08", "1e3", "1.5e3", ".", "e5", "0:30", "2026-01-02"];
    const { config } = await take({
      "config.yaml": `mcp_servers: { s: { command: s, args: [${texts}, 010, 1_000, 1.50, 1:30], enabled: No } }`,
    });
    expect(config.mcp_servers.s).toMatchObject({ args: [...texts, "8", "1000", "1.5", "90"], enabled: false });
  });

  test("an MCP server keeps its time-out and its filter, with its token in .env", async () => {
    const { config, read } = await take({
      "config.yaml": `mcp_servers:
  home: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer \${env:HA}" }, timeout: 90, tools: { include: [] } }`,
      ".env": "HA=ha-secret",
    });
    expect(config.mcp_servers.home).toMatchObject({
      headers: { Authorization: "Bearer ha-secret" },
      timeout: "90s",
      tools: { include: [] },
    });
    expect(read("config.yaml")).not.toContain("ha-secret");
  });

  test("a search key comes over", async () => {
    const { read } = await take({ ".env": "TAVILY_API_KEY=tavily-secret" });
    expect(read(".env")).toContain("TAVILY_API_KEY=tavily-secret");
  });

  test("another profile is named", async () => {
    expect((await take({ "profiles/work/config.yaml": "" })).left).toHaveProperty("Profile work");
  });
});

test("the persona comes over", async () => {
  expect((await take({ "SOUL.md": "Be dry." })).read("workspace/SOUL.md")).toBe("Be dry.\n");
});

test("memory's entries become a list, and its limit is kept", async () => {
  const { config, read } = await take({
    "config.yaml": "memory: { user_char_limit: 3000 }",
    "memories/MEMORY.md": "Keeps bees.\nTwo hives.\n§\nHates calls.",
  });
  expect(read("workspace/MEMORY.md")).toBe("- Keeps bees.\n  Two hives.\n- Hates calls.\n");
  expect(config.memory.user_char_limit).toBe(3000);
});

test("a skill comes over unless it is stock, off or in quarantine", async () => {
  const hashOf = (text) => createHash("md5").update(`SKILL.md${text}`).digest("hex");
  const { skills, left } = await take({
    "config.yaml": "skills: { disabled: [off-one] }",
    "skills/.bundled_manifest": `stock:${hashOf(skill("stock"))}\nedited:${hashOf(skill("edited"))}`,
    "skills/fun/stock/SKILL.md": skill("stock"),
    "skills/fun/edited/SKILL.md": skill("edited", "My way."),
    "skills/off-one/SKILL.md": skill("off-one"),
    "skills/fun/public/SKILL.md": skill("public"),
    "skills/.hub/lock.json": { installed: { public: { install_path: "fun/public" } } },
    "skills/.hub/quarantine/bad/SKILL.md": skill("bad"),
  });
  expect(skills.list("private").filter(({ source }) => source !== "bundled")).toMatchObject([
    { name: "edited", source: "workspace" },
    { name: "public", source: "installed" },
  ]);
  expect(left).toHaveProperty("1 stock skill");
  expect(left).toHaveProperty("Skill off-one");
});

describe("jobs", () => {
  async function takeJob(given, files = {}) {
    const jobs = [{ name: "bins", prompt: "Report", schedule: { kind: "cron", expr: "0 19 * * 2" }, ...given }];
    const taken = await take({ "config.yaml": "timezone: Asia/Tokyo", "cron/jobs.json": { jobs }, ...files });
    return { ...taken, job: taken.job("bins") };
  }

  test("one keeps its zone and its skills", async () => {
    const { job } = await takeJob({ skills: ["days"] }, { "skills/days/SKILL.md": skill("days") });
    expect(job).toMatchObject({ paused: null, spec: { timezone: "Asia/Tokyo", skills: ["days"] } });
  });

  test.each([
    ["Run python3 /home/gone/.hermes/scripts/disk.py.", "Run python3 ./scripts/disk.py."],
    ['Read "$HOME/.hermes/workspace/my notes.txt"', 'Read "./my notes.txt"'],
    ["cd ~/.hermes/scripts && make", "cd ./scripts && make"],
    ["Run /opt/gone/backup.sh", "Run /opt/gone/backup.sh"],
  ])("one that says %j is paused with the reason", async (prompt, expected) => {
    const { job, details } = await takeJob({ prompt }, { "scripts/disk.py": "", "workspace/my notes.txt": "" });
    expect(job).toMatchObject({ paused: expect.any(String), spec: { prompt: expected } });
    expect(details["Job bins"]).toMatch(/paused\. It names .*commands see only/);
  });

  test("one whose skill names a path in the old home is paused", async () => {
    const files = { "skills/days/SKILL.md": skill("days", "Run `~/.hermes/skills/days/count.sh`") };
    const { details, left } = await takeJob({ skills: ["days"] }, files);
    expect(details["Job bins"]).toContain("paused. It names ~/.hermes/skills/days/count.sh");
    expect(left["Paths in the skill days"]).toContain("write {baseDir} for the skill's own");
  });

  test("what only looks like a path holds up no job", async () => {
    const prompt =
      "Read https://example.com/home/a/.b and/or GET /api/v1/scripts with /usr/bin/curl, 24/7. Say /status";
    expect((await takeJob({ prompt }, { "scripts/disk.py": "" })).job).toMatchObject({
      paused: null,
      spec: { prompt },
    });
  });

  test.each([
    ["telegram:42", "", /next/],
    ["telegram:-5", "", /paused.*It uses days, which only owners/],
    ["telegram:42", "approvals: { deny: [rm *] }", /paused.*cannot ask/],
  ])("one that uses a private skill and reports to %s, under %j, is %s", async (deliver, yaml, expected) => {
    const { job, details } = await takeJob(
      { deliver, skills: ["days"] },
      {
        "config.yaml": yaml,
        "skills/days/SKILL.md": skill("days"),
        ".env": "TELEGRAM_BOT_TOKEN=77:bot-secret\nTELEGRAM_ALLOWED_USERS=42",
      },
    );
    expect([job.spec.deliver, details["Job bins"]]).toEqual([[deliver], expect.stringMatching(expected)]);
  });

  test("one reports to where it was made, and to the home channel", async () => {
    const { job } = await takeJob(
      { deliver: "origin,telegram", origin: { platform: "telegram", chat_id: "-5", thread_id: "7" } },
      { ".env": "TELEGRAM_BOT_TOKEN=77:bot-secret\nTELEGRAM_ALLOWED_USERS=42\nTELEGRAM_HOME_CHANNEL=42" },
    );
    expect(job).toMatchObject({ paused: null, spec: { deliver: ["telegram:-5:7", "telegram:42"] } });
  });

  test("a local one reports to the terminal", async () => {
    expect((await takeJob({ deliver: "local" })).job.spec.deliver).toEqual(["terminal:local"]);
  });

  test("a sixth field of cron is the seconds", async () => {
    const { job } = await takeJob({ schedule: { kind: "cron", expr: "30 8 * * * 15" } });
    expect(new Date(job.nextRunMs).toISOString()).toContain("T23:30:15");
  });

  test("an interval keeps its next run", async () => {
    const nextRunMs = Date.now() + 1_234_000;
    const { job } = await takeJob({
      schedule: { kind: "interval", minutes: 360 },
      next_run_at: new Date(nextRunMs).toISOString(),
    });
    expect(job).toMatchObject({ nextRunMs, spec: { schedule: "every 6h" } });
  });

  test("a one-off keeps its time", async () => {
    const { job } = await takeJob({
      schedule: { kind: "once", run_at: "2090-03-01T08:00:00.5+01:00" },
      repeat: { times: 1 },
    });
    expect(job).toMatchObject({ nextRunMs: Date.UTC(2090, 2, 1, 7), paused: null });
  });

  test("one that was to run a few times is paused", async () => {
    expect((await takeJob({ repeat: { times: 3, completed: 1 } })).job.paused).toContain("on request");
  });

  test("a script without a model brings its file, and no prompt", async () => {
    const { job, read } = await takeJob({ script: "disk.sh", no_agent: true }, { "scripts/disk.sh": "df" });
    expect([job.spec.script, job.spec.prompt]).toEqual(["bash scripts/disk.sh", undefined]);
    expect(read("workspace/files/scripts/disk.sh")).toBe("df");
  });

  test("a completed one stays behind", async () => {
    const { job, left } = await takeJob({ state: "completed" });
    expect(job).toBeUndefined();
    expect(left).toHaveProperty("Job bins");
  });
});

test("an OpenClaw home is not taken for one, though both have cron/jobs.json", async () => {
  const root = writeTree({ "openclaw.json": {}, "cron/jobs.json": {} });
  await expect(openLimpet().take("hermes", root)).rejects.toThrow("There is no Hermes Agent home");
});

const URL = "http://127.0.0.1:1/v1";
test.each([
  [
    "model: openrouter/deepseek/deepseek-v3.2",
    "OPENROUTER_API_KEY=k",
    { provider: "openrouter", default: "deepseek/deepseek-v3.2" },
  ],
  [
    "model: {provider: auto, default: anthropic/big, base_url: 'https://openrouter.ai/api/v1'}",
    "OPENROUTER_API_KEY=k",
    { provider: "openrouter", default: "anthropic/big" },
  ],
  [
    "model: {provider: anthropic, default: anthropic/claude-4.6, base_url: 'https://openrouter.ai/api/v1'}",
    "ANTHROPIC_API_KEY=k",
    { provider: "anthropic", default: "claude-4-6" },
  ],
  ...["anthropic", "anthropic/v1/"].map((path) => [
    `model: {provider: custom, default: m, base_url: "http://127.0.0.1:1/${path}", api_key: k}`,
    "",
    { provider: "custom", default: "m", base_url: "http://127.0.0.1:1/anthropic/v1", api: "anthropic" },
  ]),
  [
    "model: {provider: kimi-coding, default: m, base_url: 'https://api.kimi.com/coding'}\nagent: {reasoning_effort: off}",
    "KIMI_API_KEY=k",
    {
      provider: "moonshot",
      default: "m",
      base_url: "https://api.kimi.com/coding/v1",
      api: "anthropic",
      reasoning_effort: "none",
    },
  ],
  ["model: gemini-pro", "GOOGLE_API_KEY=k", { provider: "gemini", default: "gemini-pro" }],
  [
    "model: {provider: custom, default: a/b}",
    `OPENAI_API_KEY=k\nOPENAI_BASE_URL=${URL}`,
    { provider: "custom", default: "a/b", base_url: URL },
  ],
  [
    `model: {provider: "custom:shed", default: s}\ncustom_providers: [{name: Shed, base_url: "${URL}", key_env: S, api_mode: codex_responses}]`,
    "S=k",
    { provider: "custom", default: "s", base_url: URL, api: "responses" },
  ],
  [
    "model: {provider: nous, default: h}\nfallback_model: {provider: alibaba, model: q}",
    "DASHSCOPE_API_KEY=k",
    { provider: "qwen", default: "q" },
  ],
])("the model of %j", async (yaml, env, expected) => {
  const { config } = await take({ "config.yaml": yaml, ".env": env });
  expect(config.model).toEqual({ ...expected, api_key: "k" });
});

test("each server keeps its own key, and logins stay behind", async () => {
  const { config, left, read } = await take({
    "config.yaml": `model: { provider: custom, default: a, base_url: "${URL}", api_key: key-a }
fallback_providers:
  - { provider: custom, model: b, base_url: "${URL}/b", api_key: key-b }
  - { provider: deepseek, model: c }
  - { provider: anthropic, model: d }`,
    ".env": "ANTHROPIC_API_KEY=sk-ant-oat01-made-up",
    "auth.json": {
      providers: { nous: { refresh_token: "r" } },
      credential_pool: { deepseek: [{ source: "manual", auth_type: "api_key", access_token: "key-c" }] },
    },
  });
  expect([config.model, ...config.fallback_models].map(({ api_key }) => api_key)).toEqual([
    "key-a",
    "key-b",
    "key-c",
    undefined,
  ]);
  expect(Object.keys(left)).toEqual(expect.arrayContaining(["Login nous", "Login anthropic"]));
  expect(read(".env")).not.toContain("sk-ant-oat");
});

test("conversations are found by those who had them, once each, without what was taken back", async () => {
  const root = writeTree({
    "config.yaml": "",
    ".env": "TELEGRAM_BOT_TOKEN=77:made-up\nTELEGRAM_ALLOWED_USERS=42",
    "sessions/sessions.json": { k: { session_id: "old", origin: { chat_id: "-6", chat_type: "group" } } },
  });
  const row = (session_id, content, more) => ({
    session_id,
    role: "user",
    content,
    timestamp: 1_777_622_400.5,
    active: 1,
    ...more,
  });
  const messages = [
    row("dm", "lighthouse", { active: 0, compacted: 1 }),
    row("dm", "lighthouse"),
    row("dm", "regret", { active: 0, compacted: 0 }),
    row("dm", '\0json:[{"type":"text","text":"puffin photo"},{"type":"image_url"}]'),
    row("dm", null, { role: "assistant", tool_calls: [{ id: "c", function: { name: "terminal", arguments: "{}" } }] }),
    row("dm", "drizzle", { role: "tool", tool_call_id: "c" }),
    ...[row("group", "picnic"), row("old", "raffle"), row("stranger", "marzipan"), row("run", "chore")],
  ];
  writeTables(join(root, "state.db"), {
    sessions: [
      { id: "dm", source: "telegram", user_id: "42", chat_id: "42", chat_type: "dm", title: "Coast", started_at: 1 },
      { id: "group", source: "telegram", user_id: "42", chat_id: "-5", chat_type: "group" },
      { id: "old", source: "telegram", user_id: "42" },
      { id: "stranger", source: "telegram", user_id: "43" },
      { id: "run", source: "cron" },
    ],
    messages: messages.map((message, id) => ({ id, ...message })),
  });
  const { take: run, find, history } = openLimpet();
  await run("hermes", root);

  const [session, ...others] = history.list({ audience: "private" });
  expect([session, others]).toMatchObject([{ title: "Coast", outside: false, startedMs: 1_777_622_400_500 }, []]);
  expect([...history.entries(session.id)]).toMatchObject([
    { said: "lighthouse" },
    { said: "puffin photo" },
    { calls: [{ name: "terminal" }] },
    { name: "terminal", text: "drizzle" },
  ]);
  expect(await find("puffin")).toHaveLength(1);
  expect(await find("picnic raffle marzipan chore")).toEqual([]);
  expect(await find("picnic", "group:telegram:-5")).toHaveLength(1);
  expect(await find("raffle", "group:telegram:-6")).toHaveLength(1);
  expect(await find("marzipan", "guest:telegram:43")).toHaveLength(1);
});

test.each([
  [{ started_at: 1_777_622_400.5 }, "2026-05-01"],
  [{}, "2026-03-01"],
])("a message without a time, in a session with %j, is dated %s", async (session, day) => {
  const root = writeTree({ "config.yaml": "" });
  writeTables(join(root, "state.db"), {
    sessions: [{ id: "a", source: "cli", ...session }],
    messages: [{ id: 1, session_id: "a", role: "user", content: "newt" }],
  });
  utimesSync(join(root, "state.db"), new Date(), new Date("2026-03-01"));
  const { take, find } = openLimpet();
  await take("hermes", root);
  expect(new Date((await find("newt"))[0].atMs).toISOString()).toContain(day);
});

test("jobs that are keyed by id, with the schedules that croniter reads, come over", async () => {
  const jobs = { k1: { prompt: "Report", schedule: { expr: "0 22-2 15 * */3" } }, k2: { prompt: "Report" } };
  const { job, left } = await take({ "cron/jobs.json": { jobs } });
  expect(job("k1").spec.schedule).toBe("0 22-2 15 * 0-6/3");
  expect(left).toEqual({ "Job k2": "It has no schedule that can be read." });
});
