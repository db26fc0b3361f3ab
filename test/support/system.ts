import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** For `describe.skipIf(missing("bwrap"))`. Under CI=true a missing program is a failure, not a skip. */
export function missing(...programs) {
  const absent = programs.filter((name) => spawnSync("sh", ["-c", 'command -v "$0"', name]).status !== 0);
  if (absent.length === 0) return false;
  const problem = `${absent.join(", ")} not installed; .ci/run installs it`;
  if (process.env.CI === "true") throw new Error(problem);
  console.warn(`Skipping: ${problem}`);
  return true;
}

/** A folder that is removed when the current test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "limpet-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
