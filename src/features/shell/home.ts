// Makes the working folder a home to work in, for the sandboxes on this machine.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../base/files.ts";
import { quote } from "../../base/text.ts";
import { hostVariables } from "./spawn.ts";
import { accessAt, contains, parseMount, realPath, type View } from "./view.ts";

const showsOwnersHome = (view: View): boolean => accessAt(view, realPath(homedir())) !== "none";

/**
 * Shell code after which `~/notes` is the folder that `terminal.mounts` calls so. It runs inside, where a link that a
 * command has laid leads nowhere. What is in the way gets another name.
 */
export function homeScript(folder: string, mounts: string[], view: View): string {
  if (showsOwnersHome(view)) return `export HOME=${quote(homedir())}`;
  const paths = mounts
    .map((mount) => parseMount(mount).path)
    .filter((path) => contains(homedir(), path) && accessAt(view, realPath(path)) !== "none");
  const outermost = paths.filter((path) => !paths.some((outer) => outer !== path && contains(outer, path)));
  const links = outermost
    .map((path) => [join(folder, relative(homedir(), path)), realPath(path)] as const)
    .filter(([link, target]) => !contains(link, target) && !contains(target, link));
  return links
    .map(([link, target]) => [quote(link), quote(target), quote(dirname(link))])
    .map(
      ([link, target, parent]) => `[ ${link} -ef ${target} ] || [ ! -e ${target} ] || {
  [ -L ${link} ] || [ ! -e ${link} ] || mv ${link} ${link}.moved-$(date +%s)
  mkdir -p ${parent} && ln -sfn ${target} ${link}
}`,
    )
    .join("\n");
}

/**
 * Shell code after which what pip and npm install stays in the working folder, and is found. pip chooses the user's
 * folder by itself, since the system's is read-only; `PIP_USER` would break virtual environments.
 */
export function toolsScript(folder: string, gitConfig: string): string {
  return `here=${quote(folder)}
export PYTHONUSERBASE="$here/.local" PIP_BREAK_SYSTEM_PACKAGES=1 PIP_ROOT_USER_ACTION=ignore XDG_CACHE_HOME="$here/.cache"
export npm_config_prefix="$here/.local" npm_config_cache="$here/.npm" PATH="$here/.local/bin:$PATH"
if ! command -v python && command -v python3; then
  mkdir -p "$here/.local/bin" && ln -sf "$(command -v python3)" "$here/.local/bin/python"
fi >/dev/null 2>&1
export GIT_CONFIG_SYSTEM="\${TMPDIR:-/tmp}/.gitconfig-${sha256(gitConfig).slice(0, 8)}"
[ -s "$GIT_CONFIG_SYSTEM" ] || printf %s ${quote(gitConfig)} >"$GIT_CONFIG_SYSTEM"`;
}

/** As the system's configuration, so that a repository's own author still wins. */
export const gitConfigFor = (name = "Limpet", email = "limpet@localhost"): string =>
  `[user]\nname = ${JSON.stringify(name)}\nemail = ${JSON.stringify(email)}\n`;

/** Only the name and the address: the rest of the owner's file may hold tokens. */
export async function ownersGitConfig(): Promise<string> {
  const options = { cwd: "/", env: hostVariables(/^(PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_GLOBAL)$/), timeout: 5000 };
  const read = (key: string): Promise<string | undefined> =>
    promisify(execFile)("git", ["config", key], options).then(
      ({ stdout }) => stdout.trim() || undefined,
      () => undefined,
    );
  return gitConfigFor(...(await Promise.all([read("user.name"), read("user.email")])));
}
