import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, rootCause, textOf, UserError } from "../../base/errors.ts";
import type { Message } from "../../base/messages.ts";
import { say } from "../messages.ts";
import { type Definition, type Manager, runTool, type ServiceState } from "./manager.ts";

const STATES: Record<string, ServiceState> = { active: "running", activating: "starting", failed: "failed" };
const NO_MANAGER = /connect to .*bus|not been booted/i;

/** Quotes take C escapes, but do not keep `%` from being a specifier. */
const quote = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");
const assign = (name: string, value: string): string => `Environment=${quote(`${name}=${value}`)}`;

function unitFor({ name, args, env }: Definition): string {
  const command = args.map(quote).join(" ").split("$").join("$$");
  return `# Written by \`limpet service install\`. Keep changes of your own in a drop-in: systemctl --user edit ${name}
[Unit]
Description=Limpet personal assistant (${name})
# Never give up: a full disk or a busy database may recover.
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/env node ${command}
${assign("LIMPET_HOME", env.LIMPET_HOME)}
${assign("PATH", env.PATH)}
${assign("LIMPET_SUPERVISED", "1")}
Restart=always
RestartSec=5
# Wrong settings, which no restart fixes.
RestartPreventExitStatus=78
# Limpet ends its own children, and tells their chats.
KillMode=mixed
# A command that uses up the memory must not take Limpet with it.
OOMPolicy=continue
TimeoutStopSec=10

[Install]
WantedBy=default.target
`;
}

async function systemctl(...args: string[]): Promise<string> {
  try {
    return await runTool("systemctl", "--user", ...args);
  } catch (error) {
    if (codeOf(rootCause(error)) !== "ENOENT" && !NO_MANAGER.test(messageOf(rootCause(error)))) throw error;
    throw new UserError(say.noSystemd({ cause: textOf(error) }));
  }
}

/** Without lingering, a user's units start at login and end at logout. */
async function linger(): Promise<Message[]> {
  const { username } = userInfo();
  try {
    if ((await runTool("loginctl", "show-user", username, "--property=Linger")).trim() !== "Linger=yes")
      await runTool("loginctl", "--no-ask-password", "enable-linger", username);
    return [];
  } catch {
    return [say.noLingering({ username })];
  }
}

export function systemd(definition: Definition): Manager {
  const unit = `${definition.name}.service`;
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd", "user", unit),
    content: unitFor(definition),
    homeLine: assign("LIMPET_HOME", definition.env.LIMPET_HOME),
    outputCommand: `journalctl --user -u ${unit} -n 20`,
    async enable() {
      await systemctl("daemon-reload");
      await systemctl("enable", unit);
      return linger();
    },
    disable: async () => void (await systemctl("disable", "--now", unit)),
    start: async () => void (await systemctl("start", unit)),
    stop: async () => void (await systemctl("stop", unit)),
    state: async () => STATES[(await systemctl("show", unit, "--property=ActiveState", "--value")).trim()] ?? "stopped",
  };
}
