// Stands in for the modal 0.11.2 SDK, which speaks gRPC. A machine is bubblewrap, with its volume mounted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** The running machines by name. A test puts them to sleep by clearing it. */
export const machines = new Map();

const failure = (name) => Object.assign(new Error(name), { name });

function checkSeconds(ms) {
  if (ms % 1000 !== 0 || ms <= 0) throw new Error(`timeoutMs must be a multiple of 1000ms, got ${ms}`);
}

function machineWith(options) {
  const binds = Object.entries(options.volumes).flatMap(([target, { folder }]) => ["--bind", folder, target]);
  const system = ["/usr", "/bin", "/lib", "/lib64"].flatMap((path) => ["--ro-bind-try", path, path]);
  const isolation = ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"];
  return {
    options,
    detach() {},
    async exec(command, { mode, timeoutMs }) {
      checkSeconds(timeoutMs);
      if (mode !== "binary") throw new Error("Text mode would garble binary output");
      const child = spawn("bwrap", [...isolation, ...system, ...binds, ...command], {
        env: { PATH: process.env.PATH },
      });
      const closed = once(child, "close");
      return {
        stdin: Writable.toWeb(child.stdin),
        stdout: Readable.toWeb(child.stdout),
        stderr: { readText: () => text(child.stderr) },
        wait: async () => (await closed)[0],
      };
    },
  };
}

export class ModalClient {
  constructor({ tokenId, tokenSecret }) {
    if (!tokenId || !tokenSecret) throw new Error("Profile is missing token_id or token_secret");
  }

  apps = { fromName: async (name) => ({ name }) };
  images = { fromRegistry: (tag) => ({ tag }) };
  volumes = {
    async fromName(name, { createIfMissing }) {
      const folder = fileURLToPath(new URL(`volumes/${name}`, import.meta.url));
      if (createIfMissing) mkdirSync(folder, { recursive: true });
      return { folder };
    },
  };
  sandboxes = {
    fromName: async (app, name) => machines.get(`${app}/${name}`) ?? Promise.reject(failure("NotFoundError")),
    async create(app, _image, options) {
      checkSeconds(options.timeoutMs);
      checkSeconds(options.idleTimeoutMs);
      const key = `${app.name}/${options.name}`;
      if (machines.has(key)) throw failure("AlreadyExistsError");
      return machines.set(key, machineWith(options)).get(key);
    },
  };

  close() {}
}
