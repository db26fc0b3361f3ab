import { join } from "node:path";
import type { Backend, BackendContext } from "../backend.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";
import type { View } from "../view.ts";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom")
  (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/opt/homebrew") (subpath "/nix/store")
  (subpath "/System/Library") (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/Library/Developer")
  (subpath "/Library/Apple") (subpath "/Library/Frameworks") (subpath "/Applications/Xcode.app")
  (subpath "/private/etc") (subpath "/private/var/db/timezone") (subpath "/private/var/select"))
(allow file-read* file-write* (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))`;

/** IP only: a Unix socket would lead to an SSH agent, or to Limpet itself. */
const NETWORK = `(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.SystemConfiguration.configd"))`;

const RULES = {
  write: (place: string) => `(allow file-read* file-write* ${place})`,
  read: (place: string) => `(allow file-read* ${place}) (deny file-write* ${place})`,
  none: (place: string) => `(deny file-read* file-write* ${place}) (allow file-read-metadata ${place})`,
};

/** A later rule wins, as in a view. Paths go as parameters, so none needs quoting. */
export function seatbeltArguments(view: View, network: boolean): string[] {
  const areas: View = [...view, { path: process.execPath, access: "read" }];
  const rules = areas.map(({ access }, index) => RULES[access](`(subpath (param "AREA${index}"))`));
  const profile = [BASE, ...(network ? [NETWORK] : []), ...rules].join("\n");
  return ["-p", profile, ...areas.flatMap(({ path }, index) => ["-D", `AREA${index}=${path}`])];
}

export const seatbeltBackend = ({ settings, folder, view }: BackendContext): Backend => ({
  run: (launch) =>
    runThrough(
      {
        program: "/usr/bin/sandbox-exec",
        args: [...seatbeltArguments(view(), settings.config.terminal.network === true), "/bin/sh", "-c", BOOT],
        // macOS cannot give a process a /tmp of its own.
        env: { ...hostVariables(/^(PATH|LANG)$/), HOME: folder, TMPDIR: join(folder, ".tmp") },
        prepare: `${enter(folder)}; mkdir -p "$TMPDIR"`,
      },
      launch,
    ),
});
