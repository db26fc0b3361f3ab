import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { askGateway } from "../../src/app/control.ts";
import { Clone } from "../../src/features/update/clone.ts";
import { inDatabase, shown, untilIdle } from "../faults/support.ts";
import { fakeServiceManager } from "../ops/support.ts";
import { environmentOf, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing, scratch } from "../support/system.ts";

const exec = promisify(execFile);
const AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
const git = async (cwd, ...args) => (await exec("git", [...AUTHOR, ...args], { cwd })).stdout.trim();

/** A repository with these files of the checkout, and a clone of it. */
async function makeClone(files) {
  const [origin, clone] = [scratch(), scratch()];
  for (const file of files) cpSync(file, join(origin, file), { recursive: true });
  async function commit(subject, edits = {}, where = origin) {
    for (const [file, [from, to]] of Object.entries(edits)) {
      const text = readFileSync(join(where, file), "utf8");
      expect(text).toMatch(from);
      writeFileSync(join(where, file), text.replace(from, to));
    }
    await git(where, "add", ".");
    await git(where, "commit", "--allow-empty", "-m", subject);
  }
  await git(origin, "init");
  await commit("First");
  await git(clone, "clone", origin, ".");
  return { origin, clone, commit };
}

test.skipIf(missing("git"))("a clone that cannot simply move forward is refused, with the way out", async () => {
  const { clone: root, commit } = await makeClone(["LICENSE"]);
  const clone = new Clone(root);
  const first = await git(root, "rev-parse", "HEAD");
  expect(await clone.plan()).toEqual({ from: first, to: first, news: [] });
  await commit("Second");
  const plan = await clone.plan();
  expect([plan.news, await git(root, "rev-parse", "HEAD")]).toEqual([["Second"], first]);
  writeFileSync(join(root, "LICENSE"), "mine");
  await expect(clone.build(plan)).rejects.toThrow("not committed");
  await commit("Mine", {}, root);
  await expect(clone.plan()).rejects.toThrow("git pull --rebase");
  await git(root, "checkout", "--detach");
  await expect(clone.plan()).rejects.toThrow("not on a branch");
});

const withMigration = (sql) => ({ "src/store/migrations/index.ts": [/,?\s*\];/, `, "${sql}"];`] });
const BROKEN = [
  ["does not build", { "src/app/serve.ts": [/^/, "}"] }, "scripts/build.mjs"],
  ["cannot migrate this home", withMigration("CREATE UNIQUE INDEX one ON inbox (lane)"), "UNIQUE constraint failed"],
  [
    "starts but answers nothing",
    { "src/gateway/turns.ts": [/async take\(.*\{/, '$& throw new TypeError("broken turn");'] },
    "not answered. broken turn",
  ],
];

// It builds Limpet six times and installs its packages once, so `npm run test:update` runs it.
test.runIf(import.meta.env.MODE === "update")(
  "updates lose no message, and broken ones leave the old version running",
  { timeout: 3_600_000 },
  async () => {
    const tracked = (await git(".", "ls-files", "--cached", "--others", "--exclude-standard")).split("\n");
    const { origin, clone, commit } = await makeClone(tracked.filter((file) => !file.startsWith("test/")));
    symlinkSync(realpathSync("node_modules"), join(clone, "node_modules"));
    await exec(process.execPath, ["scripts/build.mjs"], { cwd: clone });
    const prebuilds = scratch();
    await exec(process.execPath, ["scripts/pack-sqlite.mjs", prebuilds]);

    const telegram = await startTelegram();
    const config = { sessions: { when_busy: "queue" }, skills: { learn: false } };
    const bot = await startLimpet({ platforms: [telegram], config, start: false });
    bot.model.respondWith((request) => `re ${/number \d+$/.exec(lastText(request))}`);
    const npm = Object.entries(process.env).filter(([name]) =>
      /^(npm_config_(cache|userconfig)|NODE_EXTRA)/.test(name),
    );
    const env = environmentOf(bot.home, {
      ...Object.fromEntries(npm),
      ...fakeServiceManager().env,
      npm_config_better_sqlite3_local_prebuilds: prebuilds,
    });
    const limpet = (...args) =>
      exec(process.execPath, [resolve(clone, "dist/limpet.js"), ...args], { env }).catch((failure) => failure);
    const state = async () => ({
      pid: (await askGateway(bot.home, "status")).pid,
      head: await git(clone, "rev-parse", "HEAD"),
      build: readlinkSync(join(clone, "dist/current")),
      format: inDatabase(bot, (db) => db.pragma("user_version", { simple: true })),
    });
    await limpet("profile", "create", "work", "--copy-model");
    expect((await limpet("service", "install")).stdout).toContain("Limpet is running");
    expect((await limpet("update")).stdout).toBe("Limpet is up to date.\n");

    let [sent, isSending] = [0, true];
    const sending = (async () => {
      for (; isSending; await sleep(1500)) telegram.say({ text: `number ${sent++}` });
    })();
    try {
      await waitForMessage(telegram, "re number 1");
      const old = await state();
      for (const [subject, edits, cause] of BROKEN) {
        await commit(subject, edits);
        const { code, stderr } = await limpet("update");
        expect({ code, stderr }, subject).toEqual({ code: 1, stderr: expect.stringContaining(cause) });
        expect(await state(), subject).toEqual(old);
        await git(origin, "revert", "--no-edit", "HEAD");
      }

      await commit("Add a table", withMigration("CREATE TABLE added (id)"));
      expect((await limpet("update", "--check")).stdout).toContain("7 new commits. The latest: Add a table");
      expect(await state()).toEqual(old);
      expect(await limpet("update")).toMatchObject({
        stdout: expect.stringContaining("runs the new version"),
        stderr: "",
      });
      const next = await state();
      expect(next).toMatchObject({ head: await git(origin, "rev-parse", "HEAD"), format: old.format + 1 });
      expect(next.pid).not.toBe(old.pid);

      const version = [/"version": "[\d.]+"/, '"version": "99.0.0"'];
      await commit("Change the packages", { "package.json": version, "package-lock.json": version });
      expect(await limpet("update")).toMatchObject({
        stdout: expect.stringContaining("runs the new version"),
        stderr: "",
      });
      expect(lstatSync(join(clone, "node_modules")).isDirectory()).toBe(true);
      expect((await limpet("--version")).stdout).toBe("99.0.0\n");
    } finally {
      isSending = false;
      await sending;
    }

    const answers = Array.from({ length: sent }, (_, at) => `re number ${at}`);
    await expect.poll(() => shown(telegram).length, { timeout: 300_000 }).toBeGreaterThanOrEqual(sent);
    await untilIdle(bot);
    expect(shown(telegram)).toEqual(answers);
    console.log(`${sent} messages were each answered once, in order.`);
    expect((await limpet("update")).stdout).toBe("Limpet is up to date.\n");
    expect((await limpet("health")).stdout).toBe("ok\n");
    expect(readdirSync(join(bot.home.root, "copies"))).toContain("before-update.tar.gz");
    expect([existsSync(join(clone, ".update/next")), await git(clone, "status", "--porcelain")]).toEqual([false, ""]);
  },
);
