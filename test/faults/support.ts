import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect } from "vitest";
import { call } from "../support/limpet.ts";

/** Commands run on the host, unasked. */
export const LOCAL = { terminal: { backend: "local", approval: "never" } };

export const shown = (platform, chat = undefined) =>
  platform.messages.filter((each) => !each.deleted && (!chat || each.chat === chat)).map(({ text }) => text);

export function inDatabase(bot, work) {
  const db = new Sqlite(bot.home.database);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

const BACKLOG = `SELECT (SELECT count(*) FROM inbox WHERE content IS NOT NULL) AS unanswered,
  (SELECT count(*) FROM outbox WHERE shownVersion < version AND NOT failed) AS unsent`;

/** What `limpet status` would say, without the cost of starting it. */
export const backlogOf = (bot) => inDatabase(bot, (db) => db.prepare(BACKLOG).get());

/** Resolves once every accepted message is answered and every answer is out. */
export const untilIdle = (bot) => expect.poll(() => backlogOf(bot)).toEqual({ unanswered: 0, unsent: 0 });

const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** A command that ignores SIGTERM and never ends, with a child that has left its process group. */
export function hangingTool(bot) {
  const file = join(bot.home.files, "pids");
  const pids = () => (existsSync(file) ? readFileSync(file, "utf8").match(/\d+/g) : undefined) ?? [];
  return {
    step: call("terminal", { command: "trap '' TERM; setsid sleep 600 & echo $$ $! >> pids; sleep 600" }),
    pids,
    started: () => expect.poll(pids).toHaveLength(2),
    gone: () => expect.poll(() => pids().filter(isAlive)).toEqual([]),
  };
}

/** Runs `act` once, when the platform has taken a message and has not yet said so. */
export function onNextSend({ messages }, act) {
  messages.push = (message) => {
    delete messages.push;
    act();
    return messages.push(message);
  };
}

/** A promise for a model step's `until`. */
export function latch() {
  let open = () => {};
  const until = new Promise((resolve) => {
    open = resolve;
  });
  return { until, open };
}
