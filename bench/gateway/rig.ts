import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startModel } from "../../test/support/model.ts";
import { startTelegram } from "../../test/support/platforms/telegram.ts";
import { treeOf } from "./processes.ts";

export const ANSWER = "Pong.";
const PATIENCE_MS = 600_000;

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
export const median = (values) => quantile(values, 0.5);

/** A model that makes these calls, one at each step, and then answers. Returns the results as they come. */
export function scriptCalls({ model }, calls) {
  const results = [];
  let made = 0;
  model.respondWith(({ tools, messages }) => {
    if (!tools?.length) return ANSWER;
    const last = messages.findLast(({ role }) => role === "tool");
    if (made > 0) results[made - 1] ??= JSON.stringify(last?.content);
    return made < calls.length ? { calls: [calls[made++]] } : ANSWER;
  });
  return results;
}

export async function repeat(count, measure) {
  const results = [];
  for (let round = 0; round < count; round++) results.push(await measure(round));
  return results;
}

/** One subject in a home of its own, between a local Telegram and an instant model. */
export async function openRig(subject, { chats = 1, others = [], settings } = {}) {
  const home = mkdtempSync(join(tmpdir(), "limpet-bench-"));
  const [model, telegram] = await Promise.all([startModel(), startTelegram()]);
  const platforms = [telegram, ...others];
  const people = [
    telegram.owner,
    ...Array.from({ length: chats - 1 }, (_, index) => telegram.addPerson(`Person ${index}`)),
  ];
  const { argv, env } = subject({ home, model, telegram, platforms, people, settings });
  const output = join(home, "output.log");
  model.respondWith(() => ANSWER);

  // Timed as the message reaches the server. Status lines that a subject sends first are no answer.
  const waiting = new Map();
  telegram.messages.push = function (message) {
    let { text } = message;
    const notice = () => text.includes(ANSWER) && waiting.get(message.chat)?.(performance.now());
    Object.defineProperty(message, "text", {
      get: () => text,
      set(edited) {
        const isNews = !text.includes(ANSWER);
        text = edited;
        if (isNews) notice();
      },
    });
    notice();
    return Array.prototype.push.call(this, message);
  };

  const rig = {
    ...{ home, model, telegram, people },
    child: undefined,
    /** Milliseconds from the message's arrival at Telegram to the answer's. */
    ask(text, from = telegram.owner) {
      return new Promise((resolve, reject) => {
        const fail = () =>
          reject(new Error(`No answer. The subject printed:\n${readFileSync(output, "utf8").slice(-2000)}`));
        const timer = setTimeout(fail, PATIENCE_MS);
        const askedMs = performance.now();
        waiting.set(from.id, (answeredMs) => {
          clearTimeout(timer);
          resolve(answeredMs - askedMs);
        });
        telegram.say({ text, from });
      });
    },
    /** Milliseconds from the start to the answer to a message sent as soon as it listens. */
    async start() {
      const log = openSync(output, "a");
      const startedMs = performance.now();
      rig.child = spawn(argv[0], argv.slice(1), {
        env: { PATH: process.env.PATH, HOME: home, TZ: "UTC", ...env },
        cwd: home,
        stdio: ["ignore", log, log],
      });
      while (!telegram.isConnected()) {
        if (rig.child.exitCode !== null) throw new Error(readFileSync(output, "utf8").slice(-2000));
        await sleep(2);
      }
      await rig.ask("Hello");
      return performance.now() - startedMs;
    },
    async stop() {
      const { child } = rig;
      if (!child || child.exitCode !== null || child.signalCode) return;
      // A stop between a send and its receipt would have the answer sent again.
      await sleep(300);
      const tree = treeOf(child.pid);
      child.kill("SIGTERM");
      await Promise.race([once(child, "exit"), sleep(30_000, undefined, { ref: false })]);
      for (const pid of tree)
        if (treeOf(child.pid).includes(pid) && child.exitCode === null && !child.signalCode)
          process.kill(pid, "SIGKILL");
      while (telegram.isConnected()) await sleep(10);
    },
    async close() {
      await rig.stop();
      for (const server of [model, ...platforms]) await server.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return rig;
}
