import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { askGateway } from "../../src/app/control.ts";
import { Service } from "../../src/cli/service/service.ts";
import { systemd } from "../../src/cli/service/systemd.ts";
import { launch, limpet, startLimpet, waitForMessage } from "../support/limpet.ts";
import { startTelegram } from "../support/platforms/telegram.ts";
import { settingsOf, writeHome } from "../support/settings.ts";
import { missing, scratch } from "../support/system.ts";
import { fakeServiceManager, writeFiles } from "./support.ts";

const AWKWARD = `a b %h "q" 'r' $X & <é>`;
const model = { provider: "custom", base_url: "http://127.0.0.1:1/v1", default: "none", context_length: 32_000 };
const CONFIG = { model, dashboard: { port: 0 } };

function makeUser() {
  const { user, env } = fakeServiceManager();
  mkdirSync(join(user, AWKWARD, "logs"), { recursive: true });
  const home = writeHome(CONFIG, {}, join(user, AWKWARD));
  const read = (name) => readFileSync(join(user, name), "utf8");
  return { user, home, env, read, run: (...args) => limpet(home, args, { env }) };
}

test.skipIf(missing("systemd-analyze"))("systemd accepts the unit, and reads awkward paths as they are", () => {
  const folder = scratch();
  const path = `/opt/${AWKWARD}\\`;
  const { content } = systemd({
    name: "limpet",
    args: [path, "gateway"],
    env: { LIMPET_HOME: path, PATH: "/bin" },
    logs: "",
  });
  const verify = (unit, more = {}) => {
    writeFiles(folder, { "limpet.service": unit });
    const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, ...more };
    return spawnSync("systemd-analyze", ["--user", "verify", join(folder, "limpet.service")], {
      env,
      encoding: "utf8",
    });
  };
  expect(verify(content)).toMatchObject({ status: 0, stderr: "" });
  expect(verify(content.replace("Restart=always", "Restart=often")).stderr).toContain("often");
  const parsed = verify(content, { SYSTEMD_LOG_LEVEL: "debug" }).stdout;
  expect(parsed).toContain(`Environment: LIMPET_HOME=${path}\n`);
  // As systemd prints it, for a shell. It turns $$ into $ only as it starts the command.
  const printed = parsed.match(/Command Line: (.*)/)[1];
  const words = spawnSync("sh", ["-c", `printf '%s\\n' ${printed}`], { encoding: "utf8" }).stdout;
  expect(words).toBe(`/usr/bin/env\nnode\n${path.split("$").join("$$")}\ngateway\n`);
  expect(content).toContain("\nRestartPreventExitStatus=78\n");
});

test.runIf(process.platform === "linux")("systemd: install, restart, fail on wrong settings, uninstall", async () => {
  const { user, home, read, run } = makeUser();
  const state = async () => JSON.parse((await run("service", "status", "--json")).stdout).state;
  expect(await run("service", "install")).toMatchObject({ status: 0, stderr: "" });
  expect(read("calls").trim().split("\n")).toEqual([
    "systemctl --user daemon-reload",
    "systemctl --user enable limpet.service",
    `loginctl --no-ask-password enable-linger ${userInfo().username}`,
    "systemctl --user stop limpet.service",
    "systemctl --user start limpet.service",
  ]);
  const first = read("pid");
  expect((await run("service", "restart")).status).toBe(0);
  expect(read("pid")).not.toBe(first);
  expect([await state(), (await run("health")).status]).toEqual(["running", 0]);

  await run("service", "stop");
  expect([await state(), (await run("health")).status]).toEqual(["stopped", 1]);
  writeFiles(home.root, { "config.yaml": "a: [" });
  expect(await run("service", "start")).toMatchObject({ status: 1, stderr: expect.stringContaining("journalctl") });
  expect([await state(), read("exit")]).toEqual(["failed", "78\n"]);

  expect((await run("service", "uninstall")).status).toBe(0);
  expect(existsSync(join(user, ".config/systemd/user/limpet.service"))).toBe(false);
  expect(await state()).toBe("not installed");
});

