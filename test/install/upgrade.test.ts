import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { backlogOf, shown, untilIdle } from "../faults/support.ts";
import { call, lastText, limpet, PROGRAM, startLimpet, waitForMessage } from "../support/limpet.ts";
import { MODEL_KEY, PNG, picturesIn } from "../support/model.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { scratch } from "../support/system.ts";

const RELEASE = "e9e76ce";
const SECRET = "hive-token-0123456789";
const USER = "# Family\n\n- Mother is Ida (pinned)\n- Sister lives in Porto\n\n# Work\n\n- Keeps bees\n";
const HOOK = `import { appendFileSync } from "node:fs";
export const after_tool_call = ({ tool }) => appendFileSync(new URL("../tools.txt", import.meta.url), tool + "\\n");
export const before_tool_call = (event) => (event.arguments.command === "git push" ? { block: "Ask me to push." } : undefined);`;

async function buildRelease() {
  const [cwd, exec] = [scratch(), promisify(execFile)];
  await exec("git", ["clone", "--no-checkout", ".", cwd]);
  await exec("git", ["checkout", RELEASE], { cwd });
  await exec("npm", ["ci", "--ignore-scripts"], { cwd });
  // Compiling it again could take minutes.
  cpSync("node_modules/better-sqlite3", join(cwd, "node_modules/better-sqlite3"), {
    recursive: true,
    dereference: true,
  });
  await exec("npm", ["run", "build"], { cwd });
  return cwd;
}

/** Someone who uses one home, through whichever build is their `program`. */
async function startUser(program) {
  const telegram = await startTelegram();
  const config = {
    model: { api_key: "${MODEL_API_KEY}", price: { input: 1, output: 2 } },
    terminal: { network: true, env: ["HIVE_TOKEN"] },
    memory: { memory_char_limit: 300 },
    // The release does not know this setting.
    web: { search: undefined },
  };
  const env = { HIVE_TOKEN: SECRET, MODEL_API_KEY: MODEL_KEY };
  const bot = await startLimpet({ platforms: [telegram], config, env, start: false });
  const steps = [];
  bot.model.respondWith((request) => {
    if (!request.tools || /Nobody will see|background review/.test(lastText(request))) return "Nothing to save.";
    return request.messages.at(-1).role === "tool" ? `Result: ${lastText(request)}` : (steps.shift() ?? "Noted.");
  });
  const user = {
    program,
    bot,
    telegram,
    steps,
    guest: { from: telegram.guest, chat: telegram.guest.id },
    group: { chat: telegram.group, mention: true },
    read: (path) => readFileSync(join(bot.home.root, path), "utf8"),
    write(path, text) {
      mkdirSync(dirname(join(bot.home.root, path)), { recursive: true });
      writeFileSync(join(bot.home.root, path), text);
    },
    async run(...args) {
      const { status, stdout, stderr } = await limpet(bot.home, args, { program: user.program });
      expect(status, `${args.join(" ")}: ${stdout}${stderr}`).toBe(0);
      return stdout;
    },
    json: async (...args) => JSON.parse(await user.run(...args, "--json")),
    /** Resolves to all that the chat is sent in answer. */
    async say(text, where = {}) {
      const from = telegram.messages.length;
      const { chat } = await bot.ask(telegram, { text, ...where });
      await untilIdle(bot);
      return shown({ messages: telegram.messages.slice(from) }, chat).join("\n");
    },
    use(name, args, where = {}) {
      steps.push(/^(mcp_|skill_manage)/.test(name) ? call("tool_call", { name, arguments: args }) : call(name, args));
      return user.say(`Use ${name}`, where);
    },
  };
  return user;
}

const skill = (name) => ({
  action: "create",
  name,
  content: `---\nname: ${name}\ndescription: How to ${name}.\n---\n\nFirst ${name}, then rest.\n`,
});
const attached = (name, text) => ({ files: [{ name, mime: "text/plain", data: Buffer.from(text) }] });

const ENDED = ["bins ok", "prompt ok", "script ok", "broken failed", "watch ok", "watch unchanged"];
const statusesOf = async (json) =>
  (await json("cron", "history", "--limit", "200")).map(({ job, status }) => `${job} ${status}`);

