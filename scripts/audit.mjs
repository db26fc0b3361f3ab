// Lists every package that ships, and fails if one has an advisory. With --list, it does not ask the registry.
// `npm audit --omit=dev` would miss the bundled ones, and plain `npm audit` adds the tools that never ship.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const bundled = read("dist/current/bundled.json");
const shipped = new Map(
  Object.entries(read("package-lock.json").packages).filter(
    ([folder, { dev }]) => folder && (!dev || bundled.includes(folder)),
  ),
);
const unknown = bundled.filter((folder) => !shipped.has(folder));
if (unknown.length > 0) fail(`Bundled, but not in package-lock.json: ${unknown.join(", ")}. Run npm ci.`);

const labelOf = (folder) => `${folder.split("node_modules/").at(-1)}@${shipped.get(folder).version}`;
for (const [folder, { dev, license = "see LICENSES.txt" }] of shipped) {
  const ways = [bundled.includes(folder) && "bundled", !dev && "installed"].filter(Boolean);
  console.log([labelOf(folder), ways.join(" and "), license].join("\t"));
}

if (!process.argv.includes("--list")) {
  const options = { encoding: "utf8", maxBuffer: Infinity };
  const { stdout, stderr } = spawnSync("npm", ["audit", "--json", "--package-lock-only", "--include=dev"], options);
  const { vulnerabilities, message = stderr } = JSON.parse(stdout || "{}");
  if (!vulnerabilities) fail(`Nothing was audited: ${message}`);
  const found = Object.values(vulnerabilities).flatMap(({ nodes, via }) =>
    // Text in `via` only names a dependency, which has an entry of its own.
    nodes
      .filter((folder) => shipped.has(folder))
      .flatMap((folder) =>
        via
          .filter(({ title }) => title)
          .map(({ severity, title, url }) => `${labelOf(folder)}: ${title} (${severity}) ${url}`),
      ),
  );
  if (found.length > 0) fail(found.join("\n"));
  console.error(`None of these ${shipped.size} packages has an advisory.`);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
