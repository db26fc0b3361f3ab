// The prompt's lines on the machine, which spare the model a few commands that would fail.

import { machine, type } from "node:os";
import { may } from "../../access/policy.ts";
import type { PromptSection } from "../../agent/extensions.ts";
import { readText } from "../../base/files.ts";
import type { Config } from "../../config/schema/index.ts";
import type { Settings } from "../../config/settings.ts";
import { BACKENDS, isConfined } from "./backends/table.ts";
import { networkOf } from "./network/modes.ts";
import { rightsOf } from "./rights.ts";
import { parseMount } from "./view.ts";

type Terminal = Config["terminal"];

function thisSystem(): string {
  const name = /^PRETTY_NAME="?([^"\n]+)/m.exec(readText("/etc/os-release") ?? "")?.[1];
  return `${name ?? type()}, ${machine()}`;
}

function placeOf({ backend, docker, singularity, modal }: Terminal, system: string): string {
  return {
    sandbox: `a sandbox on ${system}`,
    local: `the host, ${system}`,
    docker: `a new container each, of ${docker.image}`,
    singularity: `a new container each, of ${singularity.image}`,
    ssh: "another machine, over SSH",
    daytona: "a Daytona sandbox",
    modal: `a Modal sandbox, of ${modal.image}`,
  }[backend];
}

const NETWORKS = { ask: "by proxy; new hosts ask", filtered: "by proxy; public hosts", true: "open", false: "none" };

function describeVariable(name: string, { credentials }: Terminal): string {
  const hosts = credentials[name]?.join(" ");
  return hosts ? `${name} (a placeholder that works in git and auth headers at ${hosts})` : name;
}

function describeMount(mount: string): string {
  const { path, access } = parseMount(mount);
  return access === "write" ? path : `${path} (read-only)`;
}

export function machineSection(settings: Settings): PromptSection {
  let system: string | undefined;
  return {
    title: "Machine",
    lines(origin) {
      if (!may.useFiles(origin)) return [];
      system ??= thisSystem();
      const { terminal } = settings.config;
      const kind = BACKENDS[terminal.backend];
      const { mounts, variables } = rightsOf(settings.config, origin.audience);
      return [
        `System: ${placeOf(terminal, system)}`,
        isConfined(kind) && "No sudo or apt; pip install and npm i -g persist",
        !kind.remote && mounts.length > 0 && `Mounts: ${mounts.map(describeMount).join(", ")}`,
        !kind.exposes && `Network: ${NETWORKS[`${networkOf(terminal)}`]}`,
        variables.length > 0 && `Variables: ${variables.map((name) => describeVariable(name, terminal)).join(", ")}`,
      ].flatMap((line) => (line ? `- ${line}` : []));
    },
  };
}