/** Resolves to the dashboard's token, once the gateway has stopped. */
async function fill({ bot, telegram, program, steps, guest, group, run, json, say, use, read, write }) {
  write("hooks/guard.mjs", HOOK);
  write("workspace/USER.md", USER);
  await run(
    "mcp",
    "add",
    "peer",
    "--trusted",
    "--env",
    "TOOLS=weigh",
    "--",
    process.execPath,
    resolve("test/mcp/peer.mjs"),
  );
  await run("profile", "create", "work", "--copy-model");
  await run("--profile", "work", "memory", "add", "The office is in Leeds");
  await run("--profile", "work", "chat", "-q", "The auditor is Brandt");
  await bot.start({ program });

  await say("Okafor mends the boiler, 北京的朋友 says");
  await say("/new");
  for (const fact of ["quince", "medlar", "damson", "sloe"])
    await use("memory", { action: "add", content: `The ${fact} ${"grows by the wall and ".repeat(3)}fruits late` });
  await use("memory", { action: "add", target: "user", content: "Allergic to wasps", pin: true });
  write("workspace/USER.md", read("workspace/USER.md").replace("- Sister lives in Porto\n", ""));
  await use("skill_manage", skill("spin-honey"));
  await use("skill_view", { name: "spin-honey" });
  await say("/rate 5");
  await say("/skills lock spin-honey");
  await use("skill_manage", { action: "patch", name: "spin-honey", old_text: "then rest", new_text: "then strain" });
  await use("cronjob", { action: "create", name: "bins", schedule: "0 19 1 1 *", reminder: "Put the bins out" });
  await use("cronjob", { action: "update", name: "bins", reminder: "Put the glass out" });
  await use("mcp_peer_weigh", {});
  await use("terminal", { command: "echo 12 jars > harvest.txt" });
  await say("My hive", { files: [{ name: "hive.png", mime: "image/png", data: PNG }] });
  await say("Keep this", attached("deed.txt", "Plot 44"));
  await use("skill_manage", skill("file-deeds"));

  await say("I grow rhubarb", { ...guest, ...attached("list.txt", "Seed potatoes") });
  await use("memory", { action: "add", content: "Likes ginger" }, guest);
  await use("cronjob", { action: "create", name: "tea", schedule: "in 48h", reminder: "Tea time" }, guest);
  await say("Our rota", { ...group, ...attached("rota.txt", "Monday: Priya") });
  await use("memory", { action: "add", content: "The club meets on Fridays" }, group);

  const create = (name, ...args) => run("cron", "create", "0 9 1 1 *", ...args, "--name", name);
  await create("prompt", "Plan the week", "--skill", "spin-honey");
  await create("desk", "Stretch", "--reminder", "--deliver", "terminal:me");
  await create("script", "--script", "cat harvest.txt");
  await create("broken", "--script", "exit 3");
  for (const name of ["bins", "prompt", "script", "broken"]) await say(`/cron run ${name}`);
  await run("cron", "create", "every 3s", "Say what changed", "--script", "cat harvest.txt", "--name", "watch");
  await expect.poll(() => statusesOf(json), { interval: 1000 }).toEqual(expect.arrayContaining(ENDED));
  await say("/cron pause broken");
  const address = (await run("dashboard", "--no-open")).trim();

  // The new build, tried too early.
  expect((await limpet(bot.home, ["status"])).stderr).toContain("An older Limpet is still running");

  // It stops with one answer that cannot be sent, and one that the model has not given.
  telegram.failSends(1000, { chat: guest.chat });
  steps.push("The late answer");
  await telegram.say({ text: "Are you there?", ...guest });
  await expect.poll(() => steps.length === 0 && backlogOf(bot)).toEqual({ unanswered: 0, unsent: 1 });
  steps.push({ hang: true });
  await telegram.say({ text: "When do swarms come?" });
  await expect.poll(() => steps).toEqual([]);
  await bot.stop();
  expect(backlogOf(bot).unanswered).toBe(1);
  telegram.failSends(0);
  await run("cron", "create", "in 2s", "Feed the bees", "--reminder");
  return address.split("#token=")[1];
}

async function listsOf({ json }) {
  const { name, learned, locked, uses, rating } = (await json("skills", "list"))[0];
  return {
    sessions: await json("sessions", "list"),
    journey: await json("journey"),
    memory: await json("memory"),
    skill: { name, learned, locked, uses, rating },
    jobs: await json("cron", "list"),
    runs: await json("cron", "history"),
    usage: await json("usage"),
  };
}

