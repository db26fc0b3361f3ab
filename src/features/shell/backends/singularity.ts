import { quote } from "../../../base/text.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";
import { expandHome } from "../view.ts";
import { bindsOf } from "./binds.ts";

const CLIENT_VARIABLES = /^(PATH|HOME|TMPDIR|XDG_\w+|(APPTAINER|SINGULARITY)_(CACHEDIR|TMPDIR|CONFIGDIR))$/;

export const singularityBackend = ({ settings, folder, view }: BackendContext): Backend => ({
  run(launch) {
    const { singularity, network } = settings.config.terminal;
    const args = [
      ...["--silent", "exec", "--containall", "--no-home", "--no-privs", "--pwd", folder],
      ...(network === true ? [] : ["--net", "--network", "none"]),
      ...bindsOf(view(), settings.home).flatMap((bind) => ["--bind", bind]),
      ...singularity.args,
      ...[expandHome(singularity.image), "sh", "-c", BOOT],
    ];
    const prepare = `${enter(folder)}; export HOME=${quote(folder)}`;
    return runThrough({ program: singularity.program, args, env: hostVariables(CLIENT_VARIABLES), prepare }, launch);
  },
});
