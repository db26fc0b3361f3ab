// Packs the installed SQLite binding into a folder. With npm_config_better_sqlite3_local_prebuilds set to that folder,
// a scratch install takes it from there instead of compiling for minutes.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";

const [folder] = process.argv.slice(2);
const installed = "node_modules/better-sqlite3";
const { version } = JSON.parse(readFileSync(`${installed}/package.json`, "utf8"));
const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
mkdirSync(folder, { recursive: true });
execFileSync("tar", ["-czf", `${folder}/${name}`, "-C", installed, "build/Release/better_sqlite3.node"]);
