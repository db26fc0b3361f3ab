// Puts a lasting sandbox behind the door.

import { openDoor } from "../../network/door.ts";
import { hangUpOnLoss } from "../../network/loss.ts";
import type { BackendContext } from "../backend.ts";
import type { OpenCommand } from "../launch.ts";
import type { Workbench } from "../workbench.ts";
import { credentialsScript, loopbackScript, proxyScript, trustScript } from "./clients.ts";
import { CommandKeeper } from "./keeper.ts";

const keepers = new WeakMap<Workbench, CommandKeeper>();

/** Shell code for the start of a sandbox. */
export async function doorScript({ settings, variables }: BackendContext): Promise<string> {
  const { credentials, network } = settings.config.terminal;
  const given = Object.entries(credentials).filter(([name]) => variables.includes(name));
  if (given.length === 0 && network !== "ask") return proxyScript();
  const authority = await (await import("../../network/authority.ts")).authority;
  return `${proxyScript()}\n${trustScript(authority)}\n${credentialsScript(given)}`;
}

export function runBehindDoor(
  workbench: Workbench,
  launch: OpenCommand,
  prepare: string,
  context: BackendContext,
): Promise<number> {
  const keeper = keepers.get(workbench) ?? openDoorFor(workbench, context);
  return keeper.attend(launch, () => workbench.run(launch, `${prepare}\n${loopbackScript(keeper.privateHosts())}`));
}

function openDoorFor(workbench: Workbench, { settings, log, variables }: BackendContext): CommandKeeper {
  const { tenant, ready, signal } = workbench;
  const keeper = new CommandKeeper(settings, log, tenant, variables);
  keepers.set(workbench, keeper);
  ready
    .then(() => {
      if (!workbench.listener || signal.aborted) return;
      hangUpOnLoss(openDoor(workbench.listener, keeper, signal), settings, signal);
    })
    .catch(() => {});
  return keeper;
}
