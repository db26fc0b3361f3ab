import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import Sqlite from "better-sqlite3";
import { onTestFinished } from "vitest";
import { scratch } from "../support/system.ts";

export function writeFiles(root, files, mode?) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode });
  }
}

/** A user's folder, and the variables under which the service managers are stand-ins. The service ends with the test. */
export function fakeServiceManager() {
  const user = scratch();
  const script = (name) => [name, `#!/bin/sh\nexec node '${resolve("test/ops/fake-manager.mjs")}' ${name} "$@"\n`];
  writeFiles(join(user, "bin"), Object.fromEntries(["systemctl", "loginctl", "launchctl"].map(script)), 0o755);
  const env = { HOME: user, PATH: `${user}/bin:${process.env.PATH}` };
  onTestFinished(() => spawnSync(join(user, "bin/systemctl"), ["stop"], { env }));
  return { user, env };
}

/** Every file's bytes by its path, less the locks. */
export const contentOf = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.endsWith(".lock"))
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => [relative(root, path), readFileSync(path, "latin1")]),
  );

export function onDatabase(path, work) {
  const sqlite = new Sqlite(path);
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

export const column = (path, sql) => onDatabase(path, (sqlite) => sqlite.prepare(sql).pluck().all());

/** Leaves the header and the schema, so that the file still opens. */
export function damageTable(path, table) {
  const [page] = column(path, `SELECT rootpage FROM sqlite_schema WHERE name = '${table}'`);
  writeFileSync(path, readFileSync(path).fill(0xff, (page - 1) * 4096, page * 4096));
}
