import { createHash } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLimpet, skill, writeTables, writeTree } from "./support.ts";

async function take(files) {
  const limpet = openLimpet({});
  const result = await limpet.take("hermes", writeTree({ "config.yaml": "", ...files }));
  return { ...limpet, ...result, config: limpet.settings.config };
}

test("settings, memory, skills and jobs come over", async () => {
  const cron = (expr, more) => ({ prompt: "Report", schedule: { kind: "cron", expr }, ...more });
  const nextMs = Date.now() + 1_234_000;
  const hashOf = (text) => createHash("md5").update(`SKILL.md${text}`).digest("hex");
  const { config, read, job, left, skills } = await take({
    "config.yaml": `timezone: Asia/Tokyo
memory: { user_char_limit: 3000 }
command_allowlist: ["git fetch *", "docker ps", "recursive delete", "npm*", "git force push (rewrites remote history)"]
approvals: { mode: off, deny: ["rm *"] }
skills: { disabled: [off-one] }
platforms:
  discord: { extra: { allow_from: [123456789012345678901] } }
  slack: { enabled: off }
mcp_servers:
  home: { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer \${env:HA}" }, timeout: 90, tools: { include: [] } }`,
    ".env": `export TELEGRAM_BOT_TOKEN="77:bot-secret"\r\nTELEGRAM_ALLOWED_USERS=42, 43\r\nTELEGRAM_HOME_CHANNEL=42
DISCORD_BOT_TOKEN=discord-secret\nDISCORD_ALLOW_ALL_USERS=true\nSLACK_BOT_TOKEN=a\nSLACK_APP_TOKEN=b\nHA=ha-secret\nTAVILY_API_KEY=tavily-secret`,
    "platforms/pairing/telegram-approved.json": { 44: { user_name: "Ada" } },
    "SOUL.md": "Be dry.",
    "memories/MEMORY.md": "Keeps bees.\nTwo hives.\n§\nHates calls.",
    "skills/.bundled_manifest": `stock:${hashOf(skill("stock"))}\nedited:${hashOf(skill("edited"))}`,
    "skills/fun/stock/SKILL.md": skill("stock"),
    "skills/fun/edited/SKILL.md": skill("edited", "My way."),
    "skills/off-one/SKILL.md": skill("off-one"),
    "skills/.hub/quarantine/bad/SKILL.md": skill("bad"),
    "scripts/disk.sh": "df",
    "profiles/work/config.yaml": "",
    "cron/jobs.json": {
      jobs: [
        cron("0 19 * * 2", {
          name: "bins",
          deliver: "origin,telegram",
          origin: { platform: "telegram", chat_id: "-5", thread_id: "7" },
          skills: ["edited"],
        }),
        cron("30 8 * * * 15", { name: "seconds", deliver: "local" }),
        cron("0 8 * * *", { name: "thrice", repeat: { times: 3, completed: 1 } }),
        cron("0 8 * * *", { name: "disk", script: "disk.sh", no_agent: true }),
        cron("0 8 * * *", { name: "done", state: "completed" }),
        {
          name: "tides",
          prompt: "Tides",
          schedule: { kind: "interval", minutes: 360 },
          next_run_at: new Date(nextMs).toISOString(),
        },
        {
          name: "once",
          prompt: "Go",
          schedule: { kind: "once", run_at: "2090-03-01T08:00:00.5+01:00" },
          repeat: { times: 1 },
        },
      ],
    },
  });

  expect(config.channels).toMatchObject({
    telegram: { token: "77:bot-secret", owners: ["42", "43"], guests: ["44"] },
    discord: { owners: ["123456789012345678901"] },
    slack: { token: undefined },
  });
  expect(config.terminal).toMatchObject({ allow: ["git fetch", "docker ps $"], approval: "auto" });
  expect(config.mcp_servers.home).toMatchObject({
    headers: { Authorization: "Bearer ha-secret" },
    timeout: "90s",
    tools: { include: [] },
  });
  expect(config.memory.user_char_limit).toBe(3000);
  expect(read("config.yaml")).not.toContain("-secret");
  expect(read(".env")).toContain("TAVILY_API_KEY=tavily-secret");
  expect(read("workspace/SOUL.md")).toBe("Be dry.\n");
  expect(read("workspace/MEMORY.md")).toBe("- Keeps bees.\n  Two hives.\n- Hates calls.\n");
  expect(skills.list("private").filter(({ source }) => source === "installed")).toMatchObject([{ name: "edited" }]);

  expect(job("bins")).toMatchObject({
    paused: null,
    spec: { timezone: "Asia/Tokyo", deliver: ["telegram:-5:7", "telegram:42"], skills: ["edited"] },
  });
  expect(new Date(job("seconds").nextRunMs).toISOString()).toContain("T23:30:15");
  expect(job("seconds").spec.deliver).toEqual(["terminal:local"]);
  expect(job("tides")).toMatchObject({ nextRunMs: nextMs, spec: { schedule: "every 6h" } });
  expect(job("once")).toMatchObject({ nextRunMs: Date.UTC(2090, 2, 1, 7), paused: null });
  expect(job("thrice").paused).toBe("on request");
  expect([job("disk").spec.script, job("disk").spec.prompt, read("workspace/files/scripts/disk.sh")]).toEqual([
    "bash scripts/disk.sh",
    undefined,
    "df",
  ]);
  expect(Object.keys(left)).toEqual(
    expect.arrayContaining([
      ...[
        "Allowed command recursive delete",
        "Allowed command npm*",
        "The ban on rm *",
        "Access for everyone on discord",
      ],
      ...["Channel slack", "1 stock skill", "Skill off-one", "Profile work", "Job done"],
    ]),
  );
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
