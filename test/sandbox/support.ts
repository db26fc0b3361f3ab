import { pino } from "pino";
import { onTestFinished } from "vitest";
import { Sandbox } from "../../src/sandbox/sandbox.ts";
import { makeSettings } from "../support/settings.ts";

export const signal = new AbortController().signal;

/** A real sandbox on a new home, closed when the test ends. */
export function makeSandbox(terminal = {}, env = {}) {
  const settings = makeSettings({ terminal }, env);
  const { home } = settings;
  const sandbox = new Sandbox(settings, pino({ level: "silent" }), () => [home.installedSkills, home.ownSkills]);
  onTestFinished(() => sandbox.close());
  const exec = (command, options = {}) => sandbox.exec(command, { signal, timeoutMs: 90_000, ...options });
  return { sandbox, settings, home, exec };
}
