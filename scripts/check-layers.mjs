// Imports may only point down this list. Biome's noImportCycles covers cycles between files.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const layers = [
  ["cli"],
  ["app", "dashboard", "migrate"],
  ["features", "gateway", "agent", "outbox", "models"],
  ["access"],
  ["store"],
  ["config", "base", "channels"],
];
const partOf = (file) => file.replace(/^src\//, "").split("/")[0];
const depthOf = (file) => layers.findIndex((layer) => layer.includes(partOf(file)));

const sources = ["src", "channels"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => join(root, file)))
  .filter((file) => /(?<!\.d)\.tsx?$/.test(file));

const problems = sources.flatMap((file) => {
  if (depthOf(file) < 0) return [`${file} is in no layer`];
  return [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
    .map(([, path]) => join(dirname(file), path))
    .filter((target) => depthOf(target) < depthOf(file))
    .map((target) => `${file} imports ${target}, which is above it`);
});

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
