import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { call, lastText, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startDiscord } from "../support/platforms/discord.ts";
import { startSlack } from "../support/platforms/slack.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { scratch } from "../support/system.ts";

const IMAGE = "localhost/limpet-checked";
const LOCAL_BASE = "localhost/limpet-base";
/** Podman's own defaults fail inside another container. The host's network is for the local servers. */
const ENGINE = `[containers]\ndefault_ulimits=["nofile=4096:4096","nproc=4096:4096"]\nnetns="host"
[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="file"\n`;

/** What compose.yaml asks of the engine, less the restart. */
function composeFlags() {
  const { tmpfs, cap_drop, security_opt, read_only, environment } = parse(readFileSync("compose.yaml", "utf8")).services
    .limpet;
  return [
    `--read-only=${read_only}`,
    ...tmpfs.map((each) => `--tmpfs=${each}`),
    ...cap_drop.map((each) => `--cap-drop=${each}`),
    ...security_opt.map((each) => `--security-opt=${each.replace(":", "=")}`),
    ...environment.map((each) => `--env=${each}`),
  ];
}

// `npm run test:image` runs it. BASE=local does not try to pull.
test.runIf(import.meta.env.MODE === "image")("the image does the main job", { timeout: 3_600_000 }, async () => {
  const env = { ...process.env, CONTAINERS_CONF: join(scratch(), "containers.conf") };
  writeFileSync(env.CONTAINERS_CONF, ENGINE);
  const podman = async (...args) => (await promisify(execFile)("podman", args, { env })).stdout.trim();
  const succeeds = async (program, ...args) =>
    (await once(spawn(program, args, { env, stdio: "inherit" }), "exit"))[0] === 0;

  let base = process.env.BASE ?? /^ARG BASE=(.*)/m.exec(readFileSync("Dockerfile", "utf8"))[1];
  if (base === "local" || !(await succeeds("podman", "pull", base))) {
    base = LOCAL_BASE;
    if (!(await succeeds("podman", "image", "exists", base)))
      expect(await succeeds("scripts/make-base-image.sh", base)).toBe(true);
  }
  const options = ["--format=docker", "--pull-never", "--network=host", `--build-arg=BASE=${base}`];
  expect(await succeeds("podman", "build", ...options, `--tag=${IMAGE}`, ".")).toBe(true);

  const platforms = await Promise.all([startTelegram(), startSlack(), startDiscord()]);
  const [telegram, slack, discord] = platforms;
  const bot = await startLimpet({ platforms, start: false });
  const box = await podman("run", "--detach", ...composeFlags(), `--volume=${bot.home.root}:/data:U`, IMAGE);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await succeeds("podman", "logs", box);
    await podman("rm", "--force", box);
  });
  for (const platform of platforms) await expect.poll(platform.isConnected, { timeout: 120_000 }).toBe(true);
  expect(await podman("exec", box, "id", "-u")).toBe("1000");

  // The engine refuses the namespaces of a sandbox, so the command needs a yes.
  bot.model.script(call("terminal", { command: "echo $((6 * 7))" }), (request) => `It says ${lastText(request)}`);
  await bot.ask(telegram, "compute", "directly on this computer");
  await bot.ask(telegram, "/approve", "It says 42");

  bot.model.script(call("memory", { action: "add", target: "user", content: "Keeps bees" }), "Noted.");
  await bot.ask(slack, "I keep bees", "Noted.");
  await bot.ask(discord, "hello", "ok");
  expect(bot.model.requests.at(-1).messages[0].content).toContain("Keeps bees");

  bot.model.respondWith((request) => (lastText(request).includes("Draft three") ? "Three ideas" : "ok"));
  await podman("exec", box, "limpet", "cron", "create", "in 2s", "Draft three ideas");
  await waitForMessage(telegram, "Three ideas");

  await podman("healthcheck", "run", box);
  expect(await podman("exec", box, "limpet", "update")).toContain("docker compose build");
  await podman("stop", box);
  expect(await podman("inspect", "--format={{.State.ExitCode}}", box)).toBe("0");
});
