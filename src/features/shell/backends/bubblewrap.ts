import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "../../../base/text.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { BOOT, enter } from "../script.ts";
import { hostVariables, runThrough } from "../spawn.ts";
import { type Area, accessAt, type View } from "../view.ts";

const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/run/current-system/sw"];

/** Not all of /etc, which holds keys and passwords that Limpet's user may be able to read. */
const SYSTEM_SETTINGS = `alternatives ca-certificates crypto-policies fonts group hosts ld.so.cache localtime mime.types
  nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs pki/tls/cert.pem protocols resolv.conf services
  ssl/cert.pem ssl/certs ssl/openssl.cnf`
  .split(/\s+/)
  .map((name) => `/etc/${name}`);

const FLAG_FOR = { write: "--bind", read: "--ro-bind" };

/** Node and npm where a version manager put them, without whatever else shares their folders. */
function nodeArguments(view: View, node: string): string[] {
  const programs = PROGRAMS.map((path): Area => ({ path, access: "read" }));
  if (accessAt([...programs, ...view], node) !== "none") return [];
  const npm = join(node, "../../lib/node_modules/npm");
  const links = ["npm", "npx"].flatMap((name) => ["--symlink", `${npm}/bin/${name}-cli.js`, join(dirname(node), name)]);
  return ["--ro-bind", node, node, ...(existsSync(npm) ? ["--ro-bind", npm, npm, ...links] : [])];
}

function bubblewrapArguments(view: View, network: boolean): string[] {
  const hidden = view.filter(({ path, access }) => access === "none" && path !== "/tmp");
  const mount = (areas: View) =>
    areas.flatMap(({ path, access }) => (access === "none" ? ["--tmpfs", path] : [FLAG_FOR[access], path, path]));
  const root = view.filter(({ path }) => path === "/");
  const system = [...PROGRAMS, ...SYSTEM_SETTINGS].flatMap((path) => ["--ro-bind-try", path, path]);
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(network ? ["--share-net"] : []),
    ...(root.length > 0 ? mount(root) : system),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    // Root needs no capability to write the kernel's settings.
    ...["--ro-bind", "/proc/sys", "/proc/sys"],
    ...mount(view.slice(root.length)),
    ...nodeArguments(view, process.execPath),
    // Otherwise a write there would seem to work, and vanish.
    ...[...hidden.map(({ path }) => path), ...(root.length > 0 ? [] : ["/"])].flatMap((path) => ["--remount-ro", path]),
  ];
}

/** Folders keep their paths, so that what the model says of a file holds on the host too. */
export const bubblewrapBackend = ({ settings, folder, view }: BackendContext): Backend => ({
  run: (launch) =>
    runThrough(
      {
        program: "bwrap",
        args: [...bubblewrapArguments(view(), settings.config.terminal.network), "/bin/sh", "-c", BOOT],
        env: { LANG: "C.UTF-8", ...hostVariables(/^PATH$/), HOME: folder },
        prepare: `${enter(folder)}; PATH=$PATH:${quote(dirname(process.execPath))}`,
      },
      launch,
    ),
});
