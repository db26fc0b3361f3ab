// Each build has a folder of its own under dist, since a running Limpet loads code from it as it goes.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";

const AT_THE_TOP = ["LICENSES.txt", "hooks.d.ts", "limpet.js"];

const currentBuild = () => (existsSync("dist/current") ? readlinkSync("dist/current") : undefined);

export function sourceChangedMs() {
  const changedMs = (path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`)];
  const inputs = ["package-lock.json", "tsconfig.json", ...["src", "channels", "scripts"].flatMap(within)];
  return Math.max(...inputs.map(changedMs));
}

/** A build's name says when it began, so a change made while it ran counts as a later one. */
export const isCurrent = () => sourceChangedMs() < Number(currentBuild()?.split("-")[1]);

export function beginBuild() {
  const name = `build-${Date.now()}`;
  // Whoever needs the folder leaves their process id here, as `src/cli/launch.ts` does.
  mkdirSync(`dist/${name}/users`, { recursive: true });
  writeFileSync(`dist/${name}/users/${process.pid}`, "");
  return name;
}

/** Makes a finished build the one that starts and is packed, and removes those that nobody needs. */
export function publish(name) {
  // A process that is just starting has not left its id yet, so the last build stays in any case.
  const kept = [name, currentBuild(), "current", ".npmignore", ...AT_THE_TOP];
  const unpacked = ["/build-*", `!/${name}`, `/${name}/users`, `/${name}/compile-cache`, "/bench-*", "/current"];
  writeFileSync("dist/.npmignore", `${unpacked.join("\n")}\n`);
  symlinkSync(name, `dist/${name}/current`);
  for (const file of [...AT_THE_TOP, "current"]) renameSync(`dist/${name}/${file}`, `dist/${file}`);
  for (const entry of readdirSync("dist"))
    if (!kept.includes(entry) && !isInUse(entry)) rmSync(`dist/${entry}`, { recursive: true, force: true });
}

/** Publishes here the build of another clone, which `limpet update` has tried. */
export function adopt(clone) {
  const name = readlinkSync(`${clone}/dist/current`);
  renameSync(`${clone}/dist/${name}`, `dist/${name}`);
  for (const file of AT_THE_TOP) renameSync(`${clone}/dist/${file}`, `dist/${name}/${file}`);
  publish(name);
}

const isInUse = (name) => existsSync(`dist/${name}/users`) && readdirSync(`dist/${name}/users`).some(isRunning);

function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}
