import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished, vi } from "vitest";
import { completeHome, homeAt } from "../../src/config/home.ts";
import { Sandbox } from "../../src/features/shell/sandbox.ts";
import { settingsOf, writeHome } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

export const signal = new AbortController().signal;

/** A real sandbox on a new home inside `parent`, closed when the test ends. */
export function makeSandbox(terminal = {}, env = {}, parent = scratch()) {
  const home = homeAt(join(parent, ".limpet"));
  completeHome(home);
  writeHome({ terminal }, env, home.root);
  const settings = settingsOf(home);
  const sandbox = new Sandbox(settings, pino({ level: "silent" }), () => [home.installedSkills, home.ownSkills]);
  onTestFinished(() => sandbox.close());
  const exec = (command, options = {}) =>
    sandbox.exec(command, { signal, audience: "private", timeoutMs: 90_000, ...options });
  return { sandbox, settings, home, exec };
}

/** A sleep that no other process shares, and a count of those running. */
export function uniqueSleep() {
  const seconds = `300.${randomInt(1e9)}`;
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  const count = () => readdirSync("/proc").filter((pid) => commandLine(pid) === `sleep\0${seconds}\0`).length;
  return { sleep: `sleep ${seconds}`, count };
}

/** Sets a variable of this process until the test ends. */
export function stubVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
