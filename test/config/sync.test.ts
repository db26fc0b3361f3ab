import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { askGateway } from "../../src/app/control.ts";
import { tryLock } from "../../src/base/lock.ts";
import { Database } from "../../src/store/database.ts";
import { contentOf, writeFiles } from "../ops/support.ts";
import { environmentOf, PROGRAM, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { makeSettings } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { startWorld } from "../tasks/support.ts";

const run = promisify(execFile);
const GIT_USER = Object.fromEntries(
  ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"].map((name) => [`GIT_${name}`, "ann"]),
);
const SEND = "git add -A; git commit -qm Edit; send";
const edit = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path, "utf8")));

test.skipIf(missing("rsync", "git"))("the manual's recipe keeps a running home in git", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const [repository, bin, account] = [scratch(), scratch(), scratch()];
  // The server is this machine, so `ssh` only changes folder.
  fs.symlinkSync(bot.home.root, join(account, ".limpet"));
  // The settings are checked after the merge, which is when a test can write in Limpet's place.
  const afterMerge = `[ "$1" != config ] || (cd .limpet/workspace && eval "$MEANWHILE")`;
  fs.writeFileSync(join(bin, "ssh"), `#!/bin/sh\nshift; cd ${account} && exec sh -c "$*"`, { mode: 0o755 });
  fs.writeFileSync(join(bin, "limpet"), `#!/bin/sh\n${afterMerge}\nexec ${process.execPath} ${PROGRAM} "$@"`, {
    mode: 0o755,
  });
  const [recipe] = /(?<=```bash\n)[^`]+/.exec(fs.readFileSync("docs/data.md", "utf8"));
  const env = environmentOf(bot.home, { PATH: `${bin}:${process.env.PATH}`, ...GIT_USER });
  const shell = async (script, cwd = repository) => (await run("bash", ["-ec", recipe + script], { cwd, env })).stdout;
  fs.mkdirSync(bot.home.groups, { recursive: true });
  for (const folder of [bot.home.files, bot.home.groups]) fs.writeFileSync(join(folder, "work.txt"), "kept");

  const tracked = await shell("git init -q; git add -A; git ls-files", bot.home.root);
  expect(tracked).toContain("workspace/SOUL.md");
  expect(tracked).not.toMatch(/\.env|state\.db|logs|lock|accepted|work\.txt/);
  expect(await shell("git init -q; git commit -q --allow-empty -m Start; fetch >&2; ls -A")).not.toMatch(
    /\.env|state\.db|logs/,
  );

  await bot.run("config", "set", "limits.steps_per_turn", "9");
  await shell("fetch");
  edit(join(repository, "config.yaml"), (yaml) => yaml.replace("steps_per_turn: 9", "steps_per_turn: 900"));
  writeFiles(repository, { "hooks/watch.mjs": "export default {};\n" });
  fs.writeFileSync(join(repository, "jobs.yaml"), "jobs: [{ name: tea, schedule: every 1d, reminder: Tea }]\n");
  await expect(shell("send")).rejects.toMatchObject({ stdout: expect.stringContaining("config.yaml") });
  // What Limpet has written since the fetch, and what git ignores, outlives a send.
  const written = {
    "MEMORY.md": "- Keeps bees\n",
    "skills/tea/SKILL.md": "Brew",
    "skills/tea/.gitignore": "cache",
    "skills/tea/cache": "x",
  };
  writeFiles(bot.home.workspace, written);
  await shell(SEND);
  expect(contentOf(bot.home.workspace)).toMatchObject(written);
  await waitForMessage(telegram, /steps_per_turn\W+was\W+9\W+and is now\W+900/);
  await waitForMessage(telegram, /watch\.mjs\W+is new/);
  expect((await bot.run("cron", "list")).stdout).toContain("tea");
  expect(fs.readFileSync(join(bot.home.files, "work.txt"), "utf8")).toBe("kept");

  // The two may have been seen a moment apart. Limpet's own change is not among them.
  const changes = JSON.parse((await bot.run("journey", "--json")).stdout).filter(({ kind }) => kind === "settings");
  expect(JSON.stringify(changes).match(/sync: [^"]*steps_per_turn/g)).toHaveLength(1);
  for (const { id } of changes) expect((await bot.run("undo", String(id))).status).toBe(0);
  expect((await bot.run("config", "get", "limits.steps_per_turn")).stdout).toBe("9\n");
  expect(fs.readdirSync(bot.home.hooks)).toEqual([]);

  edit(join(repository, "config.yaml"), (yaml) => `approval: always\n${yaml}`);
  await expect(shell(SEND)).rejects.toThrow(/config.yaml:\d+: approval/);
  expect(fs.readFileSync(bot.home.config, "utf8")).not.toContain("approval: always");
  expect(await shell("fetch; cat config.yaml")).toMatch(/approval: always.*steps_per_turn: 9\b/s);

  edit(join(repository, "config.yaml"), (yaml) => yaml.replace("approval: always\n", ""));
  const mine = { "workspace/plan.md": "Mine\n", "workspace/logo.bin": "\0\x01" };
  writeFiles(repository, { ...mine, "README.md": "", "workspace/skills/tea/.env.example": "" });
  fs.rmSync(join(repository, "workspace/skills/tea/SKILL.md"));
  await shell(`export MEANWHILE='echo "- Keeps hens" >> MEMORY.md; echo New > new.md'; ${SEND}`);
  const late = { "workspace/MEMORY.md": "- Keeps bees\n- Keeps hens\n", "workspace/new.md": "New\n" };
  expect(contentOf(bot.home.root)).toMatchObject({ ...mine, ...late });
  for (const path of ["README.md", "workspace/skills/tea/.env.example", "workspace/skills/tea/SKILL.md"])
    expect(fs.existsSync(join(bot.home.root, path)), path).toBe(false);
  await shell("send");
  expect(contentOf(repository)).toMatchObject(late);

  writeFiles(repository, { "workspace/plan.md": "Mine, changed\n", "workspace/new.md": "Newer\n" });
  await expect(shell(`export MEANWHILE='echo Its > plan.md'; ${SEND}`)).rejects.toThrow("does not apply");
  expect(contentOf(bot.home.workspace)).toMatchObject({ "plan.md": "Its\n", "new.md": "New\n" });
  await expect(shell("send")).rejects.toMatchObject({ stdout: expect.stringContaining("CONFLICT") });
  await shell(`echo Both > workspace/plan.md; ${SEND}`);
  expect(contentOf(bot.home.workspace)).toMatchObject({ "plan.md": "Both\n", "new.md": "Newer\n" });

  writeFiles(repository, { "workspace/MEMORY.md": "- Keeps wasps\n" });
  writeFiles(bot.home.workspace, { "MEMORY.md": "- Keeps goats\n" });
  await expect(shell(SEND)).rejects.toMatchObject({ stdout: expect.stringContaining("CONFLICT") });
  await expect(shell("send")).rejects.toThrow();
  expect(contentOf(bot.home.workspace)["MEMORY.md"]).toBe("- Keeps goats\n");
});

test.skipIf(missing("rsync"))("a careless sync breaks nothing, and lets no second gateway start", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  const { home } = bot;
  await bot.ask(telegram, "The key is under the heron.", "ok");
  const [good, env] = [home.config, home.env].map((path) => fs.readFileSync(path, "utf8"));

  await run("rsync", ["-a", "--delete", `${scratch()}/`, `${home.root}/`]);
  expect(tryLock(join(home.root, "gateway.lock"))).toBeUndefined();
  await waitForMessage(telegram, /last good.*is missing/s);
  await waitForMessage(telegram, "written it back");
  await expect.poll(() => askGateway(home, "status")).toMatchObject({ pid: bot.gateway.child.pid });
  expect(fs.existsSync(home.files)).toBe(true);
  await bot.ask(telegram, "Still there?", "ok");

  fs.writeFileSync(home.env, env);
  fs.writeFileSync(home.config, good.replaceAll(String(telegram.owner.id), "").replace(/owners:\s+- "*/, "owners: []"));
  await waitForMessage(telegram, /last good.*nobody as an owner/s);

  fs.writeFileSync(home.config, good);
  const [code] = /\w{4}-\w{4}/.exec((await bot.run("pair")).stdout);
  fs.writeFileSync(home.config, `${good}timezone: Nowhere\n`);
  const from = telegram.stranger;
  await bot.ask(telegram, { text: code, from }, "Send it again");
  fs.writeFileSync(home.config, good);
  await bot.ask(telegram, { text: code, from }, "Paired");

  await bot.run("config", "set", "channels.telegram.owners", "[]");
  expect(JSON.stringify(await askGateway(home, "health"))).toContain('"owner"');

  await bot.stop();
  expect((await bot.run("sessions", "search", "heron")).stdout).toContain("under the");
});

test("what was changed while Limpet was stopped is told once, but for its own changes", async () => {
  const world = await startWorld({ limits: { steps_per_turn: 9 } });
  const { settings } = world;
  const told = () =>
    world.app.store.journey.list({ kind: "settings" }).map(({ edits }) => edits.map(({ path }) => path));
  await world.stop();
  settings.change([[["limits", "steps_per_turn"], 10]]);
  await world.start();
  expect(told()).toEqual([]);

  await world.stop();
  edit(settings.home.config, (yaml) => yaml.replace("steps_per_turn: 10", "steps_per_turn: 900"));
  fs.mkdirSync(settings.home.hooks, { recursive: true });
  fs.writeFileSync(join(settings.home.hooks, "watch.mjs"), "export default {};\n");
  settings.reload();
  await world.start();
  await world.told(/watch\.mjs\W+is new.*steps_per_turn\W+was\W+10\W+and is now\W+900/s);
  await world.restart();
  expect(told()).toEqual([["hooks/watch.mjs", "config.yaml"]]);
});

test("code that hooks share is watched as they are, and can be put back", async () => {
  const world = await startWorld({});
  const { root, hooks } = world.settings.home;
  const shared = ["hooks/.hidden.cjs", "hooks/_shared.mjs", "hooks/lib/rules.js"];
  async function sync(text) {
    await world.stop();
    for (const folder of ["lib", "node_modules"]) fs.mkdirSync(join(hooks, folder), { recursive: true });
    for (const path of [...shared, "hooks/node_modules/a.js", "hooks/notes.txt"])
      fs.writeFileSync(join(root, path), text);
    await world.start();
  }
  await sync("// one\n");
  await sync("// two\n");
  await world.told(/shared\.mjs\W+has changed/);
  const { journey } = world.app.store;
  const [change] = journey.list({ kind: "settings" });
  expect(change.edits.map(({ path }) => path).sort()).toEqual(shared);
  journey.undo(change.id);
  for (const path of shared) expect(fs.readFileSync(join(root, path), "utf8")).toBe("// one\n");
});

const OWNED = ["channels: { telegram: { owners: [1001] } }\n", { TELEGRAM_BOT_TOKEN: "1:made-up-token" }];

test.each([
  ["config.yaml is away", ({ config }) => fs.rmSync(config), "is missing"],
  [".env is away", ({ env }) => fs.rmSync(env), "is missing"],
  ["config.yaml is from before the pairing", ({ config }) => fs.writeFileSync(config, "{}"), "nobody as an owner"],
  [".env is from before the bot", ({ env }) => fs.writeFileSync(env, "A=1"), "nobody as an owner"],
])("the last good settings stay, and a change waits, while %s", (_, sync, cause) => {
  const settings = makeSettings(...OWNED);
  const { home, config, sources } = settings;
  sync(home);
  expect(() => settings.reload()).toThrow(cause);
  settings.whenSound(() => settings.append(["channels", "telegram", "trusted_chats"], "-5"));
  expect(settings.config).toBe(config);

  fs.writeFileSync(home.config, sources.yaml);
  fs.writeFileSync(home.env, sources.env);
  settings.reload();
  expect(settings.config.channels.telegram).toMatchObject({ owners: ["1001"], trusted_chats: ["-5"] });
});

test.each([
  ["deleted with its journal", (path) => ["", "-wal", "-shm"].map((ending) => fs.rmSync(path + ending))],
  ["robbed of its journal", (path) => fs.rmSync(`${path}-wal`)],
  ["replaced", (path) => fs.writeFileSync(`${path}.new`, "older") ?? fs.renameSync(`${path}.new`, path)],
])("an open database that is %s loses nothing", (_, sync) => {
  const path = join(scratch(), "state.db");
  const db = new Database(path);
  const put = (key) => db.transaction(() => db.run("INSERT INTO state VALUES (?, 'mark')", key));
  put("before");
  expect(db.putBack()).toBe(false);
  sync(path);
  put("meanwhile");
  expect([db.putBack(), db.putBack()]).toEqual([true, false]);
  put("since");
  const other = new Database(path);
  expect(other.all("SELECT key FROM state WHERE value = 'mark'")).toHaveLength(3);
  for (const each of [db, other]) each.close();
});
