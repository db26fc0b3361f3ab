import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/system.ts";

test("a fresh clone installs on this Node with no engine warning", () => {
  const cwd = scratch();
  for (const file of ["package.json", "package-lock.json"]) cpSync(file, join(cwd, file));
  const flags = ["--dry-run", "--offline", "--ignore-scripts", "--engine-strict", "--include=dev"];
  const { status, stderr } = spawnSync("npm", ["ci", ...flags], { cwd, encoding: "utf8" });
  expect(stderr).not.toContain("EBADENGINE");
  expect(status, stderr).toBe(0);
});
