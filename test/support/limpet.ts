import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import { WITHOUT_GITHUB } from "./git.ts";
import { startModel } from "./model.ts";
import { withoutSearch, writeHome } from "./settings.ts";

export const PROGRAM = resolve("dist/limpet.js");

/** Nothing of the real environment gets in, and local model servers are looked for on a port where none can be. */
export const environmentOf = (home, more = {}) => ({
  PATH: process.env.PATH,
  HOME: home.root,
  LIMPET_HOME: home.root,
  TZ: "UTC",
  OLLAMA_HOST: "127.0.0.1:1",
  LLAMA_HOST: "127.0.0.1:1",
  ...WITHOUT_GITHUB,
  ...more,
});

/** Starts the built program. `exited` resolves to its exit status. */
export function launch(home, args, { env, input, cwd, program = PROGRAM } = {}) {
  const child = spawn(process.execPath, [program, ...args], { env: environmentOf(home, env), cwd });
  const running = { child, stdout: "", stderr: "", exited: once(child, "close").then(([status]) => status) };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => {
      running[stream] += text;
    });
  child.stdin.on("error", () => {}).end(input);
  return running;
}

/** Runs one command to its end. */
export async function limpet(home, args, options = {}) {
  const running = launch(home, args, options);
  const status = await running.exited;
  return { status, stdout: running.stdout, stderr: running.stderr };
}

const isMapping = (value) => value?.constructor === Object;
export const merge = (base, more) =>
  isMapping(base) && isMapping(more)
    ? Object.fromEntries(Object.keys({ ...base, ...more }).map((key) => [key, merge(base[key], more[key])]))
    : (more ?? base);

/**
 * A home on a local model and the given local platforms, with `config` merged over their settings. Its gateway runs
 * unless `start` is false. Everything ends with the test, the platforms too.
 */
export async function startLimpet({ platforms = [], script = [], model, config = {}, env = {}, start = true } = {}) {
  model ??= await startModel(script);
  const channels = Object.fromEntries(platforms.map(({ name, settings }) => [name, settings]));
  const home = writeHome(
    merge({ model: model.settings, channels, dashboard: { port: 0 } }, withoutSearch(config)),
    Object.assign({}, ...platforms.map((platform) => platform.env), env),
  );
  for (const platform of platforms) platform.furnish?.(home.root);
  const bot = {
    home,
    model,
    /** The latest gateway process, with its `stderr`. */
    gateway: undefined,
    run: (...args) => limpet(home, args),
    async start(options = {}) {
      const gateway = launch(home, ["gateway"], options);
      bot.gateway = gateway;
      const ready = ["Limpet is running", ...platforms.map(({ name }) => `${name} is connected`)];
      const isSettled = () => gateway.child.exitCode !== null || ready.every((line) => gateway.stderr.includes(line));
      await expect.poll(() => isSettled() || gateway.stderr).toBe(true);
      expect(gateway.child.exitCode, gateway.stderr).toBeNull();
    },
    /** Resolves to the exit status. */
    stop(signal = "SIGTERM") {
      bot.gateway?.child.kill(signal);
      return bot.gateway?.exited;
    },
    /** Says something, as text or as `say`'s argument, and resolves to the next message in that chat that matches. */
    async ask(platform, message, expected = "") {
      const from = platform.messages.length;
      const { chat } = await platform.say(typeof message === "string" ? { text: message } : message);
      return waitForMessage(platform, expected, { from, chat });
    },
  };
  onTestFinished(async ({ task }) => {
    await bot.stop();
    if (task.result?.state === "fail") console.error(bot.gateway?.stderr);
    await Promise.all([model, ...platforms].map((server) => server.close()));
  });
  if (start) await bot.start();
  return bot;
}

/** Resolves to the first message, from index `from` on, whose text contains or matches `expected`. */
export async function waitForMessage(platform, expected, { from = 0, chat } = {}) {
  const matches = ({ text = "" }) => (typeof expected === "string" ? text.includes(expected) : expected.test(text));
  const sent = () => platform.messages.slice(from).filter((each) => !each.deleted && (!chat || each.chat === chat));
  const find = () => sent().find(matches);
  await expect.poll(() => (find() ? expected : sent().map(({ text }) => text))).toEqual(expected);
  return find();
}

/** The text of a request's last message: what the user said, or a tool's result. */
export function lastText(request) {
  const { content } = request.messages.at(-1);
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

/** A model step that calls one tool. */
export const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });
