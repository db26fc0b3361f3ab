// Stands in for systemctl, loginctl and launchctl. It starts what the installed file says, and again only if that asks for it.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [program, ...args] = process.argv.slice(2);
const [verb, target, plist] = args.filter((arg) => !arg.startsWith("--"));
const at = (name) => join(process.env.HOME, name);
const read = (name) => (existsSync(at(name)) ? readFileSync(at(name), "utf8").trim() : undefined);
const isRunning = () => read("pid") !== undefined && read("exit") === undefined;
if (!/^(show|print)/.test(verb)) appendFileSync(at("calls"), `${program} ${args.join(" ")}\n`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function start(command, env) {
  for (const name of ["pid", "exit"]) rmSync(at(name), { force: true });
  const once = '"$@" & echo $! >~/pid.new; mv ~/pid.new ~/pid; wait $!; status=$?';
  const watch = `while ${once}; [ $status = 75 ]; do :; done; echo $status >~/exit`;
  const options = { env: { HOME: process.env.HOME, ...env }, stdio: ["ignore", "ignore", openSync(at("output"), "a")] };
  spawn("/bin/sh", ["-c", watch, "sh", ...command], options).unref();
  while (!read("pid")) await sleep(20);
}

async function stop() {
  if (isRunning()) process.kill(Number(read("pid")));
  while (isRunning()) await sleep(20);
  rmSync(at("pid"), { force: true });
}

if (program === "loginctl") {
  if (verb === "show-user") console.log("Linger=no");
  else if (read("no-linger")) fail("Could not enable linger: Access denied");
} else if (program === "systemctl") {
  if (read("no-bus")) fail("Failed to connect to bus: No medium found");
  if (verb === "show") console.log(isRunning() ? "active" : read("pid") ? "failed" : "inactive");
  if (verb === "stop" || args.includes("--now")) await stop();
  if (verb === "start") {
    const unit = read(`.config/systemd/user/${target}`).replaceAll("%%", "%");
    const words = (line) => line.match(/"(\\.|[^"])*"|\S+/g).map((word) => (word[0] === '"' ? JSON.parse(word) : word));
    const env = unit.match(/(?<=^Environment=).*/gm).map((line) => words(line)[0].split(/=(.*)/));
    await start(words(unit.match(/^ExecStart=(.*)/m)[1].replaceAll("$$", "$")), Object.fromEntries(env));
  }
} else if (verb === "bootstrap") {
  if (read("pid")) fail("Bootstrap failed: 5: Input/output error");
  const { DOMParser } = await import("linkedom");
  const document = new DOMParser().parseFromString(readFileSync(plist, "utf8"), "text/xml");
  const texts = (key) =>
    [...[...document.querySelectorAll("key")].find((each) => each.textContent === key).nextElementSibling.children].map(
      (each) => each.textContent,
    );
  const env = texts("EnvironmentVariables");
  await start(
    texts("ProgramArguments"),
    Object.fromEntries(env.flatMap((name, at) => (at % 2 ? [] : [[name, env[at + 1]]]))),
  );
} else if (verb !== "enable") {
  if (!read("pid")) fail("Could not find service");
  if (verb === "bootout") await stop();
  else console.log(isRunning() ? `\tpid = ${read("pid")}` : `\tlast exit code = ${read("exit")}`);
}