test.runIf(process.platform === "linux")("each profile has its own unit, and obstacles are named", async () => {
  const { user, home, env, read, run } = makeUser();
  const failure = (text) => ({ status: 1, stderr: expect.stringContaining(text) });
  await run("profile", "create", "work", "--copy-model");
  writeFiles(user, { "no-linger": "yes" });
  expect(await run("-p", "work", "service", "install")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("sudo loginctl enable-linger"),
  });
  expect(read("calls")).toContain("start limpet-work.service");
  expect(await run("service", "start")).toMatchObject(failure("No service is installed"));
  await run("-p", "work", "service", "stop");

  const foreground = launch(home, ["-p", "work", "gateway"]);
  onTestFinished(() => foreground.child.kill() && foreground.exited);
  await expect.poll(() => foreground.stderr).toContain("Limpet is running");
  expect(await run("-p", "work", "service", "start")).toMatchObject(failure("running outside the service"));

  const keyed = writeHome({ model: { ...model, api_key: "${MY_KEY}" } });
  const exported = {
    ...env,
    MY_KEY: "only-in-the-shell",
    TELEGRAM_BOT_TOKEN: "1:shell",
    OTHER_TOKEN: "unused",
    https_proxy: "127.0.0.1:1",
  };
  const { stderr } = await limpet(keyed, ["service", "install"], { env: exported });
  expect(stderr.match(/(?<=config set )\w+/g)).toEqual(["MY_KEY", "TELEGRAM_BOT_TOKEN", "HTTPS_PROXY"]);

  writeFiles(user, { "no-bus": "yes" });
  expect(await run("service", "install")).toMatchObject(failure("No systemd runs for this user"));
  expect(await limpet(writeHome(CONFIG), ["service", "install"], { env })).toMatchObject(failure("runs another home"));
});

test("launchd: Limpet stops on request, and only a crash counts as a failure to restart after", async () => {
  const { user, home, env, read, run } = makeUser();
  for (const [name, value] of Object.entries({ ...env, LIMPET_HOME: home.root })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const service = new Service("default", "darwin");
  await service.install(settingsOf(home));
  expect(service.manager.file).toBe(join(user, "Library/LaunchAgents/local.limpet.plist"));
  expect([await service.state(), read("output")]).toEqual(["running", ""]);
  await service.stop();
  expect([await service.state(), (await run("health")).status]).toEqual(["stopped", 1]);

  await service.start();
  const first = read("pid");
  expect(await askGateway(home, "restart")).toBe(true);
  await expect.poll(() => read("pid")).not.toBe(first);
  await service.start();
  process.kill(JSON.parse((await run("status", "--json")).stdout).pid, "SIGKILL");
  await expect.poll(() => read("exit")).toBe("137\n");

  writeFiles(home.root, { "config.yaml": "a: [" });
  await expect(service.start()).rejects.toThrow(/did not start.*launchd.log/);
  expect([read("exit"), read("output")]).toEqual(["0\n", expect.stringContaining("not valid YAML")]);
  await service.uninstall();
  expect(await service.state()).toBe("not installed");
});

test.runIf(process.platform === "linux")(
  "/restart comes back under a service, and is refused outside one",
  async () => {
    const telegram = await startTelegram();
    const bot = await startLimpet({ platforms: [telegram] });
    await bot.ask(telegram, "/restart", "Nothing would start Limpet again");
    expect(await bot.stop()).toBe(0);

    await limpet(bot.home, ["service", "install"], { env: fakeServiceManager().env });
    const before = await askGateway(bot.home, "status");
    await bot.ask(telegram, "/restart", "Restarting");
    telegram.say({ text: "meanwhile" });
    await waitForMessage(telegram, /^ok$/);
    await waitForMessage(telegram, "has restarted");
    expect((await askGateway(bot.home, "status")).pid).not.toBe(before.pid);
    expect(telegram.messages).toHaveLength(4);
  },
);
