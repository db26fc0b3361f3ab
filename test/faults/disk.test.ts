import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { describe, expect, test, vi } from "vitest";
import { call, environmentOf, PROGRAM, startLimpet, waitForMessage } from "../support/limpet.ts";
import { THREE } from "../support/platforms/index.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { missing, scratch } from "../support/system.ts";
import { LOCAL, latch, onNextSend, shown } from "./support.ts";

const DISK_MB = 16;

const answersOn = (platform) => shown(platform).filter((text) => !/cannot be stored|disk is full/.test(text));

/** Starts the gateway on a copy of its home, in a small tmpfs that only it has mounted. */
async function startOnSmallDisk(platforms, config = {}) {
  const bot = await startLimpet({ platforms, config, start: false });
  const root = scratch();
  const script = `mount -t tmpfs -o size=${DISK_MB}m tmpfs "$LIMPET_HOME" && cp -a "$0"/. "$LIMPET_HOME" && exec "$@"`;
  const args = ["-rm", "sh", "-c", script, bot.home.root, process.execPath, PROGRAM, "gateway"];
  const child = spawn("unshare", args, { env: environmentOf({ root }) });
  bot.gateway = { child, stderr: "", exited: once(child, "close") };
  child.stderr.on("data", (text) => {
    bot.gateway.stderr += text;
  });
  for (const { name } of platforms) await expect.poll(() => bot.gateway.stderr).toContain(`${name} is connected`);
  const inside = `/proc/${child.pid}/root${root}`;
  const filler = `${inside}/filler`;
  const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(DISK_MB * 2 ** 20))).toThrow(/ENOSPC/);
  const [dashboard] = await vi.waitUntil(() => /http:\S+\//.exec(bot.gateway.stderr), { timeout: 45_000 });
  const health = async () => (await fetch(`${dashboard}healthz`)).json();
  expect(await health()).toEqual({ status: "ok" });
  return {
    bot,
    fill,
    health,
    /** Has the gateway give up its reserve. Until the next `fill`, there is only that much room. */
    async spendReserve() {
      fill();
      await health();
    },
    free: () => rmSync(filler),
    complaints: (pattern) => bot.gateway.stderr.split("\n").filter((line) => pattern.test(line)).length,
  };
}

describe.skipIf(missing("unshare"))("a full disk", () => {
  test("acknowledges nothing, says why, and catches up when space returns", async () => {
    const platforms = await Promise.all(THREE.map(([, start]) => start()));
    const [telegram, , slack] = platforms;
    const { bot, fill, spendReserve, free, complaints } = await startOnSmallDisk(platforms);
    for (const platform of platforms) await bot.ask(platform, "before", "ok");
    bot.model.respondWith(() => "caught up");
    await spendReserve();
    fill();
    for (const platform of platforms) platform.say({ text: "during" });
    for (const { name } of platforms)
      await expect.poll(() => complaints(RegExp(`${name}: The disk is full`))).toBeTruthy();
    expect([telegram.unconfirmed(), slack.unacknowledged.size, bot.model.requests.length]).toEqual([1, 1, 3]);
    free();
    for (const platform of platforms) await waitForMessage(platform, "caught up");
    const told = expect.stringContaining("The disk is full");
    expect(platforms.map((platform) => shown(platform))).toEqual([
      ["ok", told, "caught up"],
      ["ok", "caught up"],
      ["ok", "caught up"],
    ]);
  });

  test("that a command has filled is told to the chat, fails health, and can be cleared from the chat", async () => {
    const telegram = await startTelegram();
    const { bot, health } = await startOnSmallDisk([telegram], LOCAL);
    bot.model.script(call("terminal", { command: "cat /dev/zero > big" }), "That went wrong.");
    await bot.ask(telegram, "fill it", "The disk is full");
    await waitForMessage(telegram, "That went wrong.");
    expect(await health()).toEqual({ status: "failing", failing: ["storage"] });
    bot.model.script(call("terminal", { command: "rm big" }), "Removed.");
    await bot.ask(telegram, "remove it", "Removed.");
    expect(await health()).toEqual({ status: "ok" });
    expect(shown(telegram).filter((text) => text.includes("disk is full"))).toHaveLength(1);
  });

  test("repeats neither a send nor a model call while it lasts, and all spending is counted afterwards", async () => {
    const telegram = await startTelegram();
    const { bot, fill, spendReserve, free, complaints } = await startOnSmallDisk([telegram]);
    await spendReserve();
    const held = latch();
    bot.model.script({ text: "could not be stored", until: held.until }, "sent", "second try");
    telegram.say({ text: "slow", from: telegram.guest });
    await expect.poll(() => bot.model.requests).toHaveLength(1);
    onNextSend(telegram, fill);
    await bot.ask(telegram, "quick", "sent");
    held.open();
    for (const pattern of [/Cannot record a delivery: The disk is full/, /has to wait: The disk is full/])
      await expect.poll(() => complaints(pattern)).toBeGreaterThan(1);
    expect(bot.model.requests).toHaveLength(2);
    free();
    await waitForMessage(telegram, "second try");
    await bot.ask(telegram, "/usage", "Today in all: 3 calls");
    expect(answersOn(telegram).slice(0, -1)).toEqual(["sent", "second try"]);
  });
});

test("a damaged database gives a clear error, is left as it is, and nothing is acknowledged", async () => {
  const telegram = await startTelegram();
  const bot = await startLimpet({ platforms: [telegram] });
  await bot.ask(telegram, "before", "ok");
  await expect.poll(telegram.unconfirmed).toBe(0);
  await bot.stop();
  const db = new Sqlite(bot.home.database);
  const pageOf = (name) => db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = ?").pluck().get(name);
  const [lanesPage, pageBytes] = [pageOf("lanes"), db.pragma("page_size", { simple: true })];
  db.close();
  const sound = readFileSync(bot.home.database);
  const damagedAt = (page) => Buffer.from(sound).fill(0xff, (page - 1) * pageBytes, page * pageBytes);
  telegram.say({ text: "after" });

  writeFileSync(bot.home.database, damagedAt(1));
  expect(await bot.run("gateway")).toMatchObject({ status: 1, stderr: expect.stringMatching(/^.*is damaged.*\n$/) });
  expect(readFileSync(bot.home.database).equals(damagedAt(1))).toBe(true);

  // Damage that shows only when a message is stored.
  writeFileSync(bot.home.database, damagedAt(lanesPage));
  await bot.start();
  await expect.poll(() => bot.gateway.stderr).toContain("telegram: The database is damaged");
  await bot.stop();
  expect(telegram.unconfirmed()).toBe(1);

  writeFileSync(bot.home.database, sound);
  await bot.start();
  await expect.poll(() => answersOn(telegram)).toEqual(["ok", "ok"]);
});
