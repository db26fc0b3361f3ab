// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changed the dependencies.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const { packages } = read("package-lock.json");
const isInstalled = (name) => {
  const folder = `node_modules/${name}`;
  return existsSync(`${folder}/package.json`) && read(`${folder}/package.json`).version === packages[folder].version;
};

if (!Object.keys({ ...packages[""].dependencies, ...packages[""].devDependencies }).every(isInstalled)) {
  console.error("Installing Limpet's dependencies. This takes a few minutes if SQLite has to be compiled.");
  process.exit(spawnSync("npm", ["ci", "--include=dev"], { stdio: ["ignore", 2, 2] }).status ?? 1);
}
