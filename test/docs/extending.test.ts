import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { environmentOf } from "../support/limpet.ts";
import { writeHome } from "../support/settings.ts";
import { scratch } from "../support/system.ts";

const REMOVED = ["images", "learning", "dashboard", "migrate"];

test("the manual's feature takes one folder and one row, and others go with theirs", () => {
  const copy = scratch();
  const at = (path) => join(copy, path);
  for (const part of "src channels scripts skills workspace config.yaml package.json tsconfig.json".split(" "))
    cpSync(part, at(part), { recursive: true });
  symlinkSync(realpathSync("node_modules"), at("node_modules"));
  const node = (args, env = process.env) => execFileSync(process.execPath, args, { cwd: copy, env, encoding: "utf8" });

  mkdirSync(at("src/features/dice"));
  writeFileSync(
    at("src/features/dice/index.ts"),
    /```ts\n(.*?)```/s.exec(readFileSync("docs/extending.md", "utf8"))[1],
  );
  const table = readFileSync("src/features/index.ts", "utf8").replace("];", "  dice,\n];");
  writeFileSync(at("src/features/index.ts"), `import { dice } from "./dice/index.ts";\n${table}`);
  node(["scripts/build.mjs"]);
  const home = writeHome({ model: { base_url: "http://127.0.0.1:1/v1", default: "none" }, dice: { sides: 1 } });
  expect(node(["dist/limpet.js", "chat", "-q", "/roll"], environmentOf(home))).toContain("You rolled 1 of 1.");

  for (const name of REMOVED) rmSync(at(`src/features/${name}`), { recursive: true });
  const rows = readFileSync(at("src/features/index.ts"), "utf8").split("\n");
  const kept = rows.filter((row) => !REMOVED.some((name) => new RegExp(`\\b${name}\\b`).test(row)));
  writeFileSync(at("src/features/index.ts"), kept.join("\n"));
  expect(node(["node_modules/typescript/bin/tsc", "--noEmit"])).toBe("");
});
