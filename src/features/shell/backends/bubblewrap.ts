import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { release } from "node:os";
import { dirname, join, resolve } from "node:path";
import { sharedWith } from "../../../access/policy.ts";
import { quote } from "../../../base/text.ts";
import type { Config } from "../../../config/schema/index.ts";
import type { Backend, BackendContext } from "../backend.ts";
import { clientMounts } from "../network/clients.ts";
import { doorScript, runBehindDoor } from "../network/doorway.ts";
import { enter } from "../script.ts";
import { isFiltered, toBytes } from "../settings.ts";
import { hostVariables } from "../spawn.ts";
import { type Area, accessAt, type View } from "../view.ts";
import type { WorkbenchPlan } from "../workbench.ts";

const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/run/current-system/sw"];

/** Not all of /etc, which holds keys and passwords that Limpet's user may be able to read. */
const SYSTEM_SETTINGS = `alternatives ca-certificates chromium chromium.d crypto-policies fonts group hosts ld.so.cache
  localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs pki/tls/cert.pem protocols resolv.conf
  services ssl/cert.pem ssl/certs ssl/openssl.cnf`
  .split(/\s+/)
  .map((name) => `/etc/${name}`);

const FLAG_FOR = { write: "--bind", read: "--ro-bind" };

/** Node and npm where a version manager put them, without whatever else shares their folders. */
function nodeArguments(view: View, node: string): string[] {
  const programs = PROGRAMS.map((path): Area => ({ path, access: "read" }));
  if (accessAt([...programs, ...view], node) !== "none") return [];
  const npm = join(node, "../../lib/node_modules/npm");
  const links = ["npm", "npx"].flatMap((name) => ["--symlink", `${npm}/bin/${name}-cli.js`, join(dirname(node), name)]);
  const files = [node, ...ownLibraries(node)].flatMap((path) => ["--ro-bind-try", path, path]);
  return [...files, ...(existsSync(npm) ? ["--ro-bind", npm, npm, ...links] : [])];
}

/** A Node from conda is linked against libraries that were installed beside it. */
function ownLibraries(node: string): string[] {
  // A report would otherwise look up the name of every open connection's peer.
  const report = Object.assign(process.report, { excludeNetwork: true }).getReport() as { sharedObjects: string[] };
  return report.sharedObjects.map((path) => resolve(path)).filter((path) => dirname(path) === join(node, "../../lib"));
}

type Limits = Config["terminal"]["limits"];

let knowsSize: boolean | undefined;

/** Folders in memory, each of which could take half of it. Bubblewrap has had `--size` since 0.7. */
function scratchArguments({ tmp }: Limits): string[] {
  knowsSize ||= String(spawnSync("bwrap", ["--help"]).stdout).includes("--size");
  const size = knowsSize ? ["--size", String(toBytes(tmp))] : [];
  return ["/tmp", "/dev/shm"].flatMap((path) => [...size, "--tmpfs", path]);
}

/** A limit above the one that Limpet itself runs under is refused, which leaves the lower. */
function limitsScript({ memory, processes }: Limits): string {
  // Older kernels count all of the user's processes, not those of the sandbox.
  const countsApart = release().localeCompare("5.14", "en", { numeric: true }) >= 0;
  return `ulimit -d ${Math.ceil(toBytes(memory) / 1024)}; ${countsApart ? `ulimit -u ${processes}` : ""}
echo 1000 >/proc/self/oom_score_adj`;
}

export function bubblewrapArguments(view: View, sharesNetwork: boolean, limits: Limits): string[] {
  const hidden = view.filter(({ path, access }) => access === "none" && path !== "/tmp");
  const mount = (areas: View) =>
    areas.flatMap(({ path, access }) => (access === "none" ? ["--tmpfs", path] : [FLAG_FOR[access], path, path]));
  const root = view.filter(({ path }) => path === "/");
  const readOnly = ["/dev", ...hidden.map(({ path }) => path), ...(root.length > 0 ? [] : ["/"])];
  const system = [...PROGRAMS, ...SYSTEM_SETTINGS].flatMap((path) => ["--ro-bind-try", path, path]);
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(sharesNetwork ? ["--share-net"] : []),
    ...(root.length > 0 ? mount(root) : system),
    ...["--proc", "/proc", "--dev", "/dev", ...scratchArguments(limits)],
    // Root needs no capability to write the kernel's settings.
    ...["--ro-bind", "/proc/sys", "/proc/sys"],
    ...mount(view.slice(root.length)),
    ...nodeArguments(view, process.execPath),
    // Otherwise a write there would seem to work, and vanish.
    ...readOnly.flatMap((path) => ["--remount-ro", path]),
  ];
}

/** Folders keep their paths, so that what the model says of a file holds on the host too. */
export function bubblewrapBackend(context: BackendContext): Backend {
  const { settings, audience, folder, view, workbenches, variables, isOneOff } = context;

  function plan(door: string): WorkbenchPlan {
    const { network, limits } = settings.config.terminal;
    const hasDoor = isFiltered(network);
    return {
      args: [...bubblewrapArguments(view(), network === true, limits), ...(hasDoor ? clientMounts() : [])],
      env: { LANG: "C.UTF-8", ...hostVariables(/^PATH$/), HOME: folder },
      setUp: `PATH=$PATH:${quote(dirname(process.execPath))}\n{ ${limitsScript(limits)}; } 2>/dev/null\n${hasDoor ? door : ""}`,
      hasDoor,
    };
  }

  function terms(): string {
    const { backend, network, limits, mounts, env, credentials } = settings.config.terminal;
    // A folder that was replaced on the host is not the one that is mounted.
    const areas = view().map(({ path, access }) => [path, access, statSync(path, { throwIfNoEntry: false })?.ino]);
    const values = variables.map((name) => [name, settings.variable(name)]);
    const shared = sharedWith(audience, settings.config);
    return JSON.stringify([backend, network, limits, mounts, env, credentials, shared, areas, values]);
  }

  return {
    async run(launch) {
      const { tenant } = launch;
      const door = launch.isProbe ? "" : await doorScript(context);
      const workbench = isOneOff
        ? workbenches.start(tenant, plan(door))
        : workbenches.open(tenant, () => plan(door), terms);
      const status = isFiltered(settings.config.terminal.network)
        ? runBehindDoor(workbench, launch, enter(folder), context)
        : workbench.run(launch, enter(folder));
      if (isOneOff) workbench.retire();
      return status;
    },
  };
}
