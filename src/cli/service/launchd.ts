import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "../../base/text.ts";
import { type Definition, type Manager, runTool } from "./manager.ts";

const STOP_WITHIN_SECONDS = 10;

/** launchd tells only success from failure. So wrong settings, which no restart fixes, are reported as success. */
const WRAPPER = `node "$@" & trap 'kill $!; wait $!; exit 0' TERM; wait $!; s=$?; [ $s = 78 ] || exit $s`;

const text = (value: string): string =>
  `<string>${value.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`;
const entry = (key: string, value: string): string => `<key>${key}</key>${text(value)}`;

// --quiet, because nothing rotates the file that takes standard error.
const plistFor = ({ name, args, env }: Definition, label: string, output: string): string =>
  `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  ${entry("Label", label)}
  <key>ProgramArguments</key>
  <array>
    ${["/bin/sh", "-c", WRAPPER, name, ...args, "--quiet"].map(text).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${entry("LIMPET_HOME", env.LIMPET_HOME)}
    ${entry("PATH", env.PATH)}
    ${entry("LIMPET_SUPERVISED", "1")}
  </dict>
  ${entry("StandardErrorPath", output)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>${STOP_WITHIN_SECONDS}</integer>
</dict>
</plist>
`;

export function launchd(definition: Definition): Manager {
  const label = `local.${definition.name}`;
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${label}`;
  const file = join(homedir(), "Library", "LaunchAgents", `${label}.plist`);
  const output = join(definition.logs, "launchd.log");
  /** Undefined unless it is loaded. */
  const details = () => runTool("launchctl", "print", target).catch(() => undefined);

  // Unloading is the only stop that KeepAlive does not undo.
  async function stop(): Promise<void> {
    if (await details()) await runTool("launchctl", "bootout", target);
    // bootout may return first, and a job cannot be loaded while it is still being removed.
    for (let tenths = 0; tenths < STOP_WITHIN_SECONDS * 10 && (await details()); tenths++) await sleep(100);
  }

  return {
    file,
    content: plistFor(definition, label, output),
    homeLine: entry("LIMPET_HOME", definition.env.LIMPET_HOME),
    outputCommand: `tail ${quote(output)}`,
    enable: () => runTool("launchctl", "enable", target).then(() => []),
    disable: stop,
    stop,
    async start() {
      await stop();
      await runTool("launchctl", "bootstrap", domain, file);
    },
    async state() {
      const printed = await details();
      if (!printed) return "stopped";
      if (/^\s*pid = \d/m.test(printed)) return "running";
      return /^\s*last exit code = \d/m.test(printed) ? "failed" : "starting";
    },
  };
}
