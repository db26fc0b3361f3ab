// Runs Limpet with the given arguments, and after each change builds and starts it again.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sourceChangedMs } from "./builds.mjs";

// Looking is quick, and unlike Node 20's recursive watcher does not lose a file that an editor replaces.
const LOOK_EVERY_MS = 400;

const args = process.argv.length > 2 ? process.argv.slice(2) : ["gateway"];
let stop = async () => {};

function start() {
  const child = spawn(process.execPath, ["--enable-source-maps", "dist/limpet.js", ...args], { stdio: "inherit" });
  const exited = once(child, "exit");
  stop = async () => {
    child.kill();
    await exited;
  };
}

const ending = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => ending.abort());

for (let seenMs; !ending.signal.aborted; await sleep(LOOK_EVERY_MS)) {
  const changedMs = sourceChangedMs();
  if (changedMs === seenMs) continue;
  seenMs = changedMs;
  if (spawnSync(process.execPath, ["scripts/build.mjs", "--if-needed"], { stdio: "inherit" }).status === 0) {
    await stop();
    start();
  } else console.error("The build failed. Waiting for a change.");
}
await stop();
