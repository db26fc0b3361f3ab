import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { Backend, BackendContext } from "../backend.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";
import { bindsOf } from "./binds.ts";

const CLIENT_VARIABLES = /^(PATH|HOME|TMPDIR|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_\w+)$/;

/** Files must belong to Limpet's user. Rootless Podman maps ids, and has a flag for keeping this one. */
const userArguments = (program: string, uid = process.getuid?.(), gid = process.getgid?.()): string[] =>
  basename(program) === "podman" && uid !== 0 ? ["--userns", "keep-id"] : ["--user", `${uid}:${gid}`];

/** A container for each command: none is left to clean up, and no command sees another's secrets. */
export const dockerBackend = ({ settings, folder, view }: BackendContext): Backend => ({
  async run(launch) {
    const { docker, network } = settings.config.terminal;
    const { program } = docker;
    const name = `limpet-${randomUUID()}`;
    const env = hostVariables(CLIENT_VARIABLES);
    const args = [
      ...["run", "--rm", "--interactive", "--name", name, "--log-driver", "none", ...userArguments(program)],
      ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--pids-limit", "1024"],
      ...["--read-only", "--tmpfs", "/tmp:exec,mode=1777", "--env", `HOME=${folder}`],
      ...(network === true ? [] : ["--network", "none"]),
      ...bindsOf(view(), settings.home).flatMap((bind) => ["--volume", bind]),
      ...docker.args,
      ...["--entrypoint", "sh", docker.image, "-c", BOOT],
    ];
    try {
      return await runThrough({ program, args, env, prepare: enter(folder) }, launch);
    } finally {
      // A container outlives its client, and the command may have killed its own watcher.
      if (launch.signal.aborted)
        spawn(program, ["kill", name], { env, stdio: "ignore", detached: true })
          .on("error", () => {})
          .unref();
    }
  },
});
