// A real Ollama, for the tests and for bench/small-model.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { serve } from "./http.ts";
import { scratch } from "./system.ts";

/** Starts with no model and with its cloud switched off, and ends with the test. */
export async function startOllama() {
  const folder = scratch();
  const { url, close } = await serve(() => {});
  close();
  const env = { PATH: process.env.PATH, HOME: folder, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  const server = spawn("ollama", ["serve"], { env, stdio: "ignore" });
  const exited = once(server, "exit");
  onTestFinished(async () => {
    // SIGKILL would leave its runners behind.
    server.kill("SIGTERM");
    await exited;
  });
  await expect.poll(async () => (await fetch(`${url}/api/version`)).status).toBe(200);
  return {
    url,
    /** Imports a GGUF file, to run on one thread. `lines` are the rest of its Modelfile. */
    async create(name, gguf, lines = "") {
      const modelfile = join(folder, "Modelfile");
      writeFileSync(modelfile, `FROM ${gguf}\nPARAMETER num_thread 1\n${lines}`);
      await promisify(execFile)("ollama", ["create", name, "-f", modelfile], { env });
    },
  };
}
