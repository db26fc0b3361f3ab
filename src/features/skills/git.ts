import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { codeOf, UserError } from "../../base/errors.ts";
import { proxyVariables } from "../../base/proxy.ts";
import { printable } from "../../base/text.ts";
import { toName } from "./manifest.ts";
import { say } from "./messages.ts";

export const withoutPassword = (text: string): string => text.replace(/(https?:\/\/)[^/@\s]*@/g, "$1");

interface Limits {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Hands `read` the repository's latest files, in a folder that is removed afterwards. */
export async function inClone<Result>(
  url: string,
  limits: Limits,
  read: (folder: string) => Result | Promise<Result>,
): Promise<Result> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "limpet-skill-")));
  try {
    const folder = join(scratch, toName(basename(url, ".git")) || "skill");
    await clone(url, folder, limits);
    return await read(folder);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function clone(url: string, target: string, { signal, timeoutMs = 120_000 }: Limits): Promise<void> {
  // Hooks stay off, and links arrive as plain files, so nothing in the repository runs or points out of it.
  const options = ["-c", "core.hooksPath=/dev/null", "-c", "core.symlinks=false"];
  const env = {
    ...process.env,
    ...proxyVariables(),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
  };
  try {
    const args = [...options, "clone", "--quiet", "--depth=1", "--", url, target];
    await promisify(execFile)("git", args, { env, signal, timeout: timeoutMs });
  } catch (error) {
    if (codeOf(error) === "ENOENT") throw new UserError(say.needsGit());
    const shown = (text: string): string => printable(withoutPassword(text));
    const cause = shown(String(Object(error).stderr ?? "").trim()) || say.cloneStopped({ seconds: timeoutMs / 1000 });
    throw new UserError(say.cloneFailed({ url: shown(url), cause }));
  }
}
