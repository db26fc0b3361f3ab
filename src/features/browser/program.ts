// Which Chromium, and the sandbox that it runs in.

import { execFile } from "node:child_process";
import { accessSync, constants, realpathSync } from "node:fs";
import { delimiter, dirname, resolve } from "node:path";
import { promisify } from "node:util";
import type { Finding } from "../../../channels/contract.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import type { Settings } from "../../config/settings.ts";
import { failure } from "../../console/findings.ts";
import { bubblewrapArguments } from "../shell/backends/bubblewrap.ts";
import { hostVariables } from "../shell/spawn.ts";
import { expandHome, type View } from "../shell/view.ts";
import { say } from "./messages.ts";

const NAMES = ["chromium", "google-chrome", "chromium-browser"];

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram({ config }: Settings, program = config.browser.program): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = (program ? [expandHome(program)] : NAMES)
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .find(canRun);
  if (!found) throw new UserError(program ? say.noSuchProgram({ program }) : say.missing());
  return realpathSync(found);
}

/** For bwrap. It has no network, and of the host's files only the system's, the program's and those in `view`. */
export function sandboxFor(program: string, view: View, { config }: Settings) {
  const own: View = program.startsWith("/usr/") ? [] : [{ path: dirname(program), access: "read" }];
  return {
    args: [
      ...bubblewrapArguments([...own, ...view], false, config.terminal.limits),
      // Chromium's own sandbox, which works inside this one, refuses root.
      ...["--unshare-user", "--uid", "1000", "--gid", "1000"],
    ],
    env: { ...hostVariables(/^PATH$/), LANG: "C.UTF-8", HOME: "/tmp", TZ: config.timezone },
  };
}

export async function versionOf(program: string, settings: Settings, signal: AbortSignal): Promise<string> {
  const { args, env } = sandboxFor(program, [], settings);
  const { stdout } = await promisify(execFile)("bwrap", [...args, program, "--version"], { env, signal }).catch(
    (error) => Promise.reject(new UserError(say.noSandbox({ cause: error.stderr?.trim() || messageOf(error) }))),
  );
  return stdout.trim();
}

/** Limpet works without a browser, so its lack is a failure only where one was chosen. */
export async function check(settings: Settings, signal: AbortSignal): Promise<Finding[]> {
  try {
    return [{ ok: true, text: say.found({ version: await versionOf(findProgram(settings), settings, signal) }) }];
  } catch (error) {
    return [{ ...failure(error, say.seeDocs()), ok: !settings.config.browser.program }];
  }
}
