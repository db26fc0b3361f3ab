// Imports may only point down this list. Biome's noImportCycles covers cycles between files.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const TABLE = "src/features/index.ts";
const features = /\[\n([^\]]*)\]/.exec(readFileSync(TABLE, "utf8"))[1].match(/\w+/g);

const layers = [
  "src/cli/",
  TABLE,
  ...features.toReversed().map((name) => `src/features/${name}/`),
  "src/app/",
  "src/console/",
  "src/gateway/",
  "src/agent/",
  "src/outbox/",
  "src/models/",
  "src/documents/",
  "src/access/",
  "src/store/",
  "src/config/",
  "channels/",
  "src/base/",
];
const depthOf = (file) => layers.findIndex((layer) => file.startsWith(layer));
const isInFeatures = (file) => file.startsWith("src/features/");

function problemWith(file, target) {
  if (depthOf(target) < depthOf(file)) return `${file} imports ${target}, which is above it`;
  if (isInFeatures(target) && target !== TABLE && !isInFeatures(file))
    return `${file} imports ${target}, so that feature could not be removed`;
  return [];
}

const problems = ["src", "channels"]
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => join(root, file)))
  .filter((file) => /(?<!\.d)\.tsx?$/.test(file))
  .flatMap((file) => {
    if (depthOf(file) < 0) return `${file} is in no layer`;
    const imports = [...readFileSync(file, "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)];
    return imports.flatMap(([, path]) => problemWith(file, join(dirname(file), path)));
  });

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