async function checkChats({ bot, telegram, steps, guest, group, say, use, read }) {
  const from = telegram.messages.length;
  steps.push("In May");
  await bot.start();
  await waitForMessage(telegram, "The late answer", { from, chat: guest.chat });
  for (const text of ["In May", "Feed the bees"])
    await waitForMessage(telegram, text, { from, chat: telegram.owner.id });
  await untilIdle(bot);
  expect(shown(telegram).slice(from)).toHaveLength(3);
  const resumed = bot.model.requests.findLast((request) => lastText(request).includes("swarms"));
  expect(JSON.stringify(resumed)).toContain("Plot 44");
  expect(picturesIn(resumed)).toEqual([PNG]);

  expect(await use("session_search", { query: "北京" })).toContain("Okafor mends");
  expect(await use("session_search", { query: "quince" })).toContain("archive: The quince");
  expect(await use("session_search", { query: "rhubarb" }, guest)).toContain("I grow rhubarb");
  expect(await use("session_search", { query: "okafor" }, guest)).toContain("Nothing found");
  expect(await say("/memory", guest)).toContain("Likes ginger");
  expect(await say("/memory", group)).toContain("meets on Fridays");

  const sh = (command, where = {}) => use("terminal", { command }, where);
  expect(await sh("cat harvest.txt inbox/*deed.txt")).toContain("12 jars\nPlot 44");
  expect(await sh("cat groups/inbox/*rota.txt", group)).toContain("Monday: Priya");
  expect(await sh("printf %s $HIVE_TOKEN | wc -c")).toBe(`Result: ${SECRET.length}`);
  expect(await sh(`curl -sS ${bot.model.url}/models`)).toContain("Incorrect API key");
  expect(await sh("git push")).toContain("Ask me to push");
  expect(await use("mcp_peer_weigh", {})).toBe("Result: weigh");
  expect(read("tools.txt").match(/mcp_peer_weigh/g)).toHaveLength(2);
}

async function checkJobs({ run, json, say }, { runs }) {
  expect(await say("/cron")).toContain("paused (on request)");
  expect(await say("/cron history broken")).toContain("Its script ended with status 3");
  for (const [name, report] of Object.entries({ bins: "glass", prompt: "Noted", script: "12 jars" }))
    expect(await run("cron", "run", name)).toContain(report);
  // It still knows the output that it has reported.
  await expect
    .poll(async () => (await json("cron", "history", "watch"))[0].id, { interval: 1000 })
    .toBeGreaterThan(runs[0].id);
  expect((await statusesOf(json)).filter((each) => /^watch (ok|failed)/.test(each))).toEqual(["watch ok"]);
}

async function checkDashboard({ run, read }, token, { sessions, journey }) {
  const [url] = (await run("dashboard", "--no-open")).split("#");
  async function api(name, input = {}) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url}api/${name}`, { method: "POST", body: JSON.stringify(input), headers });
    expect(response.status, `${name}: ${await response.clone().text()}`).toBe(200);
    return response.json();
  }
  expect(await api("overview")).toMatchObject({ pendingChanges: 2, undelivered: [] });
  for (const { id: session } of sessions) {
    const { id } = (await api("transcript", { session })).items.find(({ type }) => type === "assistant");
    expect((await api("step", { session, id })).parts).not.toEqual([]);
  }
  for (const { id, status } of journey) if (status === "pending") await api("decide", { id, verb: "approve" });
  expect(read("workspace/skills/spin-honey/SKILL.md")).toContain("then strain");
  for (const { id } of journey) await api("decide", { id, verb: "undo" });
  expect([read("workspace/USER.md"), read("workspace/MEMORY.md").trim()]).toEqual([USER, ""]);
  expect(JSON.stringify([await api("skills"), await api("jobs")])).not.toMatch(/How to spin-honey|file-deeds|"bins"/);
}

// It installs and builds the release, so `npm run test:upgrade` runs it. LIMPET_RELEASE may name a clone that is built.
test.runIf(import.meta.env.MODE === "upgrade")(
  "a home that the release has filled is whole after the changelog's steps",
  async () => {
    const user = await startUser(join(process.env.LIMPET_RELEASE ?? (await buildRelease()), "dist/limpet.js"));
    const { bot, telegram, run } = user;
    const token = await fill(user);
    const before = await listsOf(user);
    expect(before.skill).toEqual({ name: "spin-honey", learned: true, locked: true, uses: 1, rating: 5 });

    user.program = PROGRAM;
    await run("config", "check");
    await run("config", "set", "web.search", "off");
    await run("config", "set", "mcp_servers.peer.approval", "never");
    before.jobs.find(({ name }) => name === "desk").deliver = "terminal:local";
    expect(await listsOf(user)).toMatchObject(before);

    await checkChats(user);
    await checkJobs(user, before);
    await checkDashboard(user, token, before);
    expect(await run("--profile", "work", "memory")).toContain("The office is in Leeds");
    expect(await run("--profile", "work", "sessions", "search", "auditor")).toContain("Brandt");
    await run("doctor");
    expect(bot.gateway.stderr).not.toMatch(/Z (warn|error)/);
    expect([...bot.model.refused, ...telegram.refused]).toEqual([]);
  },
  900_000,
);
