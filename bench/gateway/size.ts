import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINDING = "node_modules/better-sqlite3/build/Release/better_sqlite3.node";

export const diskMib = (folder) =>
  Number.parseInt(execFileSync("du", ["-sk", folder], { encoding: "utf8" }), 10) / 1024;

/** The tarball with its dependencies, and SQLite's binding as its prebuilt download would leave it. */
export function installedMib() {
  const folder = mkdtempSync(join(tmpdir(), "limpet-bench-"));
  const npm = (cwd, ...args) =>
    execFileSync("npm", [...args, "--ignore-scripts", "--silent"], { cwd, encoding: "utf8" });
  try {
    const tarball = npm(".", "pack", "--pack-destination", folder).trim().split("\n").at(-1);
    writeFileSync(join(folder, "package.json"), "{}");
    npm(folder, "install", `./${tarball}`);
    cpSync(BINDING, join(folder, BINDING));
    return diskMib(join(folder, "node_modules"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
