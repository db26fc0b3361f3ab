import { slugOf } from "../../../access/audiences.ts";
import { isPrivate } from "../../../access/policy.ts";
import { UserError } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { say } from "../messages.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";

/** ssh takes the first value given for an option, so the owner's arguments come before these. */
const OPTIONS = [
  "BatchMode=yes",
  "ConnectTimeout=15",
  "ServerAliveInterval=15",
  "StrictHostKeyChecking=accept-new",
  "ForwardAgent=no",
  "LogLevel=ERROR",
];

export const sshBackend = ({ settings, audience }: BackendContext): Backend => ({
  async run(launch) {
    const { host, user, port, identity_file, folder, args: ownArgs } = settings.config.terminal.ssh;
    if (!host) throw new UserError(say.notSet({ name: "terminal.ssh.host" }));
    const flags = Object.entries({ "-l": user, "-p": port, "-i": identity_file });
    const args = [
      ...ownArgs,
      ...flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)])),
      ...OPTIONS.flatMap((option) => ["-o", option]),
      ...["-T", "--", host, `exec sh -c ${quote(BOOT)}`],
    ];
    const env = hostVariables(/^(PATH|HOME|SSH_AUTH_SOCK)$/);
    // A login starts in the home folder.
    const files = folder.replace(/^~(?=\/|$)/, ".");
    const own = isPrivate(audience) ? files : `${files.replace(/\/+$/, "")}-groups/${slugOf(audience)}`;
    return runThrough({ program: "ssh", args, env, prepare: enter(own) }, launch);
  },
});
