// A new home with its gateway running, and an owner who writes to it on Telegram.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { merge, startLimpet } from "../../test/support/limpet.ts";
import { startTelegram } from "../../test/support/platforms/telegram.ts";
import { openRecords } from "./records.ts";
import { startServers } from "./servers.ts";

const POLL_MS = 250;
/** Longer than Limpet's own pauses: before a review, and between a task's end and the turn that it starts. */
const QUIET_POLLS = 8;

export async function openWorld(task, { model, config = {}, purse, minutes }) {
  const [telegram, servers] = await Promise.all([startTelegram(), startServers(task)]);
  const patience = `${Math.ceil(minutes)}m`;
  const base = {
    timezone: "UTC",
    channels: { telegram: { streaming: false } },
    heartbeat: { every: "0s" },
    limits: { model_silence: patience, turn_time: patience },
  };
  const caps = { limits: { usd_per_day: purse.usd, tokens_per_day: Math.floor(purse.tokens) } };
  const bot = await startLimpet({
    model,
    platforms: [telegram],
    env: model.env,
    start: false,
    config: [base, servers.config, task.config, config, caps].reduce((all, more) => merge(all, more)),
  });
  // The site serves no tunnels and forwards nothing, so as the proxy it is a dead end for all but the model.
  const [deadEnd, NO_PROXY] = [servers.site.url, `127.0.0.1,${new URL(model.url).hostname}`];
  await bot.start({ env: { HTTP_PROXY: deadEnd, HTTPS_PROXY: deadEnd, NO_PROXY } });
  const records = openRecords(bot.home);
  const deadlineMs = Date.now() + minutes * 60_000;
  const [answered, held] = [new Set(), new Set()];
  const rounds = [];

  function answerApprovals() {
    for (const { id } of records.all("SELECT id FROM approvals WHERE answer IS NULL")) {
      if (!answered.has(id)) telegram.say({ text: `${task.refuses ? "/deny" : "/approve"} ${id}` });
      answered.add(id);
    }
    for (const { id } of records.all("SELECT id FROM changes WHERE status = 'pending'")) {
      if (!held.has(id)) telegram.say({ text: `/skills ${task.refuses ? "reject" : "approve"} ${id}` });
      held.add(id);
    }
  }

  /** Resolves, once Limpet has nothing left to do, to the text of what it sent meanwhile, without its questions. */
  async function settle(start) {
    const from = telegram.messages.length;
    let isStarting = true;
    Promise.resolve(start()).then(() => (isStarting = false));
    for (let quiet = 0; quiet < QUIET_POLLS; quiet++) {
      await sleep(POLL_MS);
      if (bot.gateway.child.exitCode !== null) throw new Error("The gateway has ended.");
      if (Date.now() > deadlineMs) throw new Error(`Not done after ${minutes} minutes.`);
      answerApprovals();
      if (isStarting || telegram.unconfirmed() > 0 || records.isBusy()) quiet = -1;
    }
    const questions = records.all("SELECT messageId FROM receipts JOIN approvals USING (outboxId)");
    const isShown = ({ id, deleted }) => !deleted && !questions.some(({ messageId }) => messageId === id);
    return telegram.messages
      .slice(from)
      .filter(isShown)
      .map(({ text }) => text)
      .join("\n");
  }

  const path = (name) => join(bot.home.files, name);
  const world = {
    ...servers,
    rows: records.all,
    ask: (text, files = []) => settle(() => telegram.say({ text, files })),
    /** Like `ask`, and its steps are reported as one round of a repeated task. */
    async round(text) {
      const before = records.steps();
      const reply = await world.ask(text);
      rounds.push(records.steps() - before);
      return reply;
    },
    runJob: (name) => settle(() => bot.run("cron", "run", name)),
    jobs: () =>
      records
        .all("SELECT * FROM jobs WHERE name != 'heartbeat'")
        .map(({ body, ...job }) => ({ ...JSON.parse(body).spec, ...job })),
    limpet: bot.run,
    sentFiles: () => telegram.messages.flatMap(({ file }) => file ?? []),
    has: (name) => existsSync(path(name)),
    read: (name) => (world.has(name) ? readFileSync(path(name), "utf8") : ""),
    write(files) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(path(name)), { recursive: true });
        writeFileSync(path(name), content);
      }
    },
    /** In the working folder. It may run what the model wrote, so it can write nowhere else and has no network. */
    shell(command) {
      const folder = bot.home.files;
      const sandbox = [
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--bind",
        folder,
        folder,
        "--unshare-all",
        "--die-with-parent",
      ];
      const options = { cwd: folder, env: { PATH: process.env.PATH }, encoding: "utf8", timeout: 60_000 };
      const { stdout, stderr, error } = spawnSync("bwrap", [...sandbox, "sh", "-c", command], options);
      if (error) throw error;
      return (stdout + stderr).trim();
    },
    async close() {
      await bot.stop();
      const chat = telegram.messages.map(({ text }) => `--- shown in the chat\n${text}`);
      const transcript = [...records.log(), ...chat, `--- the gateway's log\n${bot.gateway.stderr}`].join("\n\n");
      const figures = records.figures();
      records.close();
      await servers.close();
      return { ...figures, held: held.size, rounds, transcript };
    },
  };
  world.write(task.files ?? {});
  return world;
}
