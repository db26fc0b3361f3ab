import type { Backend, BackendContext } from "../backend.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";

const ORDINARY = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|LANG|LC_\w+|XDG_\w+)$/;

export const localBackend = ({ folder }: BackendContext): Backend => ({
  run: (launch) =>
    runThrough(
      { program: "/bin/sh", args: ["-c", BOOT], env: hostVariables(ORDINARY), prepare: enter(folder) },
      launch,
    ),
});
