// What each back end needs at its far end. Each starter gives the `terminal` settings, and may give `env`, `install` and `stop`.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { serve } from "../support/http.ts";
import { DAYTONA_KEY, fakeDaytona } from "./fake-daytona.ts";

// Where .ci/run installs Apptainer, and where Debian puts sshd.
const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
process.env.PATH += `:${cache}/limpet-ci/apptainer/bin:/usr/sbin`;

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();

/** An image of BusyBox alone, so that nothing is pulled. */
function busyboxRoot(folder) {
  const root = join(folder, "root");
  for (const name of ["bin", "etc", "tmp", "var/tmp", "proc", "sys", "dev"])
    mkdirSync(join(root, name), { recursive: true });
  cpSync(run("sh", "-c", "command -v busybox"), join(root, "bin/busybox"), { dereference: true });
  for (const applet of run("busybox", "--list").split("\n"))
    if (applet !== "busybox") symlinkSync("busybox", join(root, "bin", applet));
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/:/bin/sh\n");
  writeFileSync(join(root, "etc/group"), "root:x:0:\n");
  return root;
}

export function startPodman(folder) {
  const conf = join(folder, "containers.conf");
  writeFileSync(
    conf,
    `[containers]\ndefault_ulimits=["nofile=1024:1024","nproc=1024:1024"]\nnetns="host"
[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="file"\n`,
  );
  const program = join(folder, "podman");
  const storage = `--root ${folder}/store --runroot ${folder}/run --storage-driver vfs`;
  writeFileSync(program, `#!/bin/sh\nCONTAINERS_CONF=${conf} exec podman ${storage} "$@"\n`, { mode: 0o755 });
  run("tar", "-C", busyboxRoot(folder), "-cf", join(folder, "image.tar"), ".");
  run(program, "import", join(folder, "image.tar"), "localhost/limpet-test:1");
  return {
    terminal: { backend: "docker", docker: { program, image: "localhost/limpet-test:1", args: ["--pull", "never"] } },
    stop: () => run(program, "rm", "--all", "--force", "--time", "0"),
  };
}

export function startApptainer(folder) {
  const image = join(folder, "image.sif");
  run("apptainer", "--silent", "build", image, busyboxRoot(folder));
  return { terminal: { backend: "singularity", singularity: { image } } };
}

export async function freePort() {
  const { server, close } = await serve(() => {});
  const { port } = server.address();
  close();
  return port;
}

export async function startSshd(folder) {
  const file = (name) => join(folder, name);
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  for (const key of ["host", "id"]) run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", file(key));
  const port = await freePort();
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${file("id.pub")}`,
    `SetEnv=HOME=${folder}`,
    "StrictModes=no",
    "PasswordAuthentication=no",
    "PidFile=none",
  ];
  const flags = ["-D", "-e", "-f", "/dev/null", "-h", file("host"), ...options.flatMap((option) => ["-o", option])];
  const sshd = spawn(run("sh", "-c", "command -v sshd"), flags);
  await new Promise((resolve, reject) => {
    sshd.stderr.on("data", (line) => String(line).includes("Server listening") && resolve());
    sshd.on("exit", () => reject(new Error("sshd did not start")));
  });
  // A login script that prints, as many do.
  writeFileSync(file(".bashrc"), "echo Welcome\n");
  const args = ["-F", "none", "-o", `UserKnownHostsFile=${file("known")}`];
  const ssh = { host: "127.0.0.1", port, identity_file: file("id"), folder: file("files"), args };
  return { terminal: { backend: "ssh", ssh }, stop: () => sshd.kill() };
}

export async function startDaytona(folder) {
  const { url, close, machines } = await fakeDaytona(folder);
  const terminal = { backend: "daytona", daytona: { api_url: `${url}/api`, name: "limpet" } };
  return { terminal, env: { DAYTONA_API_KEY: DAYTONA_KEY }, stop: close, machines };
}

export const startModal = () => ({
  terminal: { backend: "modal" },
  env: { MODAL_TOKEN_ID: "ak-made-up", MODAL_TOKEN_SECRET: "as-made-up" },
  install(home) {
    const entry = join(home.root, "extras/modal/index.mjs");
    cpSync(new URL("fake-modal.mjs", import.meta.url), entry);
    return entry;
  },
});
